"""The three ways in which columns can be tied. Each takes rows (n, columns) of its own columns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np

from explainers.data.features import Category, Number
from explainers.data.rules.quantities import DIGITS, quantity, stored


class Tie(Protocol):
    @property
    def columns(self) -> list[int]:
        """Their positions among the features."""

    @property
    def sentence(self) -> str:
        """What the model card says of it."""

    @property
    def choices(self) -> int:
        """How many `repairs` each row has."""

    def holds(self, rows: np.ndarray) -> np.ndarray:
        """(n,)"""

    def repairs(self, rows: np.ndarray) -> np.ndarray:
        """(n, choices, columns): rows for which it holds, or which have a NaN."""


class States(NamedTuple):
    """Ranges that part a column's values: (states,) each, in order, and with no overlap."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def each(cls, values: np.ndarray) -> Self:
        distinct = np.unique(values)
        return cls(distinct, distinct)

    def of(self, values: np.ndarray) -> np.ndarray:
        """The state (n,) of each value; -1 for one that lies in none."""
        state = np.searchsorted(self.low, values, side="right") - 1
        return np.where(values <= self.high[state], state, -1)


@dataclass(frozen=True)
class Combinations:
    """Only some states of the columns go together."""

    columns: list[int]
    sentence: str
    states: list[States]
    allowed: np.ndarray  # (combinations, columns) of states

    @property
    def choices(self) -> int:
        return len(self.allowed)

    @cached_property
    def allowed_keys(self) -> np.ndarray:
        return hashed(self.allowed)

    @cached_property
    def corners(self) -> np.ndarray:
        """(2, combinations, columns): the lowest values of each, and the highest."""
        ranges = zip(self.states, self.allowed.T, strict=True)
        return np.stack([np.array(states)[:, chosen] for states, chosen in ranges], axis=2)

    def holds(self, rows: np.ndarray) -> np.ndarray:
        found = [states.of(column) for states, column in zip(self.states, rows.T, strict=True)]
        return np.isin(hashed(np.column_stack(found)), self.allowed_keys)

    def repairs(self, rows: np.ndarray) -> np.ndarray:
        return rows[:, None].clip(*self.corners)


def hashed(rows: np.ndarray) -> np.ndarray:
    """A hash (n,) of rows of small whole numbers: they are the digits of a wrapping number."""
    return rows @ np.cumprod(np.full(rows.shape[1], 1_000_003))


@dataclass(frozen=True)
class Formula:
    """The first column follows from the others."""

    columns: list[int]
    sentence: str
    features: list[Number | Category]
    compute: Callable[[np.ndarray], np.ndarray]  # quantities (n, columns - 1) -> (n,)
    tolerance: float
    choices: int = 1

    def quantities(self, rows: np.ndarray) -> np.ndarray:
        return np.column_stack(list(map(quantity, self.features, rows.T)))

    def computed(self, quantities: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.compute(quantities[:, 1:])

    def holds(self, rows: np.ndarray) -> np.ndarray:
        quantities = self.quantities(rows)
        is_near = np.abs(self.computed(quantities) - quantities[:, 0]) <= self.tolerance
        return is_near | np.isnan(quantities).any(1)

    def repairs(self, rows: np.ndarray) -> np.ndarray:
        derived = stored(self.features[0], self.computed(self.quantities(rows)))
        return np.column_stack([derived, rows[:, 1:]])[:, None]


@dataclass(frozen=True)
class Order:
    """The first column is never above the second."""

    columns: list[int]
    features: list[Number | Category]
    gap: float = 0  # the least by which it is below, in days for dates
    choices: int = 2

    @property
    def sentence(self) -> str:
        lesser, greater = self.features
        is_date = isinstance(lesser, Number) and lesser.date
        if self.gap:
            side = "days before" if is_date else "below"
            return f"{lesser.name!r} is at least {self.gap:g} {side} {greater.name!r}."
        return f"{lesser.name!r} is never {'after' if is_date else 'above'} {greater.name!r}."

    def holds(self, rows: np.ndarray) -> np.ndarray:
        lesser, greater = map(quantity, self.features, rows.T)
        return ~((lesser + self.gap - greater).round(DIGITS) > 0)

    def repairs(self, rows: np.ndarray) -> np.ndarray:
        lesser, greater = map(quantity, self.features, rows.T)
        lowered = np.column_stack([stored(self.features[0], greater - self.gap), rows[:, 1]])
        raised = np.column_stack([rows[:, 0], stored(self.features[1], lesser + self.gap)])
        return np.stack([lowered, raised], axis=1)
