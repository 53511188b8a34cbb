"""Chooses a block's items so that the task is fair."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.errors import InputError, listing
from surveys.domain.design import Drawing
from surveys.tasktypes.base import ItemBlock
from surveys.tasktypes.forecast import Forecast

Pins = list[int | None]  # a null keeps a place free, so that a swap moves nothing else
Choose = Callable[[pd.DataFrame], int]


@dataclass(frozen=True)
class Picked:
    context: list[int]
    practice: list[int]
    sets: list[list[int]]


def filled(pins: Pins) -> list[int]:
    return [item for item in pins if item is not None]


def keys_of(values: np.ndarray) -> list[bytes]:
    """Equal for items that look the same."""
    return [hashlib.sha256((row + 0.0).tobytes()).digest() for row in values]


def item_keys(bundle: Bundle) -> pd.Series:
    if bundle.manifest.concepts and bundle.manifest.space.type == "picture":  # photos, of any size
        keys = [hashlib.sha256(content).digest() for content in bundle.items["content"]]
    else:
        keys = keys_of(bundle.values)
    return pd.Series(keys, bundle.items.index, dtype=object)


def explanation_keys(bundle: Bundle, kind: str, items: list[int]) -> set[bytes]:
    """Every changed or similar item that any method of the bundle could show beside these items."""
    table = bundle.explanations
    contents = table["content"][table["item"].isin(items) & (table["kind"] == kind)].dropna()
    return set(keys_of(bundle.manifest.space.unpack(contents)))


class Picker:
    """Hands out items from a pool with `label` and `stratum`, never two that look the same."""

    def __init__(
        self, block: ItemBlock, bundle: Bundle, pool: pd.DataFrame, drawing: Drawing, pinned: Pins
    ) -> None:
        pins = filled(pinned)
        self.keys = keys = item_keys(bundle)
        self.rng, self.taken = drawing.rng(block.seed), drawing.taken
        self.pool = pool.assign(key=keys).sample(frac=1, random_state=self.rng)
        if unfit := [item for item in pins if item not in pool.index]:
            raise InputError(f"the pinned item {listing(unfit)} is borderline or not in the bundle")
        for item in pins:
            if keys[item] in self.taken:
                raise InputError(
                    f"the pinned item {item} looks the same as another item of the study"
                )
            self.taken.add(keys[item])
        barred = self.taken | set(keys[keys.index.isin(block.avoid)])
        self.free = self.pool[[key not in barred for key in self.pool["key"]]].drop_duplicates(
            "key"
        )
        self.stock = self.free["label"].value_counts()

    def take(
        self, label: str, beside: list[int], column: str = "stratum", choose: Choose | None = None
    ) -> int:
        """An item with this label, from the stratum that `beside` has fewest of."""
        options = self.free[self.free["label"] == label]
        if options.empty:
            raise InputError(
                f"it needs more than the {self.stock.get(label, 0)} different {label} items "
                "that are left in its bundle; ask for fewer items or question sets"
            )
        used = Counter(self.pool.loc[beside].query("label == @label")[column])
        options = options[options[column] == min(options[column].unique(), key=lambda s: used[s])]
        item = choose(options) if choose else int(options.index[0])
        self.taken.add(self.free["key"][item])
        self.free = self.free.drop(item)
        return item

    def fill(
        self,
        pinned: Pins,
        count: int,
        tally: Counter[str],
        column: str = "stratum",
        choose: Choose | None = None,
    ) -> list[int]:
        """Evens out the labels in this list, and with any odd item those in `tally`."""
        if len(items := filled(pinned)) > count:
            raise InputError(f"{len(items)} items are pinned where {count} are wanted; unpin some")
        labels = self.pool["label"].unique()
        while len(items) < count:
            here = Counter(self.pool["label"][items])
            label = min(labels, key=lambda label: (here[label], tally[label]))
            items.append(self.take(label, items, column, choose))
        tally.update(self.pool["label"][items])
        return self.rng.permutation(items).astype(int).tolist()

    def question_sets(self, block: ItemBlock, drawing: Drawing) -> list[list[int]]:
        pins = block.pin_questions
        if filled(pins[block.questions * drawing.sets :]):
            raise InputError(
                f"{len(pins)} questions are pinned, which is more than it asks; unpin some"
            )
        return [
            self.fill(
                pins[s * block.questions : (s + 1) * block.questions],
                block.questions,
                drawing.tallies[s],
            )
            for s in range(drawing.sets)
        ]


def question_items(
    block: ItemBlock, bundle: Bundle, labels: pd.Series, drawing: Drawing
) -> list[list[int]]:
    pool = labels.to_frame("label").assign(stratum="")
    return Picker(block, bundle, pool, drawing, block.pin_questions).question_sets(block, drawing)


def forecast_items(block: Forecast, bundle: Bundle, pool: pd.DataFrame, drawing: Drawing) -> Picked:
    picker = Picker(block, bundle, pool, drawing, block.pin_context + block.pin_questions)
    sets = picker.question_sets(block, drawing)
    column = "context_stratum" if "context_stratum" in pool else "stratum"
    near = neighbours(bundle, pool.loc[sum(sets, [])], filled(block.pin_context))
    choose = near if block.context_by == "neighbours" else None
    context = picker.fill(block.pin_context, block.context, Counter(), column, choose)

    # An explanation that shows a question's very values would give its answer away. The question
    # makes way, for all variants alike, so that the context owes nothing to the explanations.
    leaked = explanation_keys(bundle, block.uncertainty, context)
    picker.free = picker.free[[key not in leaked for key in picker.free["key"]]]
    for questions in sets:
        for i, item in enumerate(questions):
            if picker.keys[item] in leaked and item not in block.pin_questions:
                questions[i] = picker.take(pool["label"][item], questions[:i] + questions[i + 1 :])
    return Picked(context, picker.fill([], block.practice, Counter()), sets)


def neighbours(bundle: Bundle, questions: pd.DataFrame, pinned: list[int]) -> Choose:
    """Picks the item that brings the questions of its own sort closest to some context item."""
    points, index = bundle.manifest.space.points(bundle.values), bundle.items.index
    gaps = np.column_stack(
        [np.abs(points - points[at]).sum(1) for at in index.get_indexer(questions.index)]
    )
    chosen: dict[str, list[int]] = {}

    def choose(options: pd.DataFrame) -> int:
        label, strata = options["label"].iloc[0], options["stratum"].unique()
        alike = ((questions["label"] == label) & questions["stratum"].isin(strata)).to_numpy()
        earlier = chosen.setdefault(label, list(pinned))
        covered = gaps[index.get_indexer(pd.Index(earlier))].min(0, initial=np.inf)
        costs = np.minimum(gaps[index.get_indexer(options.index)], covered)[:, alike].sum(1)
        earlier.append(int(options.index[costs.argmin()]))
        return earlier[-1]

    return choose
