"""Forecast the prediction: which class, or what number, will the model give for this item?"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from explainers.errors import InputError
from surveys.studyfile.wording import Wording, fill
from surveys.tasktypes.base import Fields
from surveys.tasktypes.forecast import Forecast

if TYPE_CHECKING:
    import pandas as pd

    from explainers.bundle.reader import Bundle

BORDERLINE = 0.55  # a predicted class with less probability than this is all but a coin toss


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
        pool = items["prediction"].to_frame("truth").assign(stratum="")
        # Most methods explain only rejected items, so half of the context is drawn from those.
        pool["context_stratum"] = bundle.is_rejected(self.uncertainty).map(
            {True: "rejected", False: ""}
        )
        if bundle.manifest.target.type == "number":
            third = (pool["truth"].astype(float).rank(pct=True) * 2.999).astype(int)
            return pool.assign(label=third.map({0: "low", 1: "middling", 2: "high"}))
        pool = pool.assign(label=pool["truth"])
        pool = pool[items["confidence"] >= BORDERLINE] if "confidence" in items else pool
        needed = (self.context + self.practice + sets * self.questions) / max(
            pool["label"].nunique(), 1
        )
        pool = pool[pool.groupby("label")["label"].transform("size") > needed + 1]
        if pool["label"].nunique() < 2:
            raise InputError(
                "the model clearly predicts fewer than two classes often enough; ask fewer "
                "questions"
            )
        return pool

    def asking(self, bundle: Bundle, candidates: pd.DataFrame, words: Wording) -> Fields:
        target = bundle.manifest.target
        asking = {
            "name": f"{bundle.manifest.name} prediction",
            "tell": "",
            "prompt": fill(words.ask_prediction, target=words.term(target.label)),
        }
        if target.type == "number":
            return asking | {
                "tolerance": self.tolerance or candidates["truth"].astype(float).std() / 2
            }
        used = [level for level in target.levels if (candidates["truth"] == level).any()]
        return asking | {"options": [[level, words.term(target.readable(level))] for level in used]}

    def verdict(self, bundle: Bundle, row: pd.Series, changed: bool, words: Wording) -> Fields:
        if not isinstance(prediction := row.get("prediction"), str):
            raise InputError("the bundle doesn't say what the model predicts for its changed items")
        readable = bundle.manifest.target.readable(prediction, words.term)
        text = fill(words.then_predicts if changed else words.predicts, prediction=readable)
        return {"truth": prediction, "tone": "plain", "text": text}
