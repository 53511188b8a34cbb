"""How far raters agree with each other, and an automatic judge with them."""

import numpy as np
import pandas as pd

from analysis.inference.codes import codes
from analysis.rankings.jackknife import Statistic, jackknifed
from analysis.rankings.standings import clusters_of
from analysis.rankings.verdicts import with_intervals

TIE = 0.5
SCORES = [0, TIE, 1]  # of a comparison
JUDGE_ROWS = ["judge", "people", "difference"]


def alpha_of(units: pd.DataFrame, level: str, is_comparison: bool) -> pd.DataFrame:
    """Krippendorff's alpha, in one row or none. His ordinal distance is that between mid-ranks.

    A pair has no first system, so each counts both ways round, which puts a tie in the middle.
    """
    shared = units[units["raters"] > 1]
    values = shared["value"]
    if (values == TIE).all() if is_comparison else values.nunique() < 2:
        return pd.DataFrame()
    if is_comparison:
        x = np.asarray(values - TIE)
    else:
        x = standardised(values.rank() if level == "ordinal" else values)

    def terms(sums: np.ndarray) -> np.ndarray:
        raters, total, squares = sums
        within = (raters * squares - total**2) / np.maximum(raters - 1, 1)
        return np.asarray((raters > 1) * np.array([raters, total, squares, within]))

    def alpha(totals: np.ndarray) -> np.ndarray:
        count, total, squares, within = totals
        overall = (count * squares - total**2) / (count - 1)
        if is_comparison:
            overall = 2 * count * squares / (2 * count - 1)
        return np.array([np.where(overall > 1e-9, 1 - within / overall, np.nan)])

    statistic = Statistic(np.column_stack([x**0, x, x**2]), terms, alpha)
    return summary(statistic, shared, "alpha", -1, 1).assign(level=level)


def standardised(values: pd.Series) -> np.ndarray:
    return np.asarray((values - values.mean()) / (values.std() or 1))


def summary(
    statistic: Statistic, units: pd.DataFrame, name: str, least: object, most: object
) -> pd.DataFrame:
    """`least` and `most` bound each value's interval."""
    estimates = jackknifed(statistic, codes(units["unit"]), clusters_of(units))
    table = with_intervals(estimates, name)
    limits = table.columns.drop(name)
    table[limits] = table[limits].clip(least, most, axis=0)
    return table.assign(units=units["unit"].nunique())


def judge_agreement(units: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The judge with one person, one person with another, and the first less the second.

    All are on the same units, which weigh equally: those with the judge's verdict and two raters.
    If there are none, there is only the first row.
    """
    known = units[units["judge"].notna()]
    shared = known[known.groupby("unit")["unit"].transform("size") > 1]
    used = known if shared.empty else shared
    if used.empty:
        return pd.DataFrame()
    fewest = 1 if shared.empty else 2
    is_share = kind == "comparisons"
    statistic = same_verdicts(used, fewest) if is_share else rank_correlations(used, fewest)
    least = [0, 0, -1] if is_share else [-1, -1, -2]
    most = [1, 1, 1 if is_share else 2]
    table = summary(statistic, used, "agreement", least, most)
    table.insert(0, "of", JUDGE_ROWS)
    table["measure"] = "same verdict" if is_share else "rank correlation"
    return table.head(1) if shared.empty else table


def same_verdicts(units: pd.DataFrame, fewest: int) -> Statistic:
    """How often two verdicts are the same. A tie is a verdict like any other."""

    def terms(sums: np.ndarray) -> np.ndarray:
        matches, counts = sums[0], sums[1:]
        raters = counts.sum(0)
        people = (counts * (counts - 1)).sum(0) / np.maximum(raters * (raters - 1), 1)
        judge = matches / np.maximum(raters, 1)
        return np.asarray((raters >= fewest) * np.array([np.ones_like(judge), judge, people]))

    def shares(totals: np.ndarray) -> np.ndarray:
        judge, people = totals[1:] / totals[0]
        return np.array([judge, people, judge - people])

    verdicts = [units["judge"], *SCORES]
    features = np.column_stack([units["value"] == verdict for verdict in verdicts])
    return Statistic(features.astype(float), terms, shares)


def rank_correlations(units: pd.DataFrame, fewest: int) -> Statistic:
    """Spearman's, between the judge and one rater, and between two raters of the same output."""
    x = standardised(units["value"].rank())
    y = standardised(units["judge"].rank())

    def terms(sums: np.ndarray) -> np.ndarray:
        raters, total, squares = sums[:3]
        between_raters = (total**2 - squares) / np.maximum(raters * (raters - 1), 1)
        means = sums / np.maximum(raters, 1)
        return np.asarray((raters >= fewest) * np.vstack([means, between_raters]))

    def correlations(totals: np.ndarray) -> np.ndarray:
        mean_x, mean_xx, mean_y, mean_yy, mean_xy, between_raters = totals[1:] / totals[0]
        variances = np.array([mean_xx - mean_x**2, mean_yy - mean_y**2])
        of_x, of_y = np.where(variances > 1e-9, variances, np.nan)
        judge = (mean_xy - mean_x * mean_y) / np.sqrt(of_x * of_y)
        people = (between_raters - mean_x**2) / of_x
        return np.array([judge, people, judge - people])

    return Statistic(np.column_stack([x**0, x, x**2, y, y**2, x * y]), terms, correlations)
