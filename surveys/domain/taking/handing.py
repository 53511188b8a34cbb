"""Fills a route's blank pages with work as their participant comes to them."""

from collections.abc import Callable
from random import Random

from surveys.domain.taking import routes
from surveys.domain.taking.routes import Trial
from surveys.domain.taking.slots import Pool
from surveys.domain.taking.survey import Survey, survey_of
from surveys.models import Participant, Slot
from surveys.tasktypes.base.shared_out import BLANK, FrozenSharedOut, key_for, rank_in

Dealer = Callable[[FrozenSharedOut, str, list[int]], int | None]  # block, variant and ranks had


def from_slots(study_id: int, survey: Survey) -> Dealer:
    return lambda block, variant, had: Pool(study_id, survey.spec, block, variant).hand_out(had)


def at_random(rng: Random) -> Dealer:
    """For a test run, which takes nobody's work."""

    def deal(block: FrozenSharedOut, variant: str, had: list[int]) -> int | None:
        units = set(range(block.size)) - {rank % block.size for rank in had}
        return rng.choice(sorted(units)) + block.size * rng.randrange(2) if units else None

    return deal


def pools_of(study_id: int, survey: Survey) -> list[Pool]:
    return [
        Pool(study_id, survey.spec, showing.block, variant)
        for by_variant in survey.showings
        for variant, (showing, *_) in by_variant.items()
        if isinstance(showing.block, FrozenSharedOut)
    ]


def arms_with_work(study_id: int, survey: Survey) -> list[str]:
    limited = survey.limited_arms
    pools = [pool for pool in pools_of(study_id, survey) if pool.variant in limited]
    spent = limited - {pool.variant for pool in pools if pool.offer([])}
    return [arm for arm in survey.spec.layout.arms if arm not in spent]


def is_complete(study_id: int, survey: Survey) -> bool:
    """Whether the study has all the judgements that it was planned to end with."""
    pools = pools_of(study_id, survey)
    return survey.ends_with_its_work and all(pool.is_complete for pool in pools)


def ranks_in(trials: list[Trial]) -> list[int]:
    ranks = [rank_in(trial.key) for trial in trials]
    return [rank for rank in ranks if rank is not None]


def filled(route: list[Trial], position: int, survey: Survey, deal: Dealer) -> list[Trial]:
    """With work for the page at `position`.

    A block's first work is set aside when it begins, and with none the whole block is skipped.
    Later, only its blank pages are, so its checks stay. Pictures load a page ahead, so with those
    the next page gets its work too.
    """
    route = list(route)
    last_to_fill = position + 1 if survey.has_pictures else position
    while position < len(route):
        block = survey.page(route[position]).block
        if not isinstance(block, FrozenSharedOut):
            break
        visit = route[position].visit
        blank = route[position].with_key(BLANK)
        had = ranks_in([trial for trial in route if trial.visit == visit])
        if blank not in route or (had and route.index(blank) > last_to_fill):
            break
        rank = deal(block, blank.variant, had)
        if rank is not None:
            route[route.index(blank)] = blank.with_key(key_for(rank))
        elif had:
            route = [trial for trial in route if trial != blank]
        else:
            route = [trial for trial in route if trial.visit != visit]
    return route


def first_route(survey: Survey, arm: str, rota: int, rng: Random, deal: Dealer) -> list[Trial]:
    """For a newcomer. Where an arm ends with its work, some is set aside, or the route is empty."""
    route = survey.route(arm, rota, rng)
    if arm not in survey.limited_arms:
        return filled(route, 0, survey, deal)
    while not ranks_in(route):
        waiting = [trial.visit for trial in route if trial.key == BLANK]
        if not waiting:
            return []
        start = [trial.visit for trial in route].index(waiting[0])
        route = filled(route, start, survey, deal)
    return route


def give_back(person: Participant) -> None:
    """On an erasure: all that they did or held is free again, and no slot knows of them."""
    Slot.objects.filter(judge=person).update(judge=None, held_at=None, judged_at=None)
    survey = survey_of(person.version_id)
    if not survey.spec.shares_out:
        return
    for trial in routes.read(person.route)[person.position :]:
        block = survey.page(trial).block
        if isinstance(block, FrozenSharedOut) and not person.test:
            slots = Pool(person.study_id, survey.spec, block, trial.variant).slots
            slots.filter(rank__in=ranks_in([trial]), judge=None, doubled=False).update(held_at=None)
