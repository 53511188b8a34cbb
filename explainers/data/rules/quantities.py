"""Columns as arithmetic sees them: numbers, dates, numbered levels, and two levels as 0 and 1."""

import numpy as np
import pandas as pd

from explainers.common.dates import as_moments, counted
from explainers.data.features import Category, Number
from explainers.data.rules.limits import UNKNOWN

DIGITS = 9  # decimals that a difference of two quantities can be trusted to
DAY = np.timedelta64(1, "D")
SECONDS = {"month": 31 * 86_400, "day": 86_400, "minute": 60, "second": 1}
FARTHEST = 1e12  # seconds from 1970 that a formula may give


def level_numbers(feature: Category) -> np.ndarray:
    """(levels,) with NaN for the missing one. All are NaN if the levels are no quantity."""
    known = [level for level in feature.levels if level != feature.missing]
    numbers = feature.numbers or (list(range(2)) if len(known) == 2 else [])
    by_level = dict(zip(known, numbers, strict=False))
    return np.array([by_level.get(level, np.nan) for level in feature.levels], float)


def is_quantity(feature: Number | Category) -> bool:
    return isinstance(feature, Number) or not np.isnan(level_numbers(feature)).all()


def quantity(feature: Number | Category, values: np.ndarray) -> np.ndarray:
    """NaN where it is not known. A date counts days, whatever its precision."""
    if isinstance(feature, Category):
        return level_numbers(feature)[values.astype(int)]
    values = np.where(values == UNKNOWN, np.nan, values)
    if feature.date:
        return (as_moments(values, feature.date) - np.datetime64(0, "s")) / DAY
    return values


def stored(feature: Number | Category, quantities: np.ndarray) -> np.ndarray:
    """The values that can be shown for these quantities. NaN where there is no such level."""
    if isinstance(feature, Number) and feature.date:
        seconds = (quantities * SECONDS["day"]).round()
        moments = as_moments(np.where(np.abs(seconds) < FARTHEST, seconds, np.nan), "second")
        return counted(pd.Series(moments), feature.date)
    if isinstance(feature, Number):
        return quantities.round(feature.decimals)
    is_level = np.isclose(quantities[..., None], level_numbers(feature), atol=1e-6)
    return np.where(is_level.any(-1), is_level.argmax(-1), np.nan)


def last_digit(feature: Number | Category) -> float:
    if isinstance(feature, Category):
        return 1.0
    return SECONDS[feature.date] / SECONDS["day"] if feature.date else 10.0**-feature.decimals
