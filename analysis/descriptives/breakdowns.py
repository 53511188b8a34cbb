"""Each variant's outcome by item and by confidence, and its times. Without data, each is empty."""

import pandas as pd

MOST_CONFIDENCE_LEVELS = 12  # a finer scale is cut into bands
CONFIDENCE_BANDS = 5


def difficulty(table: pd.DataFrame) -> pd.DataFrame:
    means = table.groupby(["item", "variant"])["y"].agg(answers="size", mean="mean")
    return means.reset_index()


def timing(table: pd.DataFrame) -> pd.DataFrame:
    """Quartiles, because someone who comes back tomorrow would swamp a mean."""
    seconds = table.dropna(subset="seconds").groupby("variant", sort=False)["seconds"]
    quartiles = {
        "lower_quartile": seconds.quantile(0.25),
        "median": seconds.quantile(0.5),
        "upper_quartile": seconds.quantile(0.75),
    }
    return pd.DataFrame(quartiles).reset_index()


def confidence(table: pd.DataFrame) -> pd.DataFrame:
    rated = table.dropna(subset="confidence")
    if rated["confidence"].nunique() > MOST_CONFIDENCE_LEVELS:
        bands = pd.qcut(rated["confidence"], CONFIDENCE_BANDS, duplicates="drop")
        rated = rated.assign(confidence=rated.groupby(bands)["confidence"].transform("median"))
    means = rated.groupby(["variant", "confidence"])["y"].agg(answers="size", mean="mean")
    in_order = means.loc[rated["variant"].unique()]
    return in_order.reset_index()
