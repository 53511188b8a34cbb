"""A column once it is read, and what the rest of its file says about how to read it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explainers.data.features import Category, Number
from explainers.data.schema import parse_column


@dataclass(frozen=True)
class Habits:
    """How a file writes things, where one column may not show it."""

    decimal: str | None
    day_first: bool | None = None
    says_na: bool = False  # for a missing value, as R does


@dataclass(frozen=True)
class Inferred:
    feature: Number | Category
    shown: pd.Series  # each distinct cell as people will read it; missing where a number is
    codes: np.ndarray  # (n,) which of those each row has
    example: str = ""  # by which a reader can check how it was read
    notes: tuple[str, ...] = ()

    def text(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(n,) with None for a missing number."""
        return self.shown.take(self.codes[rows]).to_numpy(object, na_value=None)

    def values(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(n,) with NaN for a missing number."""
        known = self.shown.dropna()
        values = np.full(len(self.shown), np.nan)
        values[self.shown.notna()] = parse_column(self.feature, known)
        return values[self.codes[rows]]

    @property
    def is_known(self) -> np.ndarray:
        """(n,)"""
        is_gap = self.shown.isna()
        if isinstance(self.feature, Category):
            is_gap |= self.shown == self.feature.missing
        return ~is_gap.to_numpy()[self.codes]

    @property
    def varies(self) -> bool:
        cells = self.shown.fillna("")
        return bool((cells != cells.iloc[0]).any())

    def without_gaps(self) -> "Inferred":
        """For a target, of which "not known" is no value."""
        feature = self.feature
        if isinstance(feature, Number):
            return replace(self, feature=feature.model_copy(update={"may_be_missing": False}))
        levels = [level for level in feature.levels if level != feature.missing]
        known = feature.model_copy(update={"levels": levels, "missing": None})
        return replace(self, feature=known, shown=self.shown.mask(self.shown == feature.missing))

    @property
    def summary(self) -> str:
        gaps = int((~self.is_known).sum())
        rows = "row" if gaps == 1 else "rows"
        unknown = f"; not known in {gaps:,} {rows}" if gaps else ""
        return self.feature.summary + self.example + unknown
