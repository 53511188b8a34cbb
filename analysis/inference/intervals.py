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


def t_p_value(value: np.ndarray, variance: np.ndarray, df: np.ndarray) -> np.ndarray:
    """1 where there is no variance to judge by."""
    with np.errstate(divide="ignore", invalid="ignore"):
        p = 2 * special.stdtr(df, -np.abs(value) / np.sqrt(variance))
    return np.where(variance > 0, p, 1.0)


def t_quantile(df: np.ndarray | float) -> np.ndarray:
    return np.asarray(special.stdtrit(df, 1 - ALPHA / 2))


def anytime_quantile(df: np.ndarray | float, people: int, variants: int = 2) -> np.ndarray:
    """The |t| that a null study reaches with chance INTERIM_ALPHA, however often it is looked at.

    It is where the likelihood ratio of a t statistic, mixed over a normal effect size, reaches
    1 / alpha. That ratio is a martingale, so Ville's inequality bounds all looks at once.
    """
    alpha = INTERIM_ALPHA / special.comb(variants, 2)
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
