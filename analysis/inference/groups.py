"""Table 1: each group's mean, by block and in total, with intervals for people and items."""

import math
from typing import NamedTuple

import pandas as pd

from analysis.inference import crossed
from analysis.inference.codes import codes
from analysis.inference.intervals import NO_INTERVAL, Interval, t_quantile, wilson
from analysis.plan import STRATUM
from analysis.tables.answers import Answers


class Summary(NamedTuple):
    participants: int
    items: int
    answers: int
    mean: float
    ci_low: float
    ci_high: float
    chance: float | None  # the accuracy of guessing


def by_group(answers: Answers) -> pd.DataFrame:
    """A row for each variant within each cohort; an empty variant has no mean."""
    table = answers.included
    binary = answers.binary
    cohorts = sorted(table["cohort"].unique()) or [""]
    rows = []
    for cohort in cohorts:
        for variant in answers.variants:
            group = table[(table["cohort"] == cohort) & (table["variant"] == variant)]
            rows.append([cohort, variant, *summarise(group, binary, answers.has_items)])
    return pd.DataFrame(rows, columns=["cohort", "variant", *Summary._fields])


def by_block(answers: Answers) -> pd.DataFrame:
    table = answers.included
    binary = answers.binary
    keys = ["cohort", "variant", "block"]
    parts = table[table["block"] != ""].groupby(keys, sort=False)
    rows = [[*key, *summarise(part, binary, answers.has_items)] for key, part in parts]
    return pd.DataFrame(rows, columns=[*keys, *Summary._fields])


def summarise(table: pd.DataFrame, binary: bool, has_items: bool = True) -> Summary:
    people = table["participant"].nunique()
    items = table["item"].nunique()
    interval = interval_for_mean(table, binary, min(people, items) if has_items else people)
    return Summary(
        participants=people,
        items=items,
        answers=len(table),
        mean=table["y"].mean(),
        ci_low=interval.low,
        ci_high=interval.high,
        chance=table["chance"].mean(skipna=False) if binary else None,
    )


def interval_for_mean(table: pd.DataFrame, binary: bool, fewest_levels: int) -> Interval:
    """`fewest_levels` is the number of participants or of items, whichever is smaller."""
    if fewest_levels < 2:
        return NO_INTERVAL
    mean = table["y"].mean()
    varies = table["y"].nunique() > 1
    layout = crossed.mean(codes(table["participant"]), codes(table["item"]), codes(table[STRATUM]))
    estimate = layout.estimate(table[["y"]].to_numpy())
    spread = estimate.general if table["item"].nunique() > 1 else estimate.fixed
    variance = spread.variance.item()
    df = spread.df.item() if varies else fewest_levels - 1
    quantile = t_quantile(df).item()

    if binary:
        # The effective size is the number of independent answers that would give this variance.
        if variance > crossed.NEGLIGIBLE_VARIANCE:
            effective_size = min(mean * (1 - mean) / variance, len(table))
        else:
            effective_size = fewest_levels
        return wilson(mean, effective_size, quantile)
    if not varies:
        return NO_INTERVAL
    half_width = quantile * math.sqrt(variance)
    return Interval(mean - half_width, mean + half_width)
