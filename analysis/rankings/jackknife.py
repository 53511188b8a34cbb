"""Intervals for statistics of agreement, by leaving out each rater and each prompt in turn.

    V = V_prompts + max(V_raters - V_meetings, 0)

Leaving out one of a unit's few raters overstates the noise of single judgements several times over.
Leaving out each meeting of a rater with a prompt measures just that, so it can be taken off.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analysis.inference.codes import summing_matrix
from analysis.inference.intervals import Spread
from analysis.rankings.estimates import Estimates, Sources
from analysis.rankings.sandwich import Clusters


@dataclass(frozen=True)
class Statistic:
    """A function of totals over units, where a unit's terms follow from sums over its raters."""

    features: np.ndarray  # (judgements, features)
    terms: Callable[[np.ndarray], np.ndarray]  # (features, units) -> (terms, units)
    values: Callable[[np.ndarray], np.ndarray]  # (terms, samples) -> (values, samples)


def jackknifed(statistic: Statistic, unit: np.ndarray, clusters: Clusters) -> Estimates:
    """`unit` has codes from 0 with no gaps. No rater may judge a unit twice."""
    sums = summing_matrix(unit) @ statistic.features
    with np.errstate(divide="ignore", invalid="ignore"):
        terms = statistic.terms(sums.T).T[unit]  # (judgements, terms): those of its unit
        without_it = statistic.terms((sums[unit] - statistic.features).T).T
        share_of_unit = terms / np.bincount(unit)[unit, None]
        totals = share_of_unit.sum(0)

        def spread(cluster: np.ndarray, loss: np.ndarray) -> Spread:
            members = summing_matrix(cluster)
            left = totals - members @ loss
            values = statistic.values(np.where(np.abs(left) < 1e-9, 0, left).T)
            sizes = members.sum(1)
            df = sizes.sum() ** 2 / (sizes**2).sum() - 1
            variance = (len(sizes) - 1) * values.var(1)
            return Spread(variance, np.full(len(variance), df))

        raters = spread(clusters.rater, terms - without_it)
        meetings = spread(clusters.meeting, terms - without_it)
        prompts = spread(clusters.prompt, share_of_unit)
        value = statistic.values(totals[:, None])[:, 0]
    both = np.minimum(meetings.variance, prompts.variance)
    of_raters = np.maximum(raters.variance - (meetings.variance - both), 0)
    general = Sources.crossed(Spread(of_raters, raters.df), prompts, both)
    return Estimates(value, general, Sources.of(prompts))
