"""How good a bundle's model and explanations are, from its tables alone."""

import numpy as np
import pandas as pd
from scipy import special

from explainers.bundle.reader import Bundle

LEVELS = np.arange(1, 10) / 10
CONFIDENT = 0.9  # a probability of the predicted class
NARROW = 0.2  # a predictive deviation, as a share of the target's
HARDLY_EVER = 0.1  # a share of the test items


def model_quality(bundle: Bundle) -> dict[str, float]:
    items = bundle.items
    if not {"prediction", "target"} <= set(items):
        return {}
    if bundle.manifest.target.type == "category":
        commonest = items["target"].value_counts(normalize=True).max()
        return {
            "accuracy": (items["prediction"] == items["target"]).mean(),
            "commonest class": commonest,
        }
    true = items["target"].astype(float)
    error = np.sqrt(((items["prediction"].astype(float) - true) ** 2).mean())
    return {"RMSE": error, "RMSE in standard deviations": error / true.std(ddof=0)}


def hardly_ever_unsure(bundle: Bundle) -> str:
    """A sentence that says so, if the model is and the bundle shows it."""
    items = bundle.items
    if "confidence" in items:
        sure = items["confidence"] >= CONFIDENT
        how = f"it gives its prediction {CONFIDENT:.0%} or more"
    elif bundle.manifest.target.type == "number" and bundle.manifest.recipe and "total" in items:
        sure = items["total"] <= NARROW * items["target"].astype(float).std()
        how = f"its standard deviation is at most {NARROW:.0%} of the target's"
    else:
        return ""
    if (~sure).mean() >= HARDLY_EVER:
        return ""
    return (
        f"The model is hardly ever unsure: {how} for {sure.sum():,} of {len(sure):,} test items. "
        "Its rejected items are only the least certain ones, so most of them are not in real doubt."
    )


def calibration(bundle: Bundle) -> pd.DataFrame:
    """What the model `claims` against what is `observed`: of classes, or of central intervals."""
    items = bundle.items
    if "confidence" in items:
        table = pd.DataFrame(
            {"claims": items["confidence"], "observed": items["prediction"] == items["target"]}
        )
        return table.groupby(
            pd.qcut(table["claims"], min(10, 1 + len(table) // 30), duplicates="drop")
        ).mean()
    if bundle.manifest.target.type == "category" or bundle.manifest.recipe is None:
        return pd.DataFrame()
    scores = (items["prediction"].astype(float) - items["target"].astype(float)).abs() / items[
        "total"
    ]
    return pd.DataFrame(
        {
            "claims": LEVELS,
            "observed": [(scores <= special.ndtri(0.5 + p / 2)).mean() for p in LEVELS],
        }
    )


def method_quality(bundle: Bundle) -> pd.DataFrame:
    """By kind and method. `merit` is the paper's fall in uncertainty over L1 distance."""
    rows, items, space = [], bundle.items, bundle.manifest.space
    for kind, cut in bundle.manifest.thresholds.items():
        rejected = items[bundle.is_rejected(kind)]
        for method in bundle.manifest.changing_methods:
            found = bundle.explained(method, kind).query("rank == 0 and item in @rejected.index")
            found = found.reindex(columns=["item", "content", "uncertainty", "distance", "gap"])
            at = items.index.get_indexer(pd.Index(found["item"]))
            fall = items[kind].to_numpy()[at] - found["uncertainty"]
            changed = pd.Series((space.unpack(found["content"]) != bundle.values[at]).sum(1))
            rows.append(
                {
                    "kind": kind,
                    "method": method,
                    "rejected": len(rejected),
                    "without": len(rejected) - len(found),
                    "valid": (found["uncertainty"] <= cut).sum() / len(rejected)
                    if len(rejected)
                    else np.nan,
                    "changed": changed.mean(),
                    "distance": found["distance"].mean(),
                    "merit": (fall / found["distance"]).mean(),
                    "gap": found["gap"].mean(),
                    "own_gap": rejected["gap"].mean() if "gap" in rejected else np.nan,
                }
            )
    return pd.DataFrame(rows)
