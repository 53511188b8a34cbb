"""The table of differences between all pairs of variants."""

import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.inference.intervals import holm
from analysis.inference.pairs import Comparison, compare_pair
from analysis.inference.verdicts import Verdict, sentence_on, verdict_on
from analysis.tables.answers import Answers, answers_from


class Row(NamedTuple):
    a: str
    b: str
    difference: float
    ci_low: float
    ci_high: float
    p: float
    p_holm: float
    se: float
    df: float
    fixed_ci_low: float
    fixed_ci_high: float
    fixed_p: float
    participants: int
    items: int
    verdict: Verdict
    sentence: str


# With this type, a number that is missing shows as <NA>.
NULLABLE = {name: "Float64" for name, kind in Row.__annotations__.items() if kind is float}


def compare(
    frame: pd.DataFrame, *, recruiting: bool = False, **columns: str | None
) -> pd.DataFrame:
    """A row for each pair of variants: a, b, difference (b - a), ci_low, ci_high, p and more.

    The options are those of `analyze`.
    """
    answers = answers_from(frame, recruiting, **columns)
    return compare_variants(answers, answers.included)


def compare_variants(answers: Answers, table: pd.DataFrame) -> pd.DataFrame:
    """`table` has the rows of `answers` that count."""
    pairs = itertools.combinations(answers.variants, 2)
    comparisons = [compare_pair(answers, table, a, b) for a, b in pairs]
    adjusted = holm(np.array([comparison.headline.p for comparison in comparisons]))
    rows = [
        as_row(comparison, p_holm, answers)
        for comparison, p_holm in zip(comparisons, adjusted, strict=True)
    ]
    return pd.DataFrame(rows, columns=Row._fields).astype(NULLABLE)


def as_row(comparison: Comparison, p_holm: float, answers: Answers) -> Row:
    return Row(
        a=comparison.a,
        b=comparison.b,
        difference=comparison.difference,
        ci_low=comparison.headline.interval.low,
        ci_high=comparison.headline.interval.high,
        p=comparison.headline.p,
        p_holm=p_holm,
        se=comparison.headline.se,
        df=comparison.headline.df,
        fixed_ci_low=comparison.fixed.interval.low,
        fixed_ci_high=comparison.fixed.interval.high,
        fixed_p=comparison.fixed.p,
        participants=comparison.participants,
        items=comparison.items,
        verdict=verdict_on(comparison, p_holm, answers),
        sentence=sentence_on(comparison, p_holm, answers),
    )
