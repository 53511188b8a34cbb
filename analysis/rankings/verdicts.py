"""Estimates as tables of intervals, and as a family of tests under Holm's correction."""

import numpy as np
import pandas as pd

from analysis.inference.intervals import holm, holm_alphas
from analysis.plan import ALPHA
from analysis.rankings.estimates import Estimates, Sources

CLEAR = ["higher", "lower"]
DECIMALS = 12  # beyond these is rounding error, which would show in place of a zero


def with_intervals(estimates: Estimates, name: str) -> pd.DataFrame:
    """Each on its own, at 95%. `name` is for the column of values."""
    general = estimates.general.half_width(ALPHA)
    fixed = estimates.fixed.half_width(ALPHA)
    value = estimates.value.round(DECIMALS)
    return pd.DataFrame({name: value} | bounds(value, general, fixed))


def bounds(value: np.ndarray, general: np.ndarray, fixed: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "ci_low": value - general,
        "ci_high": value + general,
        "fixed_ci_low": value - fixed,
        "fixed_ci_high": value + fixed,
    }


def tested(estimates: Estimates, sequential: bool) -> pd.DataFrame:
    """As in `inference/families.py`, an interval leaves out zero just when its verdict is clear."""
    value = estimates.value.round(DECIMALS)
    if sequential:
        p = alpha = np.full(len(value), np.nan)
        tests = max(len(value), 1)
        general = estimates.general.anytime_half_width(tests)
        fixed = estimates.fixed.anytime_half_width(tests)
    else:
        p = estimates.general.p(value)
        alpha = holm_alphas(p)
        general = estimates.general.half_width(alpha)
        fixed = corrected_half_width(estimates.fixed, value)
    verdicts = {
        "untestable": np.isnan(general),
        "higher": value > general,
        "lower": value < -general,
    }
    return pd.DataFrame(
        {
            "difference": value,
            **bounds(value, general, fixed),
            "level": np.where(np.isnan(p), np.nan, 1 - alpha),
            "se": estimates.general.se,
            "p": p,
            "p_holm": holm(p),
            "verdict": np.select(list(verdicts.values()), list(verdicts), "unclear"),
        }
    )


def corrected_half_width(sources: Sources, value: np.ndarray) -> np.ndarray:
    return sources.half_width(holm_alphas(sources.p(value)))
