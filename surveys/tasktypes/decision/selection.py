"""Chooses a decision block's items, so that the AI is right as often as the block says."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

import numpy as np
import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from explainers.data.features import Number
from surveys.tasktypes.base import ordering
from surveys.tasktypes.base.designer import Drawing
from surveys.tasktypes.base.pool import Picker, Pool, distinct, least_used
from surveys.tasktypes.base.scoring import usual_tolerance
from surveys.tasktypes.base.selection import constraints
from surveys.tasktypes.decision.block import Decision
from surveys.tasktypes.decision.giveaways import Giveaways


def tolerance_of(block: Decision, bundle: Bundle) -> float | None:
    if not isinstance(bundle.manifest.require_target(), Number):
        return None
    return block.tolerance or usual_tolerance(bundle.items["target"].astype(float).std())


def judged(block: Decision, bundle: Bundle) -> pd.DataFrame:
    """For each item, whether the AI is right as its `label`, and the `stratum` to balance.

    That is its class, the place of its right option, or whether the AI's number is too high.
    """
    items = bundle.items
    if "target" not in items or items["target"].isna().any():
        raise InputError("its items have no right answer; name that column with `truth`")
    if "prediction" not in items or items["prediction"].isna().any():
        raise InputError("its items have no answer from the AI; name that column with `advice`")
    tolerance = tolerance_of(block, bundle)
    if tolerance is not None:
        errors = items["prediction"].astype(float) - items["target"].astype(float)
        is_right = errors.abs().round(12) <= tolerance
        strata = errors > 0
    else:
        is_right = items["prediction"] == items["target"]
        strata = right_places(items) if "options" in items else items["target"]
    labels = np.where(is_right, "right", "wrong")
    return pd.DataFrame({"label": labels, "stratum": strata if block.balanced else ""}, items.index)


def right_places(items: pd.DataFrame) -> pd.Series:
    pairs = zip(items["options"], items["target"], strict=True)
    return pd.Series([list(options).index(truth) for options, truth in pairs], items.index)


def own_accuracy(table: pd.DataFrame) -> float:
    return float((table["label"] == "right").mean())


def errors_among(count: int, accuracy: float) -> int:
    return math.floor(round(count * (1 - accuracy), 9) + 0.5)


@dataclass(frozen=True)
class Drawn:
    """Items' ids, in the order of a block whose order is fixed."""

    practice: list[int]
    sets: list[list[int]]


@dataclass
class Chooser:
    """No item that it takes has its right answer told by an example, its own or another's."""

    picker: Picker
    giveaways: Giveaways
    taken: set[int] = field(default_factory=set)  # their keys, and those of other blocks' items
    told: set[int] = field(default_factory=set)  # the keys of their examples

    @property
    def pool(self) -> Pool:
        return self.picker.pool

    @cached_property
    def wrong(self) -> np.ndarray:
        return (self.pool.table["label"] == "wrong").to_numpy()

    @cached_property
    def classes(self) -> np.ndarray:
        return pd.factorize(self.pool.table["stratum"])[0]

    def fill(self, pinned: list[int], count: int, errors: int) -> list[int]:
        """The items to add to the pins. The classes are even among the errors, and overall."""
        free_places = count - len(pinned)
        more_errors = min(max(errors - int(self.wrong[pinned].sum()), 0), free_places)
        items = list(pinned)
        for _ in range(more_errors):
            items.append(self.take(items, wrong=True))
        for _ in range(free_places - more_errors):
            items.append(self.take(items, wrong=False))
        return items[len(pinned) :]

    def take(self, beside: list[int], wrong: bool) -> int:
        while True:
            options = self.available(wrong)
            if wrong:
                options = least_used(options, self.classes, [i for i in beside if self.wrong[i]])
            item = self.picker.take(least_used(options, self.classes, beside))
            if not self.giveaways.of(self.pool.ids[item]) & {*self.taken, self.pool.keys[item]}:
                self.note(item)
                return item

    def note(self, item: int) -> None:
        told = self.giveaways.of(self.pool.ids[item])
        self.taken.add(self.pool.keys[item])
        self.told |= told
        self.picker.free &= ~np.isin(self.pool.keys, list(told))

    def available(self, wrong: bool) -> np.ndarray:
        among = self.wrong == wrong
        options = self.picker.free & among
        if options.any():
            return options
        stock = int((among & ~self.picker.barred).sum())
        less = ", less those whose answer an example tells" if len(self.giveaways.examples) else ""
        raise InputError(
            f"it needs more than the {stock} different-looking items on which the AI is "
            f"{'wrong' if wrong else 'right'} that are left{less}; ask for fewer questions or "
            "question sets, or change `ai_accuracy`"
        )

    def arranged(self, items: list[int]) -> list[int]:
        """As ids, in a random order with the errors spread."""
        ids = self.pool.ids
        wrong = [ids[item] for item in items if self.wrong[item]]
        right = [ids[item] for item in items if not self.wrong[item]]
        rng = Random(int(self.picker.rng.integers(2**32)))  # noqa: S311
        return ordering.shuffled(wrong, right, rng)


def draw(block: Decision, bundle: Bundle, drawing: Drawing) -> Drawn:
    table = judged(block, bundle)
    accuracy = own_accuracy(table) if block.ai_accuracy is None else block.ai_accuracy
    pool = Pool(bundle, distinct(bundle, table, block.pins))
    given = constraints(pool, block, drawing)
    picker = Picker(pool, drawing.rng(block.seed), given.barred)
    elsewhere = set(pool.keys[pool.alike(drawing.around.items)])
    chooser = Chooser(picker, Giveaways(bundle), taken=elsewhere)
    for item in sum(given.sets, []):
        chooser.note(item)

    # Counted over the whole block, so that its parts' roundings don't add up.
    before = drawing.questions_before
    errors = errors_among(before + block.questions, accuracy) - errors_among(before, accuracy)
    sets = []
    for number, pinned in enumerate(given.sets):
        added = chooser.arranged(chooser.fill(pinned, block.questions, errors))
        sets.append(among_pins(block, number, added))
    practice = chooser.fill([], block.practice, errors_among(block.practice, accuracy))
    drawn = Drawn(chooser.arranged(practice), sets)
    drawing.used = set(pool.table["key"][sum(sets, drawn.practice)])
    told = pool.table[np.isin(pool.keys, list(chooser.told))]
    drawing.revealed = told.index.tolist()
    drawing.told = set(told["key"])
    if block.order == "table":
        return Drawn(sorted(drawn.practice), [sorted(items) for items in sets])
    return drawn


def among_pins(block: Decision, question_set: int, added: list[int]) -> list[int]:
    """Each pin keeps its place, and the other items take those that are free."""
    start = question_set * block.questions
    pins = block.pin_questions[start : start + block.questions]
    others = iter(added)
    return [next(others) if pin is None else pin for pin in pins] + list(others)
