"""The training rows, as ties are looked for in them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explainers.data.features import Category, Number
from explainers.data.rules.limits import comparable, unknown_value
from explainers.data.schema import Table


@dataclass(frozen=True)
class TrainingRows:
    space: Table
    values: np.ndarray  # (n, features)
    rows: np.ndarray  # (m,) those that count

    @classmethod
    def of(cls, space: Table, values: np.ndarray) -> "TrainingRows":
        """Rows that are equal in their numbers too are copies, and no further evidence."""
        rows = np.arange(len(values))
        if any(isinstance(feature, Number) for feature in space.features):
            hashes = pd.util.hash_pandas_object(pd.DataFrame(values, copy=False), index=False)
            rows = rows[~hashes.duplicated()]
        return cls(space, values, rows)

    def __len__(self) -> int:
        return len(self.rows)

    def sample(self, most: int) -> "TrainingRows":
        if len(self) <= most:
            return self
        rows = np.sort(np.random.default_rng(0).choice(self.rows, most, replace=False))
        return replace(self, values=np.asfortranarray(self.values[rows]), rows=np.arange(most))

    def column(self, position: int) -> np.ndarray:
        """(m,) `comparable`, and rounded as a changed value would be."""
        values = comparable(self.values[:, position][self.rows])
        feature = self.space.features[position]
        if isinstance(feature, Category):
            return values
        return np.where(values == unknown_value(feature), values, values.round(feature.decimals))

    def columns(self, positions: list[int]) -> np.ndarray:
        return np.column_stack([self.column(position) for position in positions])

    def known(self, positions: list[int]) -> np.ndarray:
        """The rows of these columns that have no gap."""
        rows = self.columns(positions)
        unknown = [unknown_value(feature) for feature in self.features(positions)]
        return rows[(rows != unknown).all(1)]

    def features(self, positions: list[int]) -> list[Number | Category]:
        return [self.space.features[position] for position in positions]

    def names(self, positions: list[int]) -> list[str]:
        return [feature.name for feature in self.features(positions)]
