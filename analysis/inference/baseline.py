"""Analysis of covariance: takes out of an outcome what each person's baseline foretold."""

from dataclasses import dataclass

import numpy as np

from analysis.inference.codes import combined, mean_of_means
from analysis.inference.crossed import Estimate
from analysis.inference.estimator import Estimator, Trials


@dataclass(frozen=True)
class Adjustment:
    """One slope for all variants, fitted to people's means. Each array is (studies,)."""

    slope: np.ndarray
    slope_variance: np.ndarray
    inflation: float  # of a variance, since the slope was fitted to the same people

    def estimate(self, estimator: Estimator, y: np.ndarray, baseline: np.ndarray) -> Estimate:
        """Both are (answers, studies). Where baselines differ, the slope's error counts too."""
        adjusted = estimator.estimate(y - self.slope * baseline)
        added = estimator.estimate(baseline).value ** 2 * self.slope_variance
        return adjusted.widened(self.inflation, added)


def adjustment(trials: Trials, y: np.ndarray, baseline: np.ndarray) -> Adjustment | None:
    """None if there are too few people to fit a slope. It is 0 where baselines don't differ."""
    arm = combined(trials.cohort, trials.arm)
    _, first_rows = np.unique(trials.person, return_index=True)
    df = len(first_rows) - len(np.unique(arm)) - 1
    if df < 1:
        return None
    person_means = mean_of_means(trials.person, trials.cell)
    arm_means = mean_of_means(arm, trials.person)
    item_means = mean_of_means(combined(arm, trials.item), trials.cell)
    after = person_means(y - item_means(y))[first_rows]
    before = (baseline - arm_means(baseline))[first_rows]

    squares = (before**2).sum(0)
    varies = squares > 1e-20 * (baseline**2).sum(0)
    squares = np.where(varies, squares, np.inf)
    slope = (before * after).sum(0) / squares
    residual_variance = ((after - slope * before) ** 2).sum(0) / df
    return Adjustment(slope, residual_variance / squares, inflation=(df + 1) / df)
