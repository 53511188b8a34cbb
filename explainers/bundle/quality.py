"""How good a bundle's model and explanations are, from its tables alone."""

import numpy as np
import pandas as pd
from scipy import special

from explainers.bundle.reader import Bundle
from explainers.common.vocabulary import Kind
from explainers.data.features import Category, Number
from explainers.data.schema import differ

COVERAGES = np.arange(1, 10) / 10  # of the central intervals whose calibration is checked
CONFIDENT = 0.9  # a probability of the predicted class
NARROW = 0.2  # a predictive deviation, as a share of the target's
HARDLY_EVER = 0.1  # a share of the test items


def has_predictions_and_targets(bundle: Bundle) -> bool:
    return {"prediction", "target"} <= set(bundle.items)


def has_predictive_deviation(bundle: Bundle) -> bool:
    """Whether the total uncertainty is known to be a standard deviation in the target's units."""
    manifest = bundle.manifest
    is_trained_here = manifest.recipe is not None
    return isinstance(manifest.target, Number) and is_trained_here and "total" in bundle.items


def model_quality(bundle: Bundle) -> dict[str, float]:
    if not has_predictions_and_targets(bundle):
        return {}
    items = bundle.items
    if isinstance(bundle.manifest.target, Category):
        return {
            "accuracy": (items["prediction"] == items["target"]).mean(),
            "commonest class": items["target"].value_counts(normalize=True).max(),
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
    elif has_predictive_deviation(bundle):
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
    if not has_predictions_and_targets(bundle):
        return pd.DataFrame()
    items = bundle.items
    if "confidence" in items:
        is_right = items["prediction"] == items["target"]
        table = pd.DataFrame({"claims": items["confidence"], "observed": is_right})
        bin_count = min(10, 1 + len(table) // 30)
        return table.groupby(pd.qcut(table["claims"], bin_count, duplicates="drop")).mean()
    if not has_predictive_deviation(bundle):
        return pd.DataFrame()
    errors = items["prediction"].astype(float) - items["target"].astype(float)
    deviations = errors.abs() / items["total"]
    observed = [(deviations <= special.ndtri(0.5 + coverage / 2)).mean() for coverage in COVERAGES]
    return pd.DataFrame({"claims": COVERAGES, "observed": observed})


def method_quality(bundle: Bundle) -> pd.DataFrame:
    """By kind and method. `merit` is the paper's fall in uncertainty over L1 distance."""
    return pd.DataFrame(
        [
            {"kind": kind, "method": method} | change_quality(bundle, method, kind)
            for kind in bundle.manifest.thresholds
            for method in bundle.manifest.changing_methods
        ]
    )


def change_quality(bundle: Bundle, method: str, kind: Kind) -> dict[str, float]:
    """Of the best change for each rejected item."""
    items = bundle.items
    rejected = items[bundle.is_rejected(kind)]
    found = bundle.explained(method, kind)
    best = found[(found["rank"] == 0) & found["item"].isin(rejected.index)]
    best = best.reindex(columns=["item", "content", "uncertainty", "distance", "gap"])
    positions = items.index.get_indexer(pd.Index(best["item"]))
    fall = items[kind].to_numpy()[positions] - best["uncertainty"]
    is_changed = differ(bundle.manifest.space.unpack(best["content"]), bundle.values[positions])
    valid_count = (best["uncertainty"] <= bundle.threshold(kind)).sum()
    return {
        "rejected": len(rejected),
        "without": len(rejected) - len(best),
        "valid": valid_count / len(rejected) if len(rejected) else np.nan,
        "changed": pd.Series(is_changed.sum(1)).mean(),
        "distance": best["distance"].mean(),
        "merit": (fall / best["distance"]).mean(),
        "gap": best["gap"].mean(),
        "own_gap": rejected["gap"].mean() if "gap" in rejected else np.nan,
    }
