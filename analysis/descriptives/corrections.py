"""What people's corrections did to a concept model's predictions."""

import numpy as np
import pandas as pd

from analysis.inference.groups import summary
from analysis.tables.answers import CORRECTIONS

GROUP = ["block", "cohort", "variant"]


def curves(table: pd.DataFrame) -> pd.DataFrame:
    """Each group's outcome after 0, 1, 2, ... checks, with the simulated oracle's beside it."""
    rows = []
    for key, part in table[table["curve"] != ""].groupby(GROUP, sort=False):
        people, oracle = (
            part[name].str.split(expand=True).astype(float).ffill(axis=1)
            for name in ["curve", "oracle_curve"]
        )
        measure = part["measure"].iloc[0]
        for checks in people.columns:
            found = summary(
                part.assign(y=people[checks], chance=np.nan), binary=measure == "accuracy"
            )
            row = {"measure": measure, "checks": checks, "oracle": oracle[checks].mean()}
            rows.append(
                dict(zip(GROUP, key, strict=True))
                | row
                | {k: found.get(k) for k in ["mean", "ci_low", "ci_high"]}
            )
    return pd.DataFrame(rows)


def counts(table: pd.DataFrame) -> pd.DataFrame:
    if (corrected := table[table["curve"] != ""]).empty:
        return pd.DataFrame()
    groups = corrected.groupby(GROUP, sort=False)
    return groups[CORRECTIONS[1]].sum().astype(int).assign(questions=groups.size()).reset_index()
