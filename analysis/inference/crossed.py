"""The variance of a weighted mean of answers when people and items are both samples.

    V = V_people + V_items - V_both

V_people is how the mean would vary with other people on these items, and V_items how it would
vary with other items. Each also holds the noise of single answers, V_both, so that is taken off
once. With complete data this is the quasi-F test; the same sums serve when answers are missing.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Estimate:
    """Each field has one entry for each column of the outcomes."""

    value: np.ndarray
    variance: np.ndarray  # for people and questions of this kind
    df: np.ndarray
    fixed_variance: np.ndarray  # for people of this kind, on these very questions
    fixed_df: np.ndarray


def summing(codes: np.ndarray) -> sparse.csr_array:
    """The matrix (distinct codes, answers) that adds up the answers with each code."""
    codes = np.unique_inverse(codes).inverse_indices
    return sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))


class WeightedMean:
    """sum(weight * y) for one layout of answers, ready for any number of outcomes y."""

    def __init__(
        self, weight: np.ndarray, person: np.ndarray, item: np.ndarray, group: np.ndarray
    ) -> None:
        """All are (answers,). Positive weights sum to 1, and are equal within a group's item."""
        people, items, groups = summing(person), summing(item), summing(group)
        cells = summing(group * (item.max() + 1) + item)
        peers = cells.T @ cells.sum(1)  # answers to the same item in the same group
        # An answer is measured against its peers; with none, its group's mean is the safe side.
        pools = sparse.vstack([cells, groups]).tocsr()
        self.means = (pools / pools.sum(1)[:, None]).tocsr()
        self.centres = sparse.vstack([cells * (peers > 1), groups * (peers == 1)]).T.tocsr()
        self.centres.eliminate_zeros()

        self.share = items @ weight.clip(min=0)
        self.by_item = (items * weight).tocsr()
        self.own = (people * (weight * np.sqrt(peers / np.maximum(peers - 1, 1)))).tocsr()
        self.shared, self.squared = (self.own * (items.T @ self.share)).tocsr(), self.own.power(2)
        self.members = ((groups @ people.T) > 0).astype(float)  # (groups, people)
        self.people_df = np.maximum(self.members @ (people @ (1 - 1 / peers) / people.sum(1)), 1)[
            :, None
        ]

    def estimate(self, y: np.ndarray) -> Estimate:
        """For outcomes y (answers, studies)."""
        by_item, item_df = self.by_item @ y, max(len(self.share) - 1, 1)
        value, scale = by_item.sum(0), len(self.share) / item_df
        v_items = scale * ((by_item - self.share[:, None] * value) ** 2).sum(0)

        residual = y - self.centres @ (self.means @ y)
        own = self.own @ residual
        noise = self.squared @ residual**2 - 2 * own * (self.shared @ residual)
        v_both = scale * (self.members @ (noise + own**2 * (self.share**2).sum()))
        v_people = self.members @ own**2

        fixed, fixed_spread = v_people.sum(0), (v_people**2 / self.people_df).sum(0)
        spread = fixed_spread + (v_items**2 + (v_both**2 / self.people_df).sum(0)) / item_df
        # The noise of single answers is there for certain, however the two other parts fall out.
        variance = np.maximum(fixed + v_items - v_both.sum(0), v_both.sum(0))
        return Estimate(
            value, variance, freedom(variance, spread), fixed, freedom(fixed, fixed_spread)
        )


def freedom(variance: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Satterthwaite's degrees of freedom."""
    return np.maximum(variance**2 / np.maximum(spread, 1e-300), 1)


def contrast(
    second: np.ndarray, person: np.ndarray, item: np.ndarray, cohort: np.ndarray
) -> WeightedMean:
    """The mean of the answers marked `second`, less the others', item by item within cohorts.

    Every item of a cohort must have answers on both sides. Items weigh equally, and a cohort
    weighs by its precision, n_a n_b / (n_a + n_b).
    """
    weight = np.zeros(len(second))
    for code in np.unique(cohort):
        sides = [(cohort == code) & ~second, (cohort == code) & second]
        precision = 1 / sum(1 / len(np.unique(person[side])) for side in sides)
        for sign, side in zip([-1, 1], sides, strict=True):
            peers = np.bincount(item[side])
            weight[side] = sign * precision / (np.count_nonzero(peers) * peers[item[side]])
    return WeightedMean(weight / weight[second].sum(), person, item, 2 * cohort + second)
