"""Differences between variants, each with one plain sentence."""

import itertools
from typing import Any

import numpy as np
import pandas as pd

from analysis.formats import amount, p_value, span
from analysis.inference import crossed
from analysis.inference.intervals import anytime_quantile, holm, t_p_value, t_quantile
from analysis.plan import ALPHA
from analysis.tables.answers import Answers

NUMBERS = ["difference", "ci_low", "ci_high", "p", "p_holm", "se", "df"]
NUMBERS += ["fixed_ci_low", "fixed_ci_high", "fixed_p"]
UNINFORMATIVE = 0.25  # an interval for accuracy that is wider than this rules out very little


def codes(column: pd.Series) -> np.ndarray:
    return pd.factorize(column, sort=True)[0]


def compare_variants(answers: Answers, table: pd.DataFrame) -> pd.DataFrame:
    rows = [pair(answers, table, a, b) for a, b in itertools.combinations(answers.variants, 2)]
    found = pd.DataFrame(rows, columns=["a", "b", *NUMBERS, "participants", "items", "obstacle"])
    found["p_holm"] = holm(found["p"].to_numpy(float))
    found["verdict"] = [verdict(row, answers) for row in found.itertuples()]
    found["sentence"] = [sentence(row, answers, len(found) > 1) for row in found.itertuples()]
    return found.drop(columns="obstacle").astype(dict.fromkeys(NUMBERS, "Float64"))


def comparable(table: pd.DataFrame, a: str, b: str) -> pd.DataFrame:
    """The answers to items that both variants have, in cohorts with two or more people in each."""
    both = table[table["variant"].isin([a, b])]
    both = both[both.groupby(["cohort", "item"])["variant"].transform("nunique") == 2]
    sizes = both.groupby(["cohort", "variant"])["participant"].nunique().groupby("cohort").min()
    return both[both["cohort"].isin(sizes.index[sizes >= 2])]


def difference(table: pd.DataFrame, b: str) -> crossed.Estimate:
    keys = (codes(table[name]) for name in ["participant", "item", "cohort"])
    return crossed.contrast((table["variant"] == b).to_numpy(), *keys).estimate(
        table[["y"]].to_numpy()
    )


def pair(answers: Answers, table: pd.DataFrame, a: str, b: str) -> dict[str, Any]:
    used = comparable(table, a, b)
    people, items = used["participant"].nunique(), used["item"].nunique()
    row: dict[str, Any] = {"a": a, "b": b, "participants": people, "items": items, "obstacle": ""}
    if used.empty:
        return row | {"obstacle": why_not(table, a, b)}
    found = difference(used, b)
    row["difference"] = value = found.value.item()
    negligible = 1e-20 * used["y"].abs().max() ** 2
    if found.fixed_variance.item() <= negligible:
        return row | {"obstacle": "participants don't differ, so there is no noise to judge by"}

    limit = 1 if answers.binary else np.inf
    tests = {"fixed_": (found.fixed_variance, found.fixed_df)}
    if items >= 2 and found.variance.item() > negligible:
        tests[""] = (found.variance, found.df)
        row |= {"se": np.sqrt(found.variance.item()), "df": found.df.item()}
    else:
        row["obstacle"] = "there are too few questions to speak of questions of this kind"
    for prefix, (variance, df) in tests.items():
        quantile = t_quantile(df)
        if answers.sequential:
            quantile = anytime_quantile(df, people, len(answers.variants))
        else:
            row[prefix + "p"] = t_p_value(found.value, variance, df).item()
        if np.isfinite(half := (quantile * np.sqrt(variance)).item()):
            row[prefix + "ci_low"] = max(value - half, -limit)
            row[prefix + "ci_high"] = min(value + half, limit)
    return row


def why_not(table: pd.DataFrame, a: str, b: str) -> str:
    sizes = {name: table.loc[table["variant"] == name, "participant"].nunique() for name in (a, b)}
    if min(sizes.values()) < 2:
        return (
            "too few participants to tell ("
            + " and ".join(f"{n} in {v}" for v, n in sizes.items())
            + ")"
        )
    return "no cohort has two or more participants in each who answered the same questions"


def verdict(row: Any, answers: Answers) -> str:
    if pd.isna(row.ci_low):
        return "untestable"
    clear = row.ci_low > 0 or row.ci_high < 0 if answers.sequential else row.p_holm < ALPHA
    return "unclear" if not clear else "higher" if row.difference > 0 else "lower"


def sentence(row: Any, answers: Answers, several: bool) -> str:
    binary, subject = answers.binary, f"{row.b} against {row.a}"
    if row.verdict == "untestable":
        return f"{subject}: {row.obstacle or 'too few participants to tell so far'}."
    what = "accuracy" if answers.outcome.lower() == "correct" else answers.outcome
    unit = " points" if binary else ""
    bounds = span(row.ci_low, row.ci_high, binary, signed=True) + unit
    if answers.sequential:
        evidence = f"interval {bounds}, which allows for repeated looks"
    else:
        evidence = (
            f"95% interval {bounds}, {'Holm-adjusted ' * several}p {p_value(row.p_holm, True)}"
        )
    if row.verdict != "unclear":
        size = amount(abs(row.difference), binary)
        return f"{subject}: {what} is {size}{unit} {row.verdict} with {row.b} ({evidence})."
    if binary and row.ci_high - row.ci_low > UNINFORMATIVE:
        return f"{subject}: too few participants or questions to tell ({evidence})."
    return f"{subject}: no clear difference in {what}, which isn't proof of none ({evidence})."
