"""Parts a number's values into states, so that it can be set against a category or its like."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import ndimage

from explainers.data.rules.limits import UNKNOWN
from explainers.data.rules.ties import States

FEW_VALUES = 12  # a number with no more is like a category
PEAK = 4  # times as common as the values around it: a pile, such as 0 or 40 hours a week
SMALLEST_PILE = 10  # rows
AT_AN_END = 0.05  # the share of the rows from which the lowest or highest value is a pile too
MOST_PILES = 60
NEAR = 2  # values on either side


@dataclass(frozen=True)
class Tally:
    """Of a number's values (n,)."""

    distinct: np.ndarray  # in order
    codes: np.ndarray  # (n,)
    counts: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        return cls(*np.unique(values, return_inverse=True, return_counts=True))

    @cached_property
    def is_pile(self) -> np.ndarray:
        """(distinct,). Not known is one too."""
        is_pile = self.distinct == UNKNOWN
        is_pile[~is_pile] = are_piles(self.counts[~is_pile])
        return is_pile

    def states(self, apart: np.ndarray) -> States:
        """Each pile, each of the values to set `apart`, and each range between those."""
        is_alone = self.is_pile | np.isin(self.distinct, apart)
        starts = np.flatnonzero(is_alone | np.append(True, is_alone[:-1]))
        ends = np.append(starts[1:], len(self.distinct)) - 1
        return States(self.distinct[starts], self.distinct[ends])

    def telling_rows(self, partner: np.ndarray) -> np.ndarray:
        """Marks (n,) each value that always meets one of the partner's, as those near it don't."""
        low, high = ranges_by_code(partner, self.codes)
        is_telling = (low == high) & (self.counts >= SMALLEST_PILE)
        candidates = np.flatnonzero(is_telling)
        is_telling[candidates[MOST_PILES:]] = False
        for code in candidates[:MOST_PILES]:
            is_near = (np.abs(self.codes - code) <= NEAR) & (self.codes != code)
            is_telling[code] = 2 * (partner[is_near] == low[code]).sum() < is_near.sum()
        return is_telling[self.codes]


def are_piles(counts: np.ndarray) -> np.ndarray:
    """From how often each of a number's values occurs, in their order."""
    if len(counts) <= FEW_VALUES:
        return np.ones(len(counts), bool)
    usual = ndimage.median_filter(counts, FEW_VALUES, mode="mirror")
    is_pile = counts >= np.maximum(PEAK * usual, SMALLEST_PILE)
    ends = [0, -1]
    is_pile[ends] |= counts[ends] >= AT_AN_END * counts.sum()
    return is_pile & (counts >= np.sort(counts)[-MOST_PILES:].min())


def cut_states(values: np.ndarray, levels: np.ndarray) -> States | None:
    """The ranges of a number that no level reaches across, if there are several."""
    is_known = values != UNKNOWN
    low, high = ranges_by_code(values[is_known], levels[is_known].astype(int))
    occurring = low.argsort()[: np.isfinite(low).sum()]
    low = low[occurring]
    high = np.maximum.accumulate(high[occurring])
    starts = np.flatnonzero(np.append(True, low[1:] > high[:-1]))
    if len(starts) < 2:
        return None
    gap = [] if is_known.all() else [UNKNOWN]
    ends = np.append(starts[1:], len(low)) - 1
    return States(np.append(gap, low[starts]), np.append(gap, high[ends]))


def ranges_by_code(values: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest value with each code. They are infinite where it doesn't occur."""
    low = np.full(codes.max(initial=0) + 1, np.inf)
    high = -low
    np.minimum.at(low, codes, values)
    np.maximum.at(high, codes, values)
    return low, high
