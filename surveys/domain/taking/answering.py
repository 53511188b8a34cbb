"""Takes a participant's form and stores it, once.

Every form names the move that it is for, and a move is made by an UPDATE that only succeeds while
the record is still at that move. So a reload, a double click or a second tab changes nothing.

This is the hot path. Its statements are plain SQL, because building them through the ORM
takes longer than running them.
"""

from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from random import SystemRandom
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Sum
from django.http import QueryDict

from surveys.domain.taking import flags, handing, places, repeats, routes, traces
from surveys.domain.taking.exclusions import plan_exclusion
from surveys.domain.taking.slots import Pool
from surveys.domain.taking.survey import Page, Survey, survey_of
from surveys.models import Answer, Participant, Seat, State, Study
from surveys.tasktypes.base.pacing import require_least_time
from surveys.tasktypes.base.shared_out import FrozenSharedOut, rank_in
from surveys.tasktypes.base.steps import ANSWER, Record, Reply, Step


@dataclass(frozen=True)
class Place:
    """Where a participant is: the columns of their record that a page needs."""

    id: int
    study_id: int
    version_id: UUID | str
    test: bool
    seat: str
    route: str
    position: int
    moves: int
    memo: str
    state: str
    seen_at: datetime

    @cached_property
    def survey(self) -> Survey:
        return survey_of(self.version_id)

    @cached_property
    def trial(self) -> routes.Trial:
        return routes.trial_at(self.route, self.position)

    @property
    def pages(self) -> int:
        return routes.length(self.route)

    @cached_property
    def page(self) -> Page:
        return self.survey.page(self.trial)

    @property
    def step(self) -> Step:
        return self.page.step

    @property
    def methods(self) -> list[str]:
        return self.page.methods

    @property
    def last_move(self) -> datetime:
        """SQLite gives UTC without saying so."""
        return self.seen_at if self.seen_at.tzinfo else self.seen_at.replace(tzinfo=UTC)

    def seconds_until(self, now: datetime) -> float:
        return max((now - self.last_move).total_seconds(), 0)

    @property
    def vacated(self) -> bool:
        """On a shared device, whoever has been idle for long is taken to have walked away."""
        if self.seat != Seat.SHARED:
            return self.seat == Seat.VACATED
        patience = timedelta(minutes=self.survey.spec.abandon_minutes)
        return datetime.now(UTC) - self.last_move > patience


class Advance(NamedTuple):
    position: int
    memo: str
    state: str


PLACE_COLUMNS = [field.name for field in fields(Place)]
MOVE_COLUMNS = ["participant_id", "move", "variant", "seconds", "answered_at"]
ANSWER_COLUMNS = MOVE_COLUMNS + [field.name for field in fields(Record)]
FIND = f"SELECT {', '.join(PLACE_COLUMNS)} FROM surveys_participant WHERE token = %s"  # noqa: S608
MOVE = (
    "UPDATE surveys_participant SET moves = moves + 1, position = %s, memo = %s, seen_at = %s "
    "WHERE id = %s AND moves = %s AND state = 'active'"
)
END = "UPDATE surveys_participant SET state = %s WHERE id = %s"  # apart: it rewrites an index
REROUTE = "UPDATE surveys_participant SET route = %s WHERE id = %s"
STORE = (
    f"INSERT INTO surveys_answer ({', '.join(ANSWER_COLUMNS)}) "  # noqa: S608
    f"VALUES ({', '.join('%s' for _ in ANSWER_COLUMNS)})"
)


def place_of(token: str) -> Place | None:
    with connection.cursor() as cursor:
        cursor.execute(FIND, [token])
        row = cursor.fetchone()
    return Place(*row) if row else None


def after(place: Place, reply: Reply) -> Advance:
    if reply.memo is not None:
        return Advance(place.position, reply.memo.model_dump_json(), State.ACTIVE.value)
    position = place.position + 1
    state = State.FINISHED if position == place.pages else State.ACTIVE
    return Advance(position, "", reply.ending or state.value)


def columns_of(record: Record) -> dict[str, Any]:
    return vars(record) | {"detail": record.detail.model_dump_json() if record.detail else ""}


def submit(place: Place, form: QueryDict) -> bool:
    """Whether the form was stored now; when this returns, it is on disk.

    May raise InvalidFormError or TooSoonError.
    """
    if place.state != State.ACTIVE or form.get("move") != str(place.moves):
        return False
    now = datetime.now(UTC)
    elapsed = place.seconds_until(now)
    reply = place.step.after(elapsed).take(form, place.methods, place.memo)
    advance = after(place, reply)
    hold_back(place, elapsed)
    seconds = elapsed + earlier_seconds(place, reply)
    stamp = connection.ops.adapt_datetimefield_value(now)
    move: list[Any] = [place.id, place.moves, place.trial.variant, round(seconds, 3), stamp]
    spec = place.survey.spec
    report = traces.reported(str(form.get(traces.FIELD, "")), spec.record)
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if spec.shares_out and connection.features.has_select_for_update:
            places.locked(place.study_id)  # before the record, as everything else locks them
        cursor.execute(MOVE, [advance.position, advance.memo, stamp, place.id, place.moves])
        if not cursor.rowcount:
            return False
        if spec.shares_out:
            advance = with_more_work(place, advance)
        if advance.state != State.ACTIVE:
            cursor.execute(END, [advance.state, place.id])
        for record in reply.records:
            cursor.execute(STORE, [*move, *columns_of(record).values()])
        traces.store(place.id, place.moves, place.memo, report)
        for text in long_texts(place, reply):
            repeats.note(place.study_id, place.id, text)
        apply_plan(place, reply, finished=advance.state == State.FINISHED)
    return True


def with_more_work(place: Place, advance: Advance) -> Advance:
    """Notes any work that was just done, and hands out the next. With none left, it may be over."""
    survey = place.survey
    block = place.page.block
    deal = handing.at_random(SystemRandom())
    if not place.test:
        deal = handing.from_slots(place.study_id, survey)
        if isinstance(block, FrozenSharedOut) and (rank := rank_in(place.trial.key)) is not None:
            Pool(place.study_id, survey.spec, block, place.trial.variant).note_judged(
                rank, place.id
            )
    if advance.state not in (State.ACTIVE, State.FINISHED):
        places.note_size(place.study_id)  # before an early ending takes their judgements out
    moved = rerouted(place, advance, deal)
    if moved.route != place.route:
        with connection.cursor() as cursor:
            cursor.execute(REROUTE, [moved.route, place.id])
    return advance._replace(state=moved.state)


def rerouted(place: Place, advance: Advance, deal: handing.Dealer) -> Place:
    """The place after a move, with work for its page."""
    moved = replace(place, moves=place.moves + 1, **advance._asdict())
    if moved.state != State.ACTIVE or not place.survey.spec.shares_out:
        return moved
    route = handing.filled(routes.read(place.route), moved.position, place.survey, deal)
    state = State.FINISHED.value if moved.position == len(route) else moved.state
    return replace(moved, route=routes.written(route), state=state)


def hold_back(place: Place, elapsed: float) -> None:
    """On a page that takes several moves, the first one waits."""
    block = place.page.block
    if block and not place.memo and not place.step.paces_itself:
        require_least_time(block.settings.least_seconds, block.settings.too_soon, elapsed)


def earlier_seconds(place: Place, reply: Reply) -> float:
    if not reply.earlier_moves:
        return reply.seconds_before
    first = place.moves - reply.earlier_moves
    earlier = Answer.objects.filter(participant=place.id, move__gte=first, measure=ANSWER)
    return earlier.aggregate(total=Sum("seconds"))["total"] or 0


def long_texts(place: Place, reply: Reply) -> list[str]:
    long = [record for record in reply.records if len(record.value) >= repeats.LONG_TEXT]
    typed = place.page.block.free_texts if long and place.page.block else set()
    return [record.value for record in long if flags.question_of(record) in typed]


def apply_plan(place: Place, reply: Reply, finished: bool) -> None:
    """Marks someone as soon as the plan is sure to leave them out, which frees their place.

    A rater's judgements may count though they never finish, so each is held to the plan at once.
    """
    plan = place.survey.spec.plan
    checks = [record for record in reply.records if record.role == "attention"]
    failed_check = not all(record.correct for record in checks)
    may_be_last = finished or (place.survey.spec.shares_out and not plan.exclude_unfinished)
    if failed_check or (may_be_last and (plan.fewest_seconds or plan.exclude_flagged)):
        answers = list(Answer.objects.filter(participant=place.id))
        found = planned_flags(place) if may_be_last and plan.exclude_flagged else []
        reason = plan_exclusion(plan, answers, may_be_last, found)
        if reason and place.survey.spec.shares_out:
            places.note_size(place.study_id)  # their judgements may have completed it
        Participant.objects.filter(pk=place.id).update(plan_exclusion=reason)


def planned_flags(place: Place) -> list[str]:
    study = Study.objects.defer("draft").get(pk=place.study_id)
    found = flags.flags_of(study, [place.id], place.survey.spec.plan.exclude_flagged)
    return [flag.name for flag in found[place.id]]
