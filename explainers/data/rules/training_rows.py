"""The training rows, as ties are looked for in them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

from explainers.data.features import Category, Number
from explainers.data.matrices import Matrix
from explainers.data.rules.limits import UNKNOWN, comparable, unknown_value
from explainers.data.rules.parting import Tally
from explainers.data.schema import Table

MEASURED = 40  # distinct values, beyond which equal rows are no coincidence
AT_HAND = 4  # columns of all the rows that are kept ready


@dataclass(frozen=True)
class TrainingRows:
    space: Table
    count: int
    column: Callable[[int], np.ndarray]  # (count,) `comparable`, and rounded as a change would be
    tally: Callable[[int], Tally]

    @classmethod
    def cached(
        cls, space: Table, count: int, column: Callable[[int], np.ndarray], most: int
    ) -> Self:
        """It keeps so many columns ready."""
        ready = lru_cache(most)(column)
        return cls(space, count, ready, lru_cache(most)(lambda at: Tally.of(ready(at))))

    @classmethod
    def of(cls, space: Table, values: Matrix) -> Self:
        rows = without_copies(space, values)

        def column(position: int) -> np.ndarray:
            return rounded(space.features[position], comparable(values.T[position][rows]))

        return cls.cached(space, len(rows), column, AT_HAND)

    def __len__(self) -> int:
        return self.count

    def sample(self, most: int) -> "TrainingRows":
        """With all of its columns ready."""
        rows = np.random.default_rng(0).permutation(self.count)[:most]
        columns = [self.column(position)[rows] for position in range(len(self.space.features))]
        return self.cached(self.space, len(rows), columns.__getitem__, len(columns))

    def columns(self, positions: list[int]) -> np.ndarray:
        return np.array([self.column(position) for position in positions]).T

    def known(self, positions: list[int]) -> np.ndarray:
        """The rows of these columns that have no gap."""
        is_known = np.ones(self.count, bool)
        for position, feature in zip(positions, self.features(positions), strict=True):
            if feature.has_gaps:
                is_known &= self.column(position) != unknown_value(feature)
        return self.columns(positions).T.compress(is_known, axis=1).T

    def features(self, positions: list[int]) -> list[Number | Category]:
        return [self.space.features[position] for position in positions]

    def names(self, positions: list[int]) -> list[str]:
        return [feature.name for feature in self.features(positions)]


def without_copies(space: Table, values: Matrix) -> np.ndarray:
    """The rows that count. Where most recur, measurements and all, they were copied."""
    frame = pd.DataFrame(dict(enumerate(values.T)), copy=False)
    hashes = pd.util.hash_pandas_object(frame, index=False)
    numbers = (frame[i] for i, each in enumerate(space.features) if isinstance(each, Number))
    if hashes.value_counts().median() > 1 and any(each.nunique() > MEASURED for each in numbers):
        return np.flatnonzero(~hashes.duplicated())
    return np.arange(len(values))


def rounded(feature: Number | Category, values: np.ndarray) -> np.ndarray:
    if isinstance(feature, Category):
        return values
    return np.where(values == UNKNOWN, values, values.round(feature.decimals))
