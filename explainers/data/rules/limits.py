"""What a change may do to each column by itself."""

from dataclasses import dataclass, fields
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from explainers.common.errors import InputError
from explainers.data.features import Category, Number
from explainers.data.options import Column
from explainers.data.schema import Table, parse_column

# A missing number, wherever rows are compared. Unlike NaN, it equals itself.
UNKNOWN = -1e200


def comparable(values: np.ndarray) -> np.ndarray:
    return np.nan_to_num(values.astype(float), copy=False, nan=UNKNOWN)


def unknown_value(feature: Number | Category) -> float:
    """The value that stands for "not known". No level has it in a category without gaps."""
    if isinstance(feature, Category) and feature.missing:
        return feature.levels.index(feature.missing)
    return UNKNOWN


@dataclass(frozen=True)
class Limits:
    """Each is (features,)."""

    low: np.ndarray
    high: np.ndarray
    may_rise: np.ndarray
    may_fall: np.ndarray
    unknown: np.ndarray
    may_fill: np.ndarray
    may_erase: np.ndarray

    @classmethod
    def of(cls, space: Table, train: np.ndarray, given: dict[str, Column]) -> Self:
        columns = [given.get(name, Column()) for name in space.columns]
        low, high = np.transpose(list(map(bounds, space.features, train.T, columns)))
        is_free = np.array([not column.fixed for column in columns])
        return cls(
            low=low,
            high=high,
            may_rise=is_free & [column.direction != "down" for column in columns],
            may_fall=is_free & [column.direction != "up" for column in columns],
            unknown=np.array([unknown_value(feature) for feature in space.features], float),
            may_fill=is_free & [column.may_fill for column in columns],
            may_erase=is_free & [column.may_erase for column in columns],
        )

    def __getitem__(self, columns: list[int]) -> "Limits":
        return Limits(*(getattr(self, field.name)[columns] for field in fields(self)))

    def barred(self, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cells (n, features) that may not fall, and those that may not rise."""
        is_unknown = items == self.unknown
        may_fall = np.where(is_unknown, self.may_fill, self.may_fall)
        may_rise = np.where(is_unknown, self.may_fill, self.may_rise)
        return ~may_fall, ~may_rise

    def allow(self, values: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Whether (..., features) each cell of the items may become that of the values."""
        no_fall, no_rise = self.barred(items)
        may_move = ~np.where(values > items, no_rise, no_fall)
        is_in_range = (values >= self.low) & (values <= self.high)
        allowed = np.where(values == self.unknown, self.may_erase, may_move & is_in_range)
        return allowed | (values == items)


def bounds(feature: Number | Category, column: np.ndarray, given: Column) -> tuple[float, float]:
    """The range of a feature's training values (n,), within what is `given`."""
    if isinstance(feature, Category):
        if given.min is not None or given.max is not None:
            raise InputError(f"Column {feature.name!r} is a category: it has no bounds.")
        if given.direction and not feature.numbers:
            raise InputError(f"Column {feature.name!r} has levels with no order: it can't rise.")
        return 0, len(feature.levels) - 1
    known = column[~np.isnan(column)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0, 0)
    if given.min is not None:
        low = max(low, bound_of(feature, given.min))
    if given.max is not None:
        high = min(high, bound_of(feature, given.max))
    if low > high:
        raise InputError(f"No training value of {feature.name!r} is within its bounds.")
    return low, high


def bound_of(feature: Number, bound: float | date) -> float:
    if isinstance(bound, date) != bool(feature.date):
        wanted = "dates, such as 2024-12-31" if feature.date else "numbers"
        raise InputError(f"The bounds of {feature.name!r} must be {wanted}.")
    return float(parse_column(feature, pd.Series([str(bound)]))[0])
