"""Chooses a block's items so that the task is fair."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.errors import InputError
from surveys.domain import learners
from surveys.domain.design import Drawing
from surveys.domain.matching import DESIGNS, Picked
from surveys.domain.material import Material
from surveys.domain.pool import Picker, Pool, distinct, item_keys, least_used
from surveys.tasktypes.base import ItemBlock, filled

ATTEMPTS = 30  # draws among which a workable one is looked for
HOPELESS = 3  # first draws that run out of items, after which the block is refused


def barred(pool: Pool, block: ItemBlock, taken: set[int]) -> np.ndarray:
    """A mask of the items that can't be drawn: pinned, avoided, or in an earlier block."""
    for item in block.pins:
        if pool.table["key"][item] in taken:
            raise InputError(f"the pinned item {item} looks the same as another item of the study")
    avoided = item_keys(pool.bundle).filter(block.avoid) if block.avoid else []
    return np.isin(pool.keys, [*taken, *avoided]) | pool.table["pinned"].to_numpy()


def pinned_sets(pool: Pool, block: ItemBlock, sets: int) -> list[list[int]]:
    pins, size = block.pin_questions, block.questions
    if filled(pins[size * sets :]):
        raise InputError(
            f"{len(pins)} questions are pinned, which is more than it asks; unpin some"
        )
    return [pool.positions(filled(pins[s * size : (s + 1) * size])) for s in range(sets)]


def note_down(drawing: Drawing, pool: Pool, used: list[int], sets: list[list[int]]) -> None:
    """So that later blocks use other items, and give their odd questions the other label."""
    drawing.taken.update(pool.keys[used].tolist())
    for tally, questions in zip(drawing.tallies, sets, strict=True):
        tally.update(pool.count_labels(questions))


def question_items(
    block: ItemBlock, bundle: Bundle, labels: pd.Series, drawing: Drawing
) -> list[list[int]]:
    """For a block with no context: the ids of each set's questions."""
    pool = Pool(bundle, distinct(bundle, labels.to_frame("label").assign(stratum=""), block.pins))
    picker = Picker(pool, drawing.rng(block.seed), barred(pool, block, drawing.taken))
    sets = [
        picker.shuffled(picker.fill(pinned, picker.quota(pinned, block.questions, tally)))
        for pinned, tally in zip(
            pinned_sets(pool, block, drawing.sets), drawing.tallies, strict=True
        )
    ]
    note_down(drawing, pool, sum(sets, []), sets)
    return [[pool.ids[item] for item in questions] for questions in sets]


def forecast_items(material: Material, drawing: Drawing) -> Picked:
    """The first workable draw. Failing that the very first, whose faults the check will name."""
    unusable = barred(material, material.block, drawing.taken)
    rng = drawing.rng(material.block.seed)
    attempts = draws(material, rng, unusable, drawing.tallies, ATTEMPTS)
    picked = next(attempts)
    if not workable(material, picked, drawing.methods):
        others = (other for other in attempts if workable(material, other, drawing.methods))
        picked = next(others, picked)
    sets = [[question.item for question in questions] for questions in picked.sets]
    note_down(drawing, material, picked.items, sets)
    return picked


def redraws(material: Material, count: int) -> list[Picked]:
    """Other draws of the block's first question set as they come, workable or not. Pins stay."""
    unusable = barred(material, material.block, set())
    return list(draws(material, np.random.default_rng(0), unusable, [Counter()], count))


def draws(
    material: Material,
    rng: np.random.Generator,
    unusable: np.ndarray,
    tallies: list[Counter[str]],
    count: int,
) -> Iterator[Picked]:
    """Skips a draw that runs out of items, unless the first few all do."""
    failed = 0
    for attempt in range(1, count + 1):
        try:
            yield draw_once(material, Picker(material, rng, unusable), tallies)
        except InputError:
            failed += 1
            if failed == attempt == HOPELESS:
                raise


def draw_once(material: Material, picker: Picker, tallies: list[Counter[str]]) -> Picked:
    """A question set for each tally."""
    block = material.block
    context = [] if block.paired else context_items(material, picker)
    design = DESIGNS[block.context_by](material, picker, context)
    sets = [
        picker.shuffled(design.questions(pinned, picker.quota(pinned, block.questions, tally)))
        for pinned, tally in zip(pinned_sets(material, block, material.sets), tallies, strict=False)
    ]
    practice = design.questions([], picker.quota([], block.practice, Counter()))
    return Picked(context, picker.shuffled(practice), sets)


def context_items(material: Material, picker: Picker) -> list[int]:
    """At random, with even labels and strata. Half are rejected: methods explain those."""
    items = material.positions(filled(material.block.pin_context))
    rejected = material.rejected.astype(int)
    for label in picker.quota(items, material.block.context, Counter()):
        options = least_used(picker.options(label), rejected, items)
        options = least_used(options, 2 * material.strata + rejected, items)
        items.append(picker.take(options))
    return picker.shuffled(items)


def given_away(material: Material, picked: Picked) -> list[int]:
    """The questions whose very values an explanation shows."""
    revealed = material.revealed(picked.explained)
    return [question.item for question in picked.questions if revealed[question.item]]


def workable(material: Material, picked: Picked, methods: list[str]) -> bool:
    """Of the explanations, this asks only whether there are any, and whether one is a question."""
    coverage = [material.coverage[method] for method in methods if method in material.coverage]
    return (
        not given_away(material, picked)
        and all(items.intersection(picked.explained) for items in coverage)
        and (material.block.allow_ceiling or not learners.at_ceiling(material, picked))
    )
