"""Kinds of item of which a design draws a fixed number, such as an AI's errors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.inference.codes import codes, distinct_per
from analysis.plan import FEWEST_IN_A_STRATUM, STRATUM


def strata_of(item: np.ndarray, stratum: np.ndarray) -> list[np.ndarray]:
    """From codes (answers,), a mask (items,) for each. Where they can't be used, there is one."""
    _, first_rows = np.unique(item, return_index=True)
    names, sizes = np.unique(stratum[first_rows], return_counts=True)
    is_too_small = sizes.min() < FEWEST_IN_A_STRATUM
    if len(names) == 1 or is_too_small or distinct_per(item, stratum).max() > 1:
        return [np.ones(len(first_rows), bool)]
    return [stratum[first_rows] == name for name in names]


def uses_strata(table: pd.DataFrame) -> bool:
    """For rows with an `item` and its stratum."""
    has_several = table[STRATUM].nunique() > 1
    return has_several and len(strata_of(codes(table["item"]), codes(table[STRATUM]))) > 1


@dataclass(frozen=True)
class Stratum:
    """Its sums of squares are about its own mean. A meeting is one person with one item."""

    items: np.ndarray  # positions among all items
    share: np.ndarray  # each one's, of the weight of all items
    df: float
    is_whole: bool  # whether it has all the items
    meetings_of: sparse.csr_array  # (people, meetings): 1 for those on its items
    meetings_by_share: sparse.csr_array  # the same, with the item's share for 1

    @property
    def bessel(self) -> float:
        """A part may be small and skewed, so it is corrected twice, as the jackknife does."""
        return (len(self.items) / self.df) ** (1 if self.is_whole else 2)

    def spread_of_items(self, item_sums: np.ndarray, value: np.ndarray) -> np.ndarray:
        """(studies,): of each item's sum, less its share of the whole value."""
        excess = item_sums[self.items] - self.share[:, None] * value
        return np.asarray(self.bessel * ((excess - excess.mean(0)) ** 2).sum(0))

    def spread_of_people(
        self, meeting_sums: np.ndarray, person_part: np.ndarray, person_sums: np.ndarray
    ) -> np.ndarray:
        """(people, studies): the same for each person's own residuals, multiplied out.

        `person_part` is their sum on these items, and `person_sums` on all.
        """
        squares = self.meetings_of @ meeting_sums**2
        products = 2 * person_sums * (self.meetings_by_share @ meeting_sums)
        squared_sums = person_sums**2 * (self.share**2).sum()
        centre = (person_part - self.share.sum() * person_sums) ** 2 / len(self.items)
        return np.asarray(self.bessel * (squares - products + squared_sums - centre))
