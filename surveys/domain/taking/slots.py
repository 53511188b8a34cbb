"""Hands out a shared-out block's work, so that each unit gets its judgements and few more.

A slot is one judgement that is wanted. Its row is made when it, or a later rank, is first handed
out. Whether its judge still counts is asked afresh, so no exclusion needs to know of it.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, islice
from statistics import median
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from surveys.models import Participant, Slot, State
from surveys.prepared import Prepared
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.shared_out import FrozenSharedOut

LOOK_AHEAD = 8  # free slots, among which one with a new prompt is sought
SPARE = 0.03  # of the units: when no more than this are out, each may go to a second person
PATIENCE = 4  # times the usual time for a judgement, after which one is taken to be abandoned
RECENT = 50  # judgements that give the usual time
FEWEST_RECENT = 5
JUDGE = (
    "UPDATE surveys_slot SET judge_id = %s, judged_at = %s "
    "WHERE study_id = %s AND pool = %s AND rank = %s AND judge_id IS NULL"
)
HOLD = (
    "INSERT INTO surveys_slot (study_id, pool, rank, held_at, doubled) VALUES (%s, %s, %s, %s, %s) "
    "ON CONFLICT (study_id, pool, rank) DO UPDATE "
    "SET held_at = excluded.held_at, doubled = excluded.doubled, judge_id = NULL, judged_at = NULL"
)


class Offer(NamedTuple):
    rank: int
    made: int  # how many slots have rows
    doubled: bool = False  # whether someone else is probably still at it


def pool_name(block: FrozenSharedOut, variant: str) -> str:
    return f"{block.settings.id} {block.pool} {variant}"


def stamp(time: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(time)


@Prepared
def last_rank(study: Any, pool: Any) -> QuerySet[Slot, Any]:
    return Slot.objects.filter(study=study, pool=pool).order_by("-rank").values_list("rank")[:1]


@Prepared
def free_ranks(study: Any, pool: Any, idle_since: Any) -> QuerySet[Slot, Any]:
    unjudged = Slot.objects.filter(study=study, pool=pool, judge=None).order_by("rank")
    return unjudged.filter(Q(held_at=None) | Q(held_at__lt=idle_since)).values_list("rank")


@dataclass(frozen=True)
class Pool:
    """One block's slots in one variant."""

    study_id: int
    spec: StudyFile
    block: FrozenSharedOut
    variant: str

    @property
    def name(self) -> str:
        return pool_name(self.block, self.variant)

    @property
    def slots(self) -> QuerySet[Slot]:
        """A later version may want fewer raters."""
        slots = Slot.objects.filter(study=self.study_id, pool=self.name)
        return slots.filter(rank__lt=self.block.wanted) if self.block.wanted else slots

    @property
    def left_out(self) -> QuerySet[Participant]:
        """Those whose judgements the analysis won't use, unless they come back."""
        counts = Q(state=State.ACTIVE)
        if self.spec.plan.exclude_unfinished:
            counts &= Q(seen_at__gte=self.spec.idle_since())
        counts = (counts | Q(state=State.FINISHED)) & Q(excluded="", plan_exclusion="")
        return Participant.objects.filter(~counts, study=self.study_id)

    @property
    def judged(self) -> QuerySet[Slot]:
        return self.slots.exclude(judge=None).exclude(judge__in=self.left_out)

    @property
    def is_complete(self) -> bool:
        if not self.block.wanted or self.slots.filter(judge=None).exists():
            return False
        final = self.judged
        if self.spec.plan.exclude_unfinished:
            final = final.filter(judge__state=State.FINISHED)
        return final.count() >= self.block.wanted

    def offer(self, had: list[int]) -> Offer | None:
        """For someone who has had these ranks. No unit comes twice, and a prompt seldom."""
        size = self.block.size
        units = {rank % size for rank in had}
        if len(units) == size:
            return None
        made = sum(rank + 1 for (rank,) in last_rank.rows(self.study_id, self.name))
        rows = free_ranks.rows(self.study_id, self.name, stamp(self.spec.idle_since()))
        wanted = self.block.wanted
        free = [rank for (rank,) in rows if not wanted or rank < wanted]
        unmade = range(made, wanted) if wanted else count(made)
        possible = (rank for ranks in (free, unmade) for rank in ranks if rank % size not in units)
        if first := list(islice(possible, LOOK_AHEAD)):
            seen = {self.block.prompt_of(unit) for unit in units}
            fresh = (rank for rank in first if self.block.prompt_of(rank % size) not in seen)
            return Offer(next(fresh, first[0]), made)
        return self.second_hand(units, made)

    def second_hand(self, units: set[int], made: int) -> Offer | None:
        """With nothing free: work that doesn't count, or that someone seems to have left."""
        size = self.block.size
        void = self.slots.filter(judge__in=self.left_out).order_by("rank")
        for rank in void.values_list("rank", flat=True):
            if rank % size not in units:
                return Offer(rank, made)
        out = list(self.slots.filter(judge=None).exclude(held_at=None).order_by("held_at"))
        others = [slot for slot in out if slot.rank % size not in units]
        if others and others[0].held_at and others[0].held_at < timezone.now() - self.patience():
            return Offer(others[0].rank, made)
        single = [slot for slot in others if not slot.doubled]
        if single and len(out) <= SPARE * size:
            return Offer(single[0].rank, made, doubled=True)
        return None

    def patience(self) -> timedelta:
        recent = self.slots.exclude(judge=None).exclude(held_at=None).order_by("-rank")[:RECENT]
        times = list(recent.values_list(F("judged_at") - F("held_at"), flat=True))
        if len(times) < FEWEST_RECENT:
            return timedelta(minutes=self.spec.abandon_minutes)
        return PATIENCE * timedelta(seconds=median(time.total_seconds() for time in times))

    def hand_out(self, had: list[int]) -> int | None:
        """Call it with the study locked."""
        offer = self.offer(had)
        if offer is None:
            return None
        rows = [(rank, None, False) for rank in range(offer.made, offer.rank)]  # passed over
        rows.append((offer.rank, stamp(timezone.now()), offer.doubled))
        with connection.cursor() as cursor:
            for row in rows:
                cursor.execute(HOLD, [self.study_id, self.name, *row])
        return offer.rank

    def note_judged(self, rank: int, participant_id: int) -> None:
        """Of two who were given it, the first who counts fills it. Both answers are kept."""
        now = timezone.now()
        with connection.cursor() as cursor:
            cursor.execute(JUDGE, [participant_id, stamp(now), self.study_id, self.name, rank])
            if not cursor.rowcount:
                void = self.slots.filter(rank=rank, judge__in=self.left_out)
                void.update(judge=participant_id, judged_at=now)
