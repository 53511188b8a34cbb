"""The difference between two variants, with its intervals and p-values."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.inference import crossed
from analysis.inference.factors import codes
from analysis.inference.intervals import (
    NO_INTERVAL,
    Interval,
    anytime_quantile,
    t_p_value,
    t_quantile,
)
from analysis.tables.answers import Answers


@dataclass(frozen=True)
class TTest:
    """What can't be computed is NaN."""

    interval: Interval = NO_INTERVAL
    p: float = math.nan
    se: float = math.nan
    df: float = math.nan


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    participants: int
    items: int
    difference: float = math.nan  # b - a
    headline: TTest = TTest()  # for people and questions of this kind
    fixed: TTest = TTest()  # on these very questions
    obstacle: str = ""  # why there is no headline test


def compare_pair(answers: Answers, table: pd.DataFrame, a: str, b: str) -> Comparison:
    """`table` has the rows of `answers` that count."""
    used = comparable(table, a, b)
    people = used["participant"].nunique()
    items = used["item"].nunique()
    comparison = Comparison(a, b, people, items)
    if used.empty:
        return replace(comparison, obstacle=why_incomparable(table, a, b))

    estimate = estimate_difference(used, b)
    comparison = replace(comparison, difference=estimate.value.item())
    negligible = crossed.NEGLIGIBLE_VARIANCE * used["y"].abs().max() ** 2
    if estimate.fixed_variance.item() <= negligible:
        obstacle = "participants don't differ, so there is no noise to judge by"
        return replace(comparison, obstacle=obstacle)

    fixed = t_test(answers, people, estimate.value, estimate.fixed_variance, estimate.fixed_df)
    if items < 2 or estimate.variance.item() <= negligible:
        obstacle = "there are too few questions to speak of questions of this kind"
        return replace(comparison, fixed=fixed, obstacle=obstacle)

    headline = t_test(answers, people, estimate.value, estimate.variance, estimate.df)
    return replace(comparison, fixed=fixed, headline=headline)


def comparable(table: pd.DataFrame, a: str, b: str) -> pd.DataFrame:
    """The answers to items that both variants have, in cohorts with two or more people in each."""
    pair = table[table["variant"].isin([a, b])]
    variants_per_item = pair.groupby(["cohort", "item"])["variant"].transform("nunique")
    shared = pair[variants_per_item == 2]
    group_sizes = shared.groupby(["cohort", "variant"])["participant"].nunique()
    smaller_size = group_sizes.groupby("cohort").min()
    large_enough = smaller_size.index[smaller_size >= 2]
    return shared[shared["cohort"].isin(large_enough)]


def why_incomparable(table: pd.DataFrame, a: str, b: str) -> str:
    people_in_a = table.loc[table["variant"] == a, "participant"].nunique()
    people_in_b = table.loc[table["variant"] == b, "participant"].nunique()
    if min(people_in_a, people_in_b) < 2:
        return f"too few participants to tell ({people_in_a} in {a} and {people_in_b} in {b})"
    return "no cohort has two or more participants in each who answered the same questions"


def estimate_difference(table: pd.DataFrame, b: str) -> crossed.Estimate:
    """Variant b less the other one, in a table from `comparable`."""
    contrast = crossed.contrast(
        treated=(table["variant"] == b).to_numpy(),
        person=codes(table["participant"]),
        item=codes(table["item"]),
        cohort=codes(table["cohort"]),
    )
    return contrast.estimate(table[["y"]].to_numpy())


def t_test(
    answers: Answers, people: int, value: np.ndarray, variance: np.ndarray, df: np.ndarray
) -> TTest:
    """The arrays have one entry. Under repeated looks the interval is wider, and there is no p."""
    if answers.sequential:
        quantile = anytime_quantile(df, people, len(answers.variants))
        p = math.nan
    else:
        quantile = t_quantile(df)
        p = t_p_value(value, variance, df).item()
    se = math.sqrt(variance.item())
    interval = interval_around(value.item(), quantile.item() * se, answers.binary)
    return TTest(interval, p, se, df.item())


def interval_around(difference: float, half_width: float, binary: bool) -> Interval:
    if not math.isfinite(half_width):
        return NO_INTERVAL
    limit = 1 if binary else math.inf
    return Interval(max(difference - half_width, -limit), min(difference + half_width, limit))
