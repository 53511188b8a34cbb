"""Fills a route's blank pages with work as their participant comes to them."""

from collections.abc import Callable
from random import Random

from surveys.domain.taking.routes import Trial
from surveys.domain.taking.slots import Pool
from surveys.domain.taking.survey import Survey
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
    """All of them, unless the study has nothing to do once its work is handed out."""
    layout = survey.spec.layout
    if not survey.spec.raters:
        return list(layout.arms)
    pools = pools_of(study_id, survey)
    busy = {pool.variant for pool in pools if pool.offer([])}
    idle = {pool.variant for pool in pools} - busy
    names = {arm: {arm, *variants} for arm, variants in layout.arms.items()}
    return (
        [arm for arm in layout.arms if names[arm] & busy or not names[arm] & idle] if busy else []
    )


def is_complete(study_id: int, survey: Survey) -> bool:
    """Whether the study has all the judgements that it was planned to end with."""
    return bool(survey.spec.raters) and all(pool.is_complete for pool in pools_of(study_id, survey))


def filled(route: list[Trial], position: int, survey: Survey, deal: Dealer) -> list[Trial]:
    """With work for the page at `position`. A block that has none left ends there.

    A block's first work is set aside when it begins, so nobody is briefed for nothing. Pictures
    load a page ahead, so with those the next page gets its work too.
    """
    route = list(route)
    while position < len(route):
        block = survey.page(route[position]).block
        if not isinstance(block, FrozenSharedOut):
            break
        visit = route[position].visit
        pages = [i for i, trial in enumerate(route) if trial.visit == visit]
        had = [rank for i in pages if (rank := rank_in(route[i].key)) is not None]
        blank = next((i for i in pages if route[i].key == BLANK), None)
        if blank is None or (had and blank > position + survey.has_pictures):
            break
        rank = deal(block, route[blank].variant, had)
        if rank is None:
            del route[blank if had else position : pages[-1] + 1]
        else:
            route[blank] = route[blank].with_key(key_for(rank))
    return route


def with_first_work(route: list[Trial], survey: Survey, deal: Dealer) -> list[Trial]:
    """For a newcomer. It is empty if they would have nothing to do."""
    if not survey.spec.raters or all(trial.key != BLANK for trial in route):
        return filled(route, 0, survey, deal)
    while not any(rank_in(trial.key) is not None for trial in route):
        visit = next((trial.visit for trial in route if trial.key == BLANK), None)
        if visit is None:
            return []
        route = filled(route, [trial.visit for trial in route].index(visit), survey, deal)
    return route
