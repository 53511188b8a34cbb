"""The variance of a weighted mean of answers when people and items are both samples.

    V = V_people + V_items - V_both

V_people is how the mean would vary with other people on these items, and V_items how it would
vary with other items. Each also holds the noise of single answers, V_both, so that is taken off
once. With complete data this is the quasi-F test; the same sums serve when answers are missing.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analysis.inference.factors import summing_matrix

NEGLIGIBLE_VARIANCE = 1e-20  # of an outcome of about 1; anything less is rounding error


@dataclass(frozen=True)
class Estimate:
    """Each field has one entry for each column of the outcomes."""

    value: np.ndarray
    variance: np.ndarray  # for people and questions of this kind
    df: np.ndarray
    fixed_variance: np.ndarray  # for people of this kind, on these very questions
    fixed_df: np.ndarray


class WeightedMean:
    """sum(weight * y) for one layout of answers, ready for any number of outcomes y."""

    def __init__(
        self, weight: np.ndarray, person: np.ndarray, item: np.ndarray, group: np.ndarray
    ) -> None:
        """All are (answers,). Positive weights sum to 1, and are equal within a group's item."""
        people = summing_matrix(person)
        items = summing_matrix(item)
        groups = summing_matrix(group)
        cells = summing_matrix(group * (item.max() + 1) + item)  # a cell is one item in one group
        cell_size = cells.T @ cells.sum(1)  # (answers,)

        # A residual is taken from its cell's mean. An answer that is alone in its cell takes its
        # group's mean instead, which errs towards a larger variance.
        pools = sparse.vstack([cells, groups]).tocsr()
        self.pool_means = (pools / pools.sum(1)[:, None]).tocsr()  # (pools, answers)
        chosen_pools = sparse.vstack([cells * (cell_size > 1), groups * (cell_size == 1)])
        self.pool_of_answer = chosen_pools.T.tocsr()  # (answers, pools)
        self.pool_of_answer.eliminate_zeros()

        self.item_share = items @ weight.clip(min=0)  # (items,)
        self.item_weights = (items * weight).tocsr()  # (items, answers)

        # These three are (people, answers). Bessel's correction makes up for the cell's mean.
        bessel = np.sqrt(cell_size / np.maximum(cell_size - 1, 1))
        self.person_weights = (people * (weight * bessel)).tocsr()
        self.person_weights_by_share = (self.person_weights * (items.T @ self.item_share)).tocsr()
        self.person_weights_squared = self.person_weights.power(2)

        self.members = ((groups @ people.T) > 0).astype(float)  # (groups, people)
        person_df = people @ (1 - 1 / cell_size) / people.sum(1)
        self.group_df = np.maximum(self.members @ person_df, 1)[:, None]  # (groups, 1)

    def estimate(self, y: np.ndarray) -> Estimate:
        """For outcomes y (answers, studies)."""
        item_count = len(self.item_share)
        item_df = max(item_count - 1, 1)
        bessel = item_count / item_df
        item_sums = self.item_weights @ y
        value = item_sums.sum(0)
        v_items = bessel * ((item_sums - self.item_share[:, None] * value) ** 2).sum(0)

        # V_people and V_both are (groups, studies), as each group has its own degrees of freedom.
        residual = y - self.pool_of_answer @ (self.pool_means @ y)
        person_sums = self.person_weights @ residual
        v_people = self.members @ person_sums**2

        # For each person, sum((weighted residual - item's share * person's sum)^2), multiplied out.
        squares = self.person_weights_squared @ residual**2
        products = 2 * person_sums * (self.person_weights_by_share @ residual)
        squared_sums = person_sums**2 * (self.item_share**2).sum()
        v_both = bessel * (self.members @ (squares - products + squared_sums))

        fixed_variance = v_people.sum(0)
        noise = v_both.sum(0)
        # The noise of single answers is there for certain, however the two other parts fall out.
        variance = np.maximum(fixed_variance + v_items - noise, noise)

        people_terms = (v_people**2 / self.group_df).sum(0)
        item_terms = (v_items**2 + (v_both**2 / self.group_df).sum(0)) / item_df
        return Estimate(
            value=value,
            variance=variance,
            df=satterthwaite_df(variance, people_terms + item_terms),
            fixed_variance=fixed_variance,
            fixed_df=satterthwaite_df(fixed_variance, people_terms),
        )


def satterthwaite_df(variance: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """`terms` is the sum of V^2 / df over the parts V of the variance."""
    return np.maximum(variance**2 / np.maximum(terms, 1e-300), 1)


def mean(person: np.ndarray, item: np.ndarray) -> WeightedMean:
    """The plain mean of one group's answers."""
    weight = np.full(len(item), 1 / len(item))
    return WeightedMean(weight, person, item, group=np.zeros_like(item))


def contrast(
    treated: np.ndarray, person: np.ndarray, item: np.ndarray, cohort: np.ndarray | None = None
) -> WeightedMean:
    """The mean of the answers marked `treated`, less the others', item by item within cohorts.

    Every item of a cohort must have answers on both sides. Items weigh equally, and a cohort
    weighs by its precision, n_a n_b / (n_a + n_b).
    """
    if cohort is None:
        cohort = np.zeros_like(item)
    weight = np.zeros(len(treated))
    for code in np.unique(cohort):
        in_a = (cohort == code) & ~treated
        in_b = (cohort == code) & treated
        n_a = len(np.unique(person[in_a]))
        n_b = len(np.unique(person[in_b]))
        precision = 1 / (1 / n_a + 1 / n_b)
        weight[in_a] = divide_between_items(-precision, item[in_a])
        weight[in_b] = divide_between_items(precision, item[in_b])
    group = np.where(treated, 2 * cohort + 1, 2 * cohort)
    return WeightedMean(weight / weight[treated].sum(), person, item, group)


def divide_between_items(total: float, item: np.ndarray) -> np.ndarray:
    """Weights (answers,) that give each item an equal part of the total."""
    answers_per_item = np.bincount(item)
    item_count = np.count_nonzero(answers_per_item)
    return total / (item_count * answers_per_item[item])
