"""Descriptions of answers that were picked from a few options. Without any, each is empty."""

import numpy as np
import pandas as pd
from scipy import special

from analysis.inference.intervals import t_quantile

MOST_OPTIONS = 12
CERTAINTY = ["certain", "uncertain"]
SIGNALS = ["uncertain", "yes", "true", "1"]  # of two answers, the one that counts as the signal
NEGLIGIBLE_SE = 1e-12


def choices(table: pd.DataFrame) -> pd.DataFrame:
    """The answers that were picked from a few options, with the right one known."""
    known = table[(table["answer"] != "") & (table["truth"] != "") & (table["curve"] == "")]
    options_in_block = known.groupby("block")["answer"].transform("nunique")
    return known[options_in_block <= MOST_OPTIONS]


def confusion(table: pd.DataFrame) -> pd.DataFrame:
    table = choices(table)
    counts = table.groupby(["variant", "truth", "answer"]).size()
    in_order = counts.loc[table["variant"].unique()]
    return in_order.rename("count").reset_index()


def detection(table: pd.DataFrame) -> pd.DataFrame:
    """Mean d' and criterion over people, where there are just two options."""
    table = choices(table)
    is_about_certainty = table["truth"].isin(CERTAINTY)
    if is_about_certainty.any():
        table = table[is_about_certainty]
    options = sorted({*table["truth"].unique(), *table["answer"].unique()})
    if len(options) != 2 or table["truth"].nunique() != 2:
        return pd.DataFrame()

    signal = signal_among(options)
    scores = signal_rate_z_scores(table, signal)
    hits = scores[True]
    false_alarms = scores[False]
    by_variant = pd.DataFrame(
        {
            "signal": signal,
            "participants": hits.groupby("variant", sort=False).size(),
            **mean_with_interval("d_prime", hits - false_alarms),
            **mean_with_interval("criterion", -(hits + false_alarms) / 2),
        }
    )
    in_order = by_variant.reindex(table["variant"].unique()).dropna(subset="signal")
    return in_order.rename_axis("variant").reset_index()


def signal_among(options: list[str]) -> str:
    for option in options:
        if option.lower() in SIGNALS:
            return option
    return options[-1]


def signal_rate_z_scores(table: pd.DataFrame, signal: str) -> pd.DataFrame:
    """How often each person gave the signal when it was right (True) and wrong (False), as z.

    Half an answer more in each cell keeps the scores finite.
    """
    gave_signal = table["answer"] == signal
    is_signal = table["truth"] == signal
    cells = gave_signal.groupby([table["variant"], table["participant"], is_signal])
    rates = (cells.sum() + 0.5) / (cells.size() + 1)
    return rates.map(special.ndtri).unstack().dropna()


def mean_with_interval(name: str, scores: pd.Series) -> dict[str, pd.Series]:
    """Columns for each variant's mean of its people's scores, and the bounds of a t interval."""
    people = scores.groupby("variant", sort=False)
    mean = people.mean()
    se = people.sem()
    half_width = t_quantile(people.size().to_numpy() - 1) * se.where(se > NEGLIGIBLE_SE)
    return {name: mean, f"{name}_low": mean - half_width, f"{name}_high": mean + half_width}


def agreement(table: pd.DataFrame) -> pd.DataFrame:
    """How often two people give an item the same answer, and Krippendorff's alpha for that."""
    rows = []
    for variant, part in choices(table).groupby("variant", sort=False):
        counts = part.groupby(["item", "answer"]).size().unstack(fill_value=0).to_numpy()
        counts = counts[counts.sum(1) >= 2]  # (items with two or more raters, options)
        if len(counts) == 0:
            continue
        raters = counts.sum(1)
        option_totals = counts.sum(0)
        total = counts.sum()
        observed = ((counts * (counts - 1)).sum(1) / (raters - 1)).sum() / total
        expected = (option_totals * (option_totals - 1)).sum() / (total * (total - 1))
        alpha = (observed - expected) / (1 - expected) if expected < 1 else np.nan
        rows.append({"variant": variant, "agreement": observed, "alpha": alpha})
    return pd.DataFrame(rows)
