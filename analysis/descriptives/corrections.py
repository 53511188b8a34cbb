"""What people's corrections did to a concept model's predictions."""

import pandas as pd

from analysis.inference.groups import summarise
from analysis.tables.answers import CORRECTION_COUNTS

GROUP = ["block", "cohort", "variant"]


def curves(table: pd.DataFrame) -> pd.DataFrame:
    """Each group's outcome after 0, 1, 2, ... checks, with the simulated oracle's beside it."""
    rows = []
    for (block, cohort, variant), group in corrected(table).groupby(GROUP, sort=False):
        people = outcomes_by_checks(group["curve"])
        oracle = outcomes_by_checks(group["oracle_curve"])
        measure = group["measure"].iloc[0]
        for checks in people.columns:
            summary = summarise(group.assign(y=people[checks]), binary=measure == "accuracy")
            rows.append(
                {
                    "block": block,
                    "cohort": cohort,
                    "variant": variant,
                    "measure": measure,
                    "checks": checks,
                    "oracle": oracle[checks].mean(),
                    "mean": summary.mean,
                    "ci_low": summary.ci_low,
                    "ci_high": summary.ci_high,
                }
            )
    return pd.DataFrame(rows)


def counts(table: pd.DataFrame) -> pd.DataFrame:
    """Each group's checks, and how many of them helped or harmed."""
    table = corrected(table)
    if table.empty:
        return pd.DataFrame()
    groups = table.groupby(GROUP, sort=False)
    totals = groups[CORRECTION_COUNTS].sum().astype(int)
    return totals.assign(questions=groups.size()).reset_index()


def corrected(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["curve"] != ""]


def outcomes_by_checks(curve: pd.Series) -> pd.DataFrame:
    """A column for each number of checks. Whoever stopped early stays at their last value."""
    return curve.str.split(expand=True).astype(float).ffill(axis=1)
