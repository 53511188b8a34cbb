"""Chooses a block's items so that the task is fair."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from surveys.domain import learners
from surveys.domain.design import Drawing
from surveys.domain.forecast_pool import ForecastPool
from surveys.domain.matching import DESIGNS, Picked
from surveys.domain.pool import Picker, Pool, distinct, item_keys, least_used
from surveys.tasktypes.base import ItemBlock, filled

ATTEMPTS = 30  # draws among which a workable one is looked for
FAILURES_BEFORE_REFUSING = 3  # first draws that all run out of items


@dataclass(frozen=True)
class Constraints:
    """What is settled before a draw."""

    barred: np.ndarray  # a mask of the items that can't be drawn
    context: list[int]  # pinned
    sets: list[list[int]]  # each one's pinned questions
    tallies: list[Counter[str]]  # each set's labels in earlier blocks


def avoided(pool: Pool, block: ItemBlock) -> np.ndarray:
    return np.isin(pool.keys, item_keys(pool.bundle).filter(block.avoid) if block.avoid else [])


def constraints(pool: Pool, block: ItemBlock, context: list[int], drawing: Drawing) -> Constraints:
    for item in block.pins:
        if pool.table["key"][item] in drawing.taken:
            raise InputError(f"the pinned item {item} looks the same as another item of the study")
    pins, size = block.pin_questions, block.questions
    if filled(pins[size * drawing.sets :]):
        raise InputError(
            f"{len(pins)} questions are pinned, which is more than it asks; unpin some"
        )
    taken = np.isin(pool.keys, list(drawing.taken))
    return Constraints(
        barred=taken | avoided(pool, block) | pool.table["pinned"].to_numpy(),
        context=pool.positions(context),
        sets=[pool.positions(filled(pins[s * size : (s + 1) * size])) for s in range(drawing.sets)],
        tallies=drawing.tallies,
    )


def record_used(drawing: Drawing, pool: Pool, used: list[int], sets: list[list[int]]) -> None:
    """So that later blocks use other items, and give their odd questions the other label."""
    drawing.taken.update(pool.keys[used].tolist())
    for tally, questions in zip(drawing.tallies, sets, strict=True):
        tally.update(pool.count_labels(questions))


def question_items(
    block: ItemBlock, bundle: Bundle, labels: pd.Series, drawing: Drawing
) -> list[list[int]]:
    """For a block with no context: the ids of each set's questions."""
    pool = Pool(bundle, distinct(bundle, labels.to_frame("label").assign(stratum=""), block.pins))
    given = constraints(pool, block, [], drawing)
    picker = Picker(pool, drawing.rng(block.seed), given.barred)
    sets = [
        picker.shuffled(picker.fill(pinned, picker.quota(pinned, block.questions, tally)))
        for pinned, tally in zip(given.sets, given.tallies, strict=True)
    ]
    record_used(drawing, pool, sum(sets, []), sets)
    return [[pool.ids[item] for item in questions] for questions in sets]


def forecast_items(pool: ForecastPool, drawing: Drawing) -> Picked:
    """The first workable draw. Failing that the very first, whose faults the check will name."""
    block = pool.block
    given = constraints(pool, block, block.context_pins, drawing)
    attempts = draws(pool, drawing.rng(block.seed), given, ATTEMPTS)
    first = next(attempts)
    good = (draw for draw in chain([first], attempts) if workable(pool, draw, drawing.methods))
    picked = next(good, first)
    sets = [[question.item for question in questions] for questions in picked.sets]
    record_used(drawing, pool, picked.items, sets)
    return picked


def redraws(pool: ForecastPool, count: int) -> list[Picked]:
    """Draws of one question set as the design gives them: with no pins, and workable or not."""
    given = Constraints(avoided(pool, pool.block), context=[], sets=[[]], tallies=[Counter()])
    return list(draws(pool, np.random.default_rng(0), given, count))


def draws(
    pool: ForecastPool, rng: np.random.Generator, given: Constraints, count: int
) -> Iterator[Picked]:
    """Skips a draw that runs out of items, unless the first few all do."""
    failed = 0
    for attempt in range(1, count + 1):
        try:
            yield draw_once(pool, Picker(pool, rng, given.barred), given)
        except InputError:
            failed += 1
            if failed == attempt == FAILURES_BEFORE_REFUSING:
                raise


def draw_once(pool: ForecastPool, picker: Picker, given: Constraints) -> Picked:
    block = pool.block
    context = [] if block.paired else context_items(pool, picker, given.context)
    design = DESIGNS[block.context_by](pool, picker, context, sum(given.sets, []))
    sets = [
        picker.shuffled(design.questions(pinned, picker.quota(pinned, block.questions, tally)))
        for pinned, tally in zip(given.sets, given.tallies, strict=True)
    ]
    practice = design.questions([], picker.quota([], block.practice, Counter()))
    return Picked(context, picker.shuffled(practice), sets)


def context_items(pool: ForecastPool, picker: Picker, pinned: list[int]) -> list[int]:
    """At random, with even labels and strata. Half are rejected: methods explain those."""
    items = list(pinned)
    rejected = pool.rejected.astype(int)
    for label in picker.quota(pinned, pool.block.context, Counter()):
        options = least_used(picker.require(label), rejected, items)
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
