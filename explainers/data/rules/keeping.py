"""Makes changed rows possible, by moving tied columns together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explainers.data.features import Number
from explainers.data.rules.limits import Limits
from explainers.data.rules.ties import Tie
from explainers.data.schema import Table

ROUNDS = 3  # a repair may break another tie
LEADING = 1000  # how much dearer it is to move a cell that was changed on purpose
FARTHEST = 10  # deviations; any move to or from "not known" counts as this far
REPAIR_CELLS = 1_000_000  # weighed at a time


@dataclass(frozen=True)
class Rules:
    """Its methods take changed rows and their items, both (n, features) and `comparable`."""

    space: Table
    limits: Limits
    ties: list[Tie]
    stated_count: int  # of the ties, which come first
    per_deviation: np.ndarray  # (features,) one over a number's; zero for a category

    @property
    def sentences(self) -> list[str]:
        stated = [f"As stated: {tie.sentence}" for tie in self.ties[: self.stated_count]]
        return stated + [tie.sentence for tie in self.ties[self.stated_count :]]

    @property
    def are_needed(self) -> bool:
        """Without ties or gaps, each cell's own limits are all there is to it."""
        return bool(self.ties) or any(feature.has_gaps for feature in self.space.features)

    @cached_property
    def ticks(self) -> np.ndarray:
        """(features,) how many values can be shown within one unit."""
        features = self.space.features
        return 10.0 ** np.array(
            [each.decimals if isinstance(each, Number) else 0 for each in features]
        )

    def kept(
        self, values: np.ndarray, items: np.ndarray, leading: np.ndarray | None = None
    ) -> np.ndarray:
        """The nearest rows that keep to the rules; at worst, the items themselves.

        Other cells follow the `leading` ones, which by default are all that changed. A tie that an
        item breaks itself is its own affair, as long as those columns stay as they are.
        """
        values = np.where(self.limits.allow(values, items), values, items)
        if not self.ties:
            return values
        leading = values != items if leading is None else leading.copy()
        # Ties are between values as changes show them. An item may have more decimals.
        rounded = (items * self.ticks).round() / self.ticks
        values = np.where(values == items, rounded, values)
        self.repair(values, rounded, leading)
        self.withdraw(values, rounded)
        return np.where(values == rounded, items, values)

    def repair(self, values: np.ndarray, items: np.ndarray, leading: np.ndarray) -> None:
        """In place. A cell that was moved for one tie leads in the next."""
        rows = np.arange(len(values))
        for _ in range(ROUNDS):
            before = values[rows]
            for tie in self.ties:
                broken = breaking(tie, values, items, rows)
                size = max(1, REPAIR_CELLS // (tie.choices * len(tie.columns)))
                for start in range(0, len(broken), size):
                    cells = broken[start : start + size, None], tie.columns
                    repaired = self.cheapest(tie, values[cells], items[cells], leading[cells])
                    leading[cells] |= repaired != values[cells]
                    values[cells] = repaired
            rows = rows[(values[rows] != before).any(1)]
            if not len(rows):
                return

    def cheapest(
        self, tie: Tie, rows: np.ndarray, items: np.ndarray, leading: np.ndarray
    ) -> np.ndarray:
        """All are (n, columns). Leading cells stay if they can, and others near the item's."""
        repairs = tie.repairs(rows)
        wanted = np.where(leading, rows, items)
        moves = np.abs(repairs - wanted[:, None])
        deviations = np.minimum(moves * self.per_deviation[tie.columns], FARTHEST)
        costs = deviations + (moves > 0)  # any move gives the reader one more thing to take in
        weights = np.where(leading, LEADING, 1)
        totals = (costs * weights[:, None]).sum(2)
        is_allowed = self.limits[tie.columns].allow(repairs, items[:, None]).all(2)
        totals = np.where(is_allowed, totals, np.inf)
        best = repairs[np.arange(len(rows)), totals.argmin(1)]
        return np.where(np.isfinite(totals.min(1, keepdims=True)), best, items)

    def withdraw(self, values: np.ndarray, items: np.ndarray) -> None:
        """In place, takes back each change that still breaks a tie."""
        rows = np.arange(len(values))
        while len(rows):
            before = values[rows]
            for tie in self.ties:
                cells = breaking(tie, values, items, rows)[:, None], tie.columns
                values[cells] = items[cells]
            rows = rows[(values[rows] != before).any(1)]


def breaking(tie: Tie, values: np.ndarray, items: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Those of the `rows` (n,) whose change breaks the tie."""
    cells = rows[:, None], tie.columns
    tied = values[cells]
    is_changed = (tied != items[cells]).any(1)
    return rows[is_changed][~tie.holds(tied[is_changed])]
