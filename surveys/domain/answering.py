"""Takes a participant's form and stores it, once.

Every form names the move that it is for, and a move is made by an UPDATE that only succeeds while
the record is still at that move. So a reload, a double click or a second tab changes nothing.

This is the hot path. Its three statements are plain SQL, because building them through the ORM
takes longer than running them.
"""

import json
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from django.db import connection, transaction
from django.db.models import Sum
from django.http import QueryDict

from surveys.domain.exclusions import plan_exclusion
from surveys.domain.survey import Survey, survey_of
from surveys.models import Answer, Participant, Seat, State
from surveys.tasktypes.base import Fields, Record, Reply, Step


@dataclass(frozen=True)
class Place:
    """Where a participant is: the columns of their record that a page needs."""

    id: int
    version_id: Any
    test: bool
    seat: str
    variant: str
    path: str
    position: int
    moves: int
    memo: str
    state: str
    seen_at: datetime

    @cached_property
    def survey(self) -> Survey:
        return survey_of(self.version_id)

    @cached_property
    def keys(self) -> list[str]:
        return self.path.split()

    @property
    def step(self) -> Step:
        return self.survey.steps[self.keys[self.position]]

    @property
    def methods(self) -> list[str]:
        return self.survey.spec.variants[self.variant]

    @property
    def last_move(self) -> datetime:
        """SQLite gives UTC without saying so."""
        return self.seen_at if self.seen_at.tzinfo else self.seen_at.replace(tzinfo=UTC)

    @property
    def vacated(self) -> bool:
        """On a shared device, whoever has been idle for long is taken to have walked away."""
        if self.seat != Seat.SHARED:
            return self.seat == Seat.VACATED
        patience = timedelta(minutes=self.survey.spec.abandon_minutes)
        return datetime.now(UTC) - self.last_move > patience

    @property
    def remembered(self) -> Fields:
        return dict(json.loads(self.memo or "{}"))


COLUMNS = ["participant_id", "move", "seconds", "answered_at", *(f.name for f in fields(Record))]
FIND = (
    f"SELECT {', '.join(f.name for f in fields(Place))} FROM surveys_participant WHERE token = %s"  # noqa: S608
)
MOVE = (
    "UPDATE surveys_participant SET moves = moves + 1, position = %s, memo = %s, state = %s, "
    "seen_at = %s WHERE id = %s AND moves = %s AND state = 'active'"
)
STORE = (
    f"INSERT INTO surveys_answer ({', '.join(COLUMNS)}) VALUES ({', '.join(['%s'] * len(COLUMNS))})"  # noqa: S608
)


def place_of(token: str) -> Place | None:
    with connection.cursor() as cursor:
        cursor.execute(FIND, [token])
        row = cursor.fetchone()
    return row and Place(*row)


def after(place: Place, reply: Reply) -> tuple[int, str, str]:
    """The position, memo and state that a reply leads to."""
    if reply.memo is not None:
        return place.position, json.dumps(reply.memo), State.ACTIVE.value
    last = place.position + 1 == len(place.keys)
    return place.position + 1, "", reply.ending or (State.FINISHED if last else State.ACTIVE).value


def row_of(record: Record) -> Fields:
    return vars(record) | {"detail": json.dumps(record.detail) if record.detail else ""}


def submit(place: Place, form: QueryDict) -> bool:
    """Whether the form was stored now; when this returns, it is on disk. May raise Mistake."""
    if place.state != State.ACTIVE or form.get("move") != str(place.moves):
        return False
    reply = place.step.take(form, place.methods, place.remembered)
    now = datetime.now(UTC)
    seconds = max((now - place.last_move).total_seconds(), 0) + earlier_seconds(place, reply)
    stamp = connection.ops.adapt_datetimefield_value(now)
    position, memo, state = after(place, reply)
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        cursor.execute(MOVE, [position, memo, state, stamp, place.id, place.moves])
        if not cursor.rowcount:
            return False
        for record in reply.records:
            row = [place.id, place.moves, round(seconds, 3), stamp, *row_of(record).values()]
            cursor.execute(STORE, row)
        apply_plan(place, reply, state == State.FINISHED)
    return True


def earlier_seconds(place: Place, reply: Reply) -> float:
    if not reply.earlier_moves:
        return 0
    earlier = Answer.objects.filter(
        participant=place.id, move__gte=place.moves - reply.earlier_moves
    )
    return earlier.aggregate(total=Sum("seconds"))["total"] or 0


def apply_plan(place: Place, reply: Reply, finished: bool) -> None:
    """Marks someone as soon as the plan is sure to leave them out, which frees their place."""
    plan = place.survey.spec.plan
    failed_check = any(r.role == "attention" and not r.correct for r in reply.records)
    if failed_check or (finished and plan.fewest_seconds):
        answers = list(Answer.objects.filter(participant=place.id))
        reason = plan_exclusion(plan, answers, finished)
        Participant.objects.filter(pk=place.id).update(plan_exclusion=reason)
