"""Forecast the prediction: which class, or what number, will the model give for this item?"""

from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from explainers.common.errors import InputError
from surveys.studyfile.wording import Wording, fill
from surveys.tasktypes.base import Fields
from surveys.tasktypes.forecast import Forecast

if TYPE_CHECKING:
    import pandas as pd

    from explainers.bundle.reader import Bundle

BORDERLINE = 0.55  # a predicted class with less probability is too close a call to ask about


def bands(numbers: pd.Series) -> pd.Series:
    """Thirds of the usual range. Thirds by rank would let one guess at the mode answer most."""
    low, high = numbers.quantile([0.05, 0.95])
    third = (high - low) / 3
    band = (numbers > low + third).astype(int) + (numbers > high - third)
    return band.map({0: "low", 1: "middling", 2: "high"})


class ForecastPrediction(Forecast):
    task: Literal["prediction"] = "prediction"
    tolerance: float | None = Field(
        None,
        gt=0,
        description="A number this close counts as right. By default, half the predictions' "
        "standard deviation.",
    )

    def candidates(self, bundle: Bundle, sets: int) -> pd.DataFrame:
        items = bundle.items
        if "prediction" not in items or items["prediction"].isna().any():
            raise InputError("the bundle has no prediction for its items")
        pool = items["prediction"].to_frame("truth").assign(stratum="", askable=True)
        if bundle.manifest.target.type == "number":
            pool["label"] = bands(pool["truth"].astype(float))
        else:
            pool["label"] = pool["truth"]
            if "confidence" in items:
                pool["askable"] = items["confidence"] >= BORDERLINE
        counts = pool.groupby("label")["askable"].transform("sum")
        wanted = (0 if self.paired else self.context) + self.practice + sets * self.questions
        pool = pool[counts > wanted / max(pool["label"][counts > 0].nunique(), 1) + 1]
        if pool["label"].nunique() < 2:
            raise InputError(
                "the model doesn't give two clearly different predictions often enough; ask fewer "
                "questions"
            )
        return pool

    def tolerance_in(self, bundle: Bundle) -> float | None:
        if bundle.manifest.target.type != "number":
            return None
        half_sd = bundle.items["prediction"].astype(float).std() / 2
        return self.tolerance or float(f"{half_sd:.2g}")  # participants are told this number

    def asking(self, bundle: Bundle, candidates: pd.DataFrame, words: Wording) -> Fields:
        target = bundle.manifest.target
        asking = {
            "name": f"{bundle.manifest.name} prediction",
            "tell": "",
            "prompt": fill(words.ask_prediction, target=words.term(target.label)),
        }
        if target.type == "number":
            predictions = bundle.items["prediction"].astype(float)
            low, high = target.text(predictions.agg(["min", "max"]).to_numpy())
            tolerance = self.tolerance_in(bundle)
            scale = fill(
                words.number_scale,
                low=low,
                high=target.readable(high, words.term),
                tolerance=f"{Decimal(str(tolerance)).normalize():f}",
            )
            return asking | {"tolerance": tolerance, "scale": scale}
        used = [level for level in target.levels if (candidates["truth"] == level).any()]
        return asking | {"options": [[level, words.term(target.readable(level))] for level in used]}

    def truths_after(self, bundle: Bundle, changed: pd.DataFrame) -> pd.Series:
        """Missing where the bundle doesn't say."""
        return changed.reindex(columns=["prediction"])["prediction"]

    def verdict(self, bundle: Bundle, truth: str, changed: bool, words: Wording) -> Fields:
        if not isinstance(truth, str):
            raise InputError("the bundle doesn't say what the model predicts for its changed items")
        readable = bundle.manifest.target.readable(truth, words.term)
        text = fill(words.then_predicts if changed else words.predicts, prediction=readable)
        return {"truth": truth, "tone": "plain", "text": text}
