"""A column as its distinct cells, so that each is read once however long the table is."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Distinct:
    cells: pd.Series  # named for the column, and indexed by the line on which each first stands
    counts: np.ndarray  # (distinct,)
    codes: np.ndarray  # (n,) which of the cells each row has

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        codes, cells = pd.factorize(column)
        is_first = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
        first = pd.Series(cells, column.index[is_first], name=column.name)
        return cls(first, np.bincount(codes), codes)

    @property
    def name(self) -> str:
        return str(self.cells.name)

    def rows_with(self, cells: pd.Series) -> int:
        """How many rows have one of these, which are some of its own."""
        return int(self.counts[self.cells.index.isin(cells.index)].sum())

    def emptied(self, marked: pd.Series) -> Self:
        return replace(self, cells=self.cells.mask(marked, ""))

    def value_counts(self) -> pd.Series:
        return pd.Series(self.counts, self.cells.index).groupby(self.cells).sum()
