"""Descriptions beside the main result. Each is empty when the table lacks its columns."""

import numpy as np
import pandas as pd
from scipy import special

from analysis.inference.intervals import t_quantile

SIGNALS = ["uncertain", "yes", "true", "1"]  # of two answers, the one that counts as the signal
MOST_CLASSES = 12


def choices(table: pd.DataFrame) -> pd.DataFrame:
    """The answers that were picked from a few options, with the right one known."""
    known = table[(table["answer"] != "") & (table["truth"] != "") & (table["curve"] == "")]
    return known[known.groupby("block")["answer"].transform("nunique") <= MOST_CLASSES]


def confusion(table: pd.DataFrame) -> pd.DataFrame:
    counts = (
        choices(table)
        .groupby(["variant", "truth", "answer"])
        .size()
        .loc[choices(table)["variant"].unique()]
    )
    return counts.rename("count").reset_index()


def detection(table: pd.DataFrame) -> pd.DataFrame:
    """Mean d' and criterion over people. Half an answer more in each cell keeps both finite."""
    table = choices(table)
    if table["truth"].isin(["certain", "uncertain"]).any():
        table = table[table["truth"].isin(["certain", "uncertain"])]
    options = sorted({*table["truth"].unique(), *table["answer"].unique()})
    if len(options) != 2 or table["truth"].nunique() != 2:
        return pd.DataFrame()
    signal = next((option for option in options if option.lower() in SIGNALS), options[1])
    said = (table["answer"] == signal).groupby(
        [table["variant"], table["participant"], table["truth"] == signal]
    )
    scores = ((said.sum() + 0.5) / (said.size() + 1)).map(special.ndtri).unstack().dropna()
    hit, alarm = scores[True], scores[False]
    found = pd.DataFrame(
        {"signal": signal, "participants": hit.groupby("variant", sort=False).size()}
    )
    for name, values in {"d_prime": hit - alarm, "criterion": -(hit + alarm) / 2}.items():
        people = values.groupby("variant", sort=False)
        half = t_quantile(people.size().to_numpy() - 1) * people.sem().where(people.sem() > 1e-12)
        found[name] = people.mean()
        found[f"{name}_low"], found[f"{name}_high"] = people.mean() - half, people.mean() + half
    return (
        found.reindex(table["variant"].unique())
        .dropna(subset="signal")
        .rename_axis("variant")
        .reset_index()
    )


def difficulty(table: pd.DataFrame) -> pd.DataFrame:
    means = table.groupby(["item", "variant"])["y"].agg(answers="size", mean="mean")
    return means.reset_index()


def timing(table: pd.DataFrame) -> pd.DataFrame:
    """Quartiles, because someone who comes back tomorrow would swamp a mean."""
    seconds = table.dropna(subset="seconds").groupby("variant", sort=False)["seconds"]
    quartiles = {"lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75}
    return pd.DataFrame({name: seconds.quantile(q) for name, q in quartiles.items()}).reset_index()


def confidence(table: pd.DataFrame) -> pd.DataFrame:
    rated = table.dropna(subset="confidence")
    if rated["confidence"].nunique() > MOST_CLASSES:
        bands = rated.groupby(pd.qcut(rated["confidence"], 5, duplicates="drop"))["confidence"]
        rated = rated.assign(confidence=bands.transform("median"))
    means = (
        rated.groupby(["variant", "confidence"])["y"]
        .agg(answers="size", mean="mean")
        .loc[rated["variant"].unique()]
    )
    return means.reset_index()


def agreement(table: pd.DataFrame) -> pd.DataFrame:
    """How often two people give an item the same answer, and Krippendorff's alpha for that."""
    rows = []
    for variant, part in choices(table).groupby("variant", sort=False):
        counts = part.groupby(["item", "answer"]).size().unstack(fill_value=0).to_numpy()
        counts = counts[counts.sum(1) >= 2]
        if len(counts):
            raters, totals, size = counts.sum(1), counts.sum(0), counts.sum()
            observed = ((counts * (counts - 1)).sum(1) / (raters - 1)).sum() / size
            expected = (totals * (totals - 1)).sum() / (size * (size - 1))
            alpha = (observed - expected) / (1 - expected) if expected < 1 else np.nan
            rows.append({"variant": variant, "agreement": observed, "alpha": alpha})
    return pd.DataFrame(rows)
