"""Intervals and p-values from an estimate, its variance and its degrees of freedom."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.plan import ALPHA

INTERIM_ALPHA = 0.01  # spent on all looks before the planned size together
TUNING = 5.0  # makes the interim interval narrowest at about 60 participants


@dataclass(frozen=True)
class Interval:
    low: float
    high: float


NO_INTERVAL = Interval(math.nan, math.nan)


@dataclass(frozen=True)
class Spread:
    """How an estimate varies, for t tests. The arrays have one entry for each study."""

    variance: np.ndarray
    df: np.ndarray

    def p(self, value: np.ndarray) -> np.ndarray:
        """1 where there is no variance to judge by."""
        return np.minimum(2 * self.chance_below(-np.abs(value)), 1)

    def equivalence_p(self, value: np.ndarray, margin: float) -> np.ndarray:
        """The larger p of the two one-sided tests that the truth is as far out as the margin."""
        return self.chance_below(np.abs(value) - margin)

    def chance_below(self, value: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            chance = special.stdtr(self.df, value / np.sqrt(self.variance))
        return np.where(self.variance > 0, chance, 1.0)

    def half_width(self, alpha: float) -> np.ndarray:
        return t_quantile(self.df, alpha) * np.sqrt(self.variance)

    def anytime_half_width(self, people: int, tests: int) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return anytime_quantile(self.df, people, tests) * np.sqrt(self.variance)


def t_quantile(df: np.ndarray | float, alpha: float = ALPHA) -> np.ndarray:
    return np.asarray(special.stdtrit(df, 1 - alpha / 2))


def anytime_quantile(df: np.ndarray | float, people: np.ndarray | int, tests: int) -> np.ndarray:
    """The |t| that a null study reaches with chance INTERIM_ALPHA, however often it is looked at.

    It is where the likelihood ratio of a t statistic, mixed over a normal effect size, reaches
    1 / alpha. That ratio is a martingale, so Ville's inequality bounds all looks at once.
    """
    alpha = INTERIM_ALPHA / tests
    shrink = TUNING / (TUNING + people)
    ratio = (alpha**2 * shrink) ** (1 / (np.asarray(df) + 1))
    with np.errstate(divide="ignore"):
        return np.sqrt(df * (1 - ratio) / np.maximum(ratio - shrink, 0))


def wilson(share: float, size: float, quantile: float) -> Interval:
    """Wilson's score interval for a share of `size` independent answers."""
    shrink = quantile**2 / size
    centre = share + shrink / 2
    half_width = quantile * np.sqrt(share * (1 - share) / size + shrink / size / 4)
    low = (centre - half_width) / (1 + shrink)
    high = (centre + half_width) / (1 + shrink)
    # Rounding must not put a bound on the wrong side of the share, or outside 0 to 1.
    return Interval(float(np.clip(low, 0, share)), float(np.clip(high, share, 1)))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment. A comparison that couldn't be tested (NaN) still counts."""
    order = np.argsort(p_values)
    tests_left = np.arange(len(p_values), 0, -1)
    adjusted = np.maximum.accumulate(p_values[order] * tests_left)
    return np.minimum(adjusted, 1)[np.argsort(order)]


def holm_alphas(p_values: np.ndarray) -> np.ndarray:
    """The level at which Holm's procedure tests each. After its first failure, it stays put."""
    ranks = np.argsort(np.argsort(p_values))
    rejected = np.count_nonzero(holm(p_values) < ALPHA)
    return ALPHA / (len(p_values) - np.minimum(ranks, rejected))
