"""Table 1: each group's mean, by block and in total, with intervals for people and items."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.inference import crossed
from analysis.inference.comparisons import codes
from analysis.inference.intervals import t_quantile, wilson
from analysis.tables.answers import Answers

SUMMARY = ["participants", "items", "answers", "mean", "ci_low", "ci_high", "chance"]


def summary(table: pd.DataFrame, binary: bool) -> dict[str, Any]:
    people, items, size = table["participant"].nunique(), table["item"].nunique(), len(table)
    mean = table["y"].mean()
    row = {"participants": people, "items": items, "answers": size, "mean": mean}
    row["chance"] = table["chance"].mean(skipna=False) if binary else None
    if people < 2 or items < 2:
        return row
    person, item = codes(table["participant"]), codes(table["item"])
    found = crossed.WeightedMean(np.full(size, 1 / size), person, item, 0 * item).estimate(
        table[["y"]].to_numpy()
    )
    variance, varies = found.variance.item(), table["y"].nunique() > 1
    quantile = t_quantile(found.df if varies else min(people, items) - 1).item()
    if binary:  # as many independent answers as would give this variance; if none, the fewest
        worth = mean * (1 - mean) / variance if variance > 1e-20 else min(people, items)
        row["ci_low"], row["ci_high"] = wilson(mean, min(worth, size), quantile)
    elif varies:
        row["ci_low"], row["ci_high"] = mean + quantile * np.sqrt(variance) * np.array([-1, 1])
    return row


def by_group(answers: Answers) -> pd.DataFrame:
    """A row for each variant within each cohort; an empty variant has no mean."""
    table, binary = answers.included, answers.binary
    rows = [
        {"cohort": cohort, "variant": variant}
        | summary(table[(table["cohort"] == cohort) & (table["variant"] == variant)], binary)
        for cohort in sorted(table["cohort"].unique()) or [""]
        for variant in answers.variants
    ]
    return pd.DataFrame(rows, columns=["cohort", "variant", *SUMMARY])


def by_block(answers: Answers) -> pd.DataFrame:
    keys, binary = ["cohort", "variant", "block"], answers.binary
    table = answers.included[answers.included["block"] != ""]
    rows = [
        dict(zip(keys, key, strict=True)) | summary(part, binary)
        for key, part in table.groupby(keys, sort=False)
    ]
    return pd.DataFrame(rows, columns=[*keys, *SUMMARY])
