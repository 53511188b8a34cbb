"""Chooses a forecasting block's items so that the task is fair."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from explainers.common.errors import InputError
from surveys.display.forms import Item
from surveys.tasktypes.base.designer import Drawing
from surveys.tasktypes.base.pool import Picker, least_used
from surveys.tasktypes.base.selection import Constraints, constraints, note_used
from surveys.tasktypes.forecast import learners
from surveys.tasktypes.forecast.matching import DESIGNS, Asked, Picked
from surveys.tasktypes.forecast.material import Material, QuestionItem
from surveys.tasktypes.forecast.pool import ForecastPool

ATTEMPTS = 30  # draws among which a workable one is looked for
FAILURES_BEFORE_REFUSING = 3  # first draws that all run out of items


def forecast_items(pool: ForecastPool, drawing: Drawing) -> Picked:
    """The first workable draw. Failing that the very first, whose faults the check will name."""
    block = pool.block
    given = constraints(pool, block, drawing)
    pinned_context = pool.positions(block.context_pins)
    attempts = draws(pool, drawing.rng(block.seed), given, pinned_context, ATTEMPTS)
    first = next(attempts)
    methods = pool.target.shown
    good = (draw for draw in chain([first], attempts) if workable(pool, draw, methods))
    picked = next(good, first)
    sets = [[question.item for question in questions] for questions in picked.sets]
    note_used(drawing, pool, picked.items, sets)
    drawing.revealed = pool.table.index[pool.revealed(picked.explained)].tolist()
    return picked


def redraws(pool: ForecastPool, count: int) -> list[Picked]:
    """Draws of one question set as the design gives them: with no pins, and workable or not."""
    given = Constraints(pool.alike(pool.block.avoid), sets=[[]], tallies=[Counter()])
    return list(draws(pool, np.random.default_rng(0), given, [], count))


def draws(
    pool: ForecastPool,
    rng: np.random.Generator,
    given: Constraints,
    pinned_context: list[int],
    count: int,
) -> Iterator[Picked]:
    """Skips a draw that runs out of items, unless the first few all do."""
    failed = 0
    for attempt in range(1, count + 1):
        try:
            yield draw_once(pool, Picker(pool, rng, given.barred), given, pinned_context)
        except InputError:
            failed += 1
            if failed == attempt == FAILURES_BEFORE_REFUSING:
                raise


def draw_once(
    pool: ForecastPool, picker: Picker, given: Constraints, pinned_context: list[int]
) -> Picked:
    block = pool.block
    context = [] if block.paired else context_items(pool, picker, pinned_context)
    design = DESIGNS[pool.design](pool, picker, context, sum(given.sets, []))
    sets = []
    for pinned, tally in zip(given.sets, given.tallies, strict=True):
        wanted = picker.quota(pinned, block.questions, tally)
        sets.append(picker.shuffled(design.questions(pinned, wanted)))
    practice = design.questions([], picker.quota([], block.practice, Counter()))
    return Picked(context, picker.shuffled(practice), sets, bool(pool.target.for_any_item))


def context_items(pool: ForecastPool, picker: Picker, pinned: list[int]) -> list[int]:
    """At random, with even labels and strata. Half are rejected: methods explain those.

    Without uncertainty, they are items that the aids have something for.
    """
    items = list(pinned)
    rejected = pool.rejected.astype(int)
    for label in picker.quota(pinned, pool.block.context, Counter()):
        options = least_used(picker.require(label), rejected, items)
        if not pool.has_uncertainty:
            options &= pool.aid_counts == pool.aid_counts[options].max()
        options = least_used(options, 2 * pool.strata + rejected, items)
        items.append(picker.take(options))
    return picker.shuffled(items)


def given_away(pool: ForecastPool, picked: Picked) -> list[int]:
    """The questions whose very values an explanation shows."""
    revealed = pool.revealed(picked.explained)
    return [question.item for question in picked.questions if revealed[question.item]]


def workable(pool: ForecastPool, picked: Picked, methods: list[str]) -> bool:
    """Of the explanations, this asks only whether there are any, and whether one is a question."""
    coverage = [pool.coverage[method] for method in methods if method in pool.coverage]
    return (
        not given_away(pool, picked)
        and all(items.intersection(picked.explained) for items in coverage)
        and (pool.block.allow_ceiling or not learners.at_ceiling(pool, picked))
    )


def as_picked(pool: ForecastPool, frozen: Material) -> Picked:
    """A frozen block's items as positions in the pool."""

    def positions(items: Sequence[Item]) -> list[int]:
        return pool.positions([shown.item for shown in items])

    def asked(question: QuestionItem) -> Asked:
        return Asked(*positions([question, *question.context]))

    return Picked(
        context=positions(frozen.context),
        practice=[asked(question) for question in frozen.practice],
        sets=[[asked(question) for question in questions] for questions in frozen.sets],
        explains_all=bool(pool.target.for_any_item),
    )
