"""What is settled before a block's items are picked, and what is noted afterwards."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from surveys.tasktypes.base.block import ItemBlock, filled
from surveys.tasktypes.base.designer import Drawing
from surveys.tasktypes.base.pool import Picker, Pool, distinct


@dataclass(frozen=True)
class Constraints:
    barred: np.ndarray  # a mask of the items that can't be drawn
    sets: list[list[int]]  # each one's pinned questions
    tallies: list[Counter[str]]  # each set's labels in the other blocks


def constraints(pool: Pool, block: ItemBlock, drawing: Drawing) -> Constraints:
    pins = block.pin_questions
    size = block.questions
    sets = drawing.study.question_sets
    if filled(pins[size * sets :]):
        raise InputError(
            f"{len(pins)} questions are pinned, which is more than it asks; unpin some"
        )
    pins_by_set = [filled(pins[start : start + size]) for start in range(0, size * sets, size)]
    labels = dict(enumerate(drawing.around.labels))
    return Constraints(
        barred=pool.alike(block.avoid + drawing.around.items) | pool.table["pinned"].to_numpy(),
        sets=[pool.positions(ids) for ids in pins_by_set],
        tallies=[Counter(labels.get(question_set, {})) for question_set in range(sets)],
    )


def note_used(drawing: Drawing, pool: Pool, used: list[int], sets: list[list[int]]) -> None:
    """So that other blocks use other items, and give their odd questions the other label."""
    drawing.used = set(pool.keys[used].tolist())
    drawing.labels = [pool.count_labels(questions) for questions in sets]


def question_items(
    block: ItemBlock, bundle: Bundle, labels: pd.Series, drawing: Drawing
) -> list[list[int]]:
    """For a block with no context: the ids of each set's questions, with even `labels`."""
    candidates = labels.to_frame("label").assign(stratum="")
    pool = Pool(bundle, distinct(bundle, candidates, block.pins))
    given = constraints(pool, block, drawing)
    picker = Picker(pool, drawing.rng(block.seed), given.barred)
    sets = []
    for pinned, tally in zip(given.sets, given.tallies, strict=True):
        wanted = picker.quota(pinned, block.questions, tally)
        sets.append(picker.shuffled(picker.fill(pinned, wanted)))
    note_used(drawing, pool, sum(sets, []), sets)
    return [[pool.ids[item] for item in questions] for questions in sets]
