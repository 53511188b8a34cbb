"""The variance of a weighted sum of answers when people and items are both samples.

    V = V_people + V_items - V_both

V_people is how the sum would vary with other people on these items, and V_items how it would
vary with other items. Each also holds the noise of single answers, V_both, so that is taken off
once. With complete data this is the quasi-F test; the same sums serve when answers are missing.
All of a person's answers are added up before they are squared, so a difference within people is
paired. Where a fixed number of items is drawn from each stratum, other items would differ only
within those, so V_items and V_both are sums over the strata.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analysis.inference.codes import combined, summing_matrix
from analysis.inference.intervals import Spread
from analysis.inference.strata import Stratum, strata_of

NEGLIGIBLE_VARIANCE = 1e-20  # of an outcome of about 1; anything less is rounding error


@dataclass(frozen=True)
class Estimate:
    """Each array has one entry for each column of the outcomes."""

    value: np.ndarray
    general: Spread  # for people and questions of this kind
    fixed: Spread  # for people of this kind, on these very questions

    def p(self) -> np.ndarray:
        """The broader claim is never the easier one to make."""
        return np.maximum(self.general.p(self.value), self.fixed.p(self.value))

    def equivalence_p(self, margin: float) -> np.ndarray:
        spreads = [self.general, self.fixed]
        return np.max([spread.equivalence_p(self.value, margin) for spread in spreads], axis=0)

    def widened(self, factor: np.ndarray | float, added: np.ndarray | float = 0) -> "Estimate":
        general, fixed = (
            Spread(factor * spread.variance + added, spread.df)
            for spread in [self.general, self.fixed]
        )
        return Estimate(self.value, general, fixed)

    def half_width(self, alpha: float) -> np.ndarray:
        return np.maximum(self.general.half_width(alpha), self.fixed.half_width(alpha))

    def anytime_half_width(self, people: int, tests: int) -> np.ndarray:
        spreads = [self.general, self.fixed]
        return np.max([spread.anytime_half_width(people, tests) for spread in spreads], axis=0)


@dataclass(frozen=True)
class Codes:
    """Each is (answers,). A person has one arm, and may have several groups."""

    person: np.ndarray
    item: np.ndarray
    group: np.ndarray
    arm: np.ndarray
    stratum: np.ndarray


class WeightedSum:
    """sum(weight * y) for one layout of answers, ready for any number of outcomes y."""

    def __init__(self, weight: np.ndarray, codes: Codes, item_means: int = 1) -> None:
        """Weights are equal within a group's item. `item_means` is the items' lost freedom."""
        people = summing_matrix(codes.person)
        items = summing_matrix(codes.item)
        groups = summing_matrix(codes.group)
        cells = summing_matrix(combined(codes.group, codes.item))  # one item in one group
        cell_size = cells.T @ cells.sum(1)  # (answers,)

        # A residual is taken from its cell's mean. An answer that is alone in its cell takes its
        # group's mean instead, which errs towards a larger variance.
        pools = sparse.vstack([cells, groups]).tocsr()
        self.pool_means = (pools / pools.sum(1)[:, None]).tocsr()  # (pools, answers)
        chosen_pools = sparse.vstack([cells * (cell_size > 1), groups * (cell_size == 1)])
        self.pool_of_answer = chosen_pools.T.tocsr()  # (answers, pools)
        self.pool_of_answer.eliminate_zeros()

        self.item_share = items @ np.abs(weight) / np.abs(weight).sum()  # (items,)
        self.item_weights = (items * weight).tocsr()  # (items, answers)
        self.item_df = len(self.item_share) - item_means

        # A meeting is one person with one item. Bessel's correction makes up for the cell's mean.
        meetings = summing_matrix(combined(codes.person, codes.item))
        bessel = np.sqrt(cell_size / np.maximum(cell_size - 1, 1))
        self.meeting_weights = (meetings * (weight * bessel)).tocsr()  # (meetings, answers)
        meetings_of = ((people @ meetings.T) > 0).astype(float).tocsr()  # (people, meetings)
        meetings_on = ((items @ meetings.T) > 0).astype(float).tocsr()  # (items, meetings)
        self.strata = []
        for is_member in strata_of(codes.item, codes.stratum):
            share = self.item_share * is_member
            lost_df = 1 + (item_means - 1) * is_member.mean()
            stratum = Stratum(
                items=np.flatnonzero(is_member),
                share=share[is_member],
                df=max(is_member.sum() - lost_df, 1),
                is_whole=bool(is_member.all()),
                meetings_of=(meetings_of * (is_member @ meetings_on)).tocsr(),
                meetings_by_share=(meetings_of * (share @ meetings_on)).tocsr(),
            )
            self.strata.append(stratum)

        self.members = ((summing_matrix(codes.arm) @ people.T) > 0).astype(float)  # (arms, people)
        person_df = people @ (1 - 1 / cell_size) / people.sum(1)
        self.arm_df = np.maximum(self.members @ person_df, 1)[:, None]  # (arms, 1)

    def estimate(self, y: np.ndarray) -> Estimate:
        """For outcomes y (answers, studies)."""
        item_sums = self.item_weights @ y
        value = item_sums.sum(0)
        residual = y - self.pool_of_answer @ (self.pool_means @ y)
        meeting_sums = self.meeting_weights @ residual
        person_parts = [stratum.meetings_of @ meeting_sums for stratum in self.strata]
        person_sums = np.sum(person_parts, axis=0)

        # V_people and V_both are (arms, studies), as each arm has its own degrees of freedom.
        v_people = self.members @ person_sums**2
        v_items = noise = item_terms = np.zeros_like(value)
        for stratum, person_part in zip(self.strata, person_parts, strict=True):
            spread = stratum.spread_of_items(item_sums, value)
            v_both = self.members @ stratum.spread_of_people(meeting_sums, person_part, person_sums)
            v_items = v_items + spread
            noise = noise + v_both.sum(0)
            item_terms = item_terms + (spread**2 + (v_both**2 / self.arm_df).sum(0)) / stratum.df

        fixed_variance = v_people.sum(0)
        # Other items can only add to the variance, and the noise is there for certain.
        variance = np.max([fixed_variance + v_items - noise, fixed_variance, noise], axis=0)

        people_terms = (v_people**2 / self.arm_df).sum(0)
        return Estimate(
            value=value,
            general=Spread(variance, satterthwaite_df(variance, people_terms + item_terms)),
            fixed=Spread(fixed_variance, satterthwaite_df(fixed_variance, people_terms)),
        )


def satterthwaite_df(variance: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """`terms` is the sum of V^2 / df over the parts V of the variance."""
    return np.maximum(variance**2 / np.maximum(terms, 1e-300), 1)


def mean(person: np.ndarray, item: np.ndarray, stratum: np.ndarray) -> WeightedSum:
    """The plain mean of one group's answers."""
    weight = np.full(len(item), 1 / len(item))
    one_group = np.zeros_like(item)
    return WeightedSum(weight, Codes(person, item, one_group, one_group, stratum))
