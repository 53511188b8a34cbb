"""Which predictions are clear enough to ask about, and how they are put to participants."""

from decimal import Decimal
from functools import cached_property

import pandas as pd

from explainers.common.errors import InputError
from explainers.data.schema import Number
from surveys.display.aids import is_for_any_item
from surveys.display.forms import Verdict
from surveys.display.wording import fill
from surveys.tasktypes.base.designer import Setting
from surveys.tasktypes.base.scoring import Option, usual_tolerance
from surveys.tasktypes.forecast.designer import ForecastDesigner
from surveys.tasktypes.forecast.target import Asking, Target
from surveys.tasktypes.prediction.block import ForecastPrediction

BORDERLINE = 0.55  # a predicted class with less probability is too close a call to ask about


def bands(numbers: pd.Series) -> pd.Series:
    """Thirds of the usual range. Thirds by rank would let one guess at the mode answer most."""
    low, high = numbers.quantile([0.05, 0.95])
    third = (high - low) / 3
    labels = pd.Series("low", numbers.index)
    labels[numbers > low + third] = "middling"
    labels[numbers > high - third] = "high"
    return labels


class Prediction(Target[ForecastPrediction]):
    @cached_property
    def offers(self) -> list[str]:
        """Each example's verdict gives its prediction already."""
        manifest = self.bundle.manifest
        said = [] if self.has_top_few else manifest.aids_in("prediction")[:1]
        names = [name for name in manifest.aids if name not in said + manifest.aids_in("concepts")]
        if not manifest.uncertainty:
            return names
        # Such blocks have always been frozen with just the methods on offer.
        wanted = {*manifest.methods, *self.block.show, *self.listed}
        return [name for name in names if name in wanted]

    @property
    def has_top_few(self) -> bool:
        names = self.bundle.manifest.aids_in("prediction")
        return bool(names) and bool(self.bundle.aid(names[0])["rank"].any())

    @cached_property
    def for_any_item(self) -> list[str]:
        return [name for name in self.offers if is_for_any_item(self.bundle, name)]

    @property
    def everyone(self) -> list[str]:
        return [name for name in self.block.show if name in self.offers]

    def candidates(self, question_sets: int) -> pd.DataFrame:
        items = self.bundle.items
        if "prediction" not in items or items["prediction"].isna().any():
            raise InputError(
                "the bundle has no prediction for its items. In a table, name its column with "
                "`advice`"
            )
        if "options" in items:
            raise InputError("a prediction can't be forecast among options that differ by item")
        table = items["prediction"].to_frame("truth").assign(stratum="", askable=True)
        if self.bundle.manifest.require_target().type == "number":
            table["label"] = bands(table["truth"].astype(float))
        else:
            table["label"] = table["truth"]
            if "confidence" in items:
                table["askable"] = ~(items["confidence"] < BORDERLINE)
        table = self.without_rare_labels(table, question_sets)
        if table["label"].nunique() < 2:
            raise InputError(
                "the model doesn't give two clearly different predictions often enough; ask fewer "
                "questions"
            )
        return table

    def without_rare_labels(self, table: pd.DataFrame, question_sets: int) -> pd.DataFrame:
        """Those with too few askable items for their share of the block."""
        block = self.block
        context = 0 if block.paired else block.context
        wanted = context + block.practice + question_sets * block.questions
        askable = table.groupby("label")["askable"].transform("sum")
        labels = max(table["label"][askable > 0].nunique(), 1)
        return table[askable > wanted / labels + 1]

    def tolerance(self) -> float | None:
        if self.bundle.manifest.require_target().type != "number":
            return None
        deviation = self.bundle.items["prediction"].astype(float).std()
        return self.block.tolerance or usual_tolerance(deviation)

    def asking(self, candidates: pd.DataFrame) -> Asking:
        target = self.bundle.manifest.require_target()
        name = f"{self.bundle.manifest.name} prediction"
        prompt = fill(self.words.ask_prediction, target=self.words.term(target.label))
        if target.type == "number":
            scale = self.scale(target)
            return Asking(
                name=name, tell="", prompt=prompt, tolerance=self.tolerance(), scale=scale
            )
        used = set(candidates["truth"])
        options = [
            Option(level, self.words.term(target.readable(level)))
            for level in target.levels
            if level in used
        ]
        return Asking(name=name, tell="", prompt=prompt, options=options)

    def scale(self, target: Number) -> str:
        predictions = self.bundle.items["prediction"].astype(float)
        low, high = target.text(predictions.agg(["min", "max"]).to_numpy())
        return fill(
            self.words.number_scale,
            low=low,
            high=target.readable(high, self.words.term),
            tolerance=f"{Decimal(str(self.tolerance())).normalize():f}",
        )

    def truths_after(self, changed: pd.DataFrame) -> pd.Series:
        """Missing where the bundle doesn't say."""
        return changed.reindex(columns=["prediction"])["prediction"]

    def verdict(self, truth: str, changed: bool) -> Verdict:
        if not isinstance(truth, str):
            raise InputError("the bundle doesn't say what the model predicts for its changed items")
        readable = self.bundle.manifest.require_target().readable(truth, self.words.term)
        sentence = self.words.then_predicts if changed else self.words.predicts
        return Verdict(truth=truth, tone="plain", text=fill(sentence, prediction=readable))


class PredictionDesigner(ForecastDesigner[ForecastPrediction]):
    def target(self, study: Setting) -> Prediction:
        return Prediction(self.block, study.bundle(self.block), study.words, tuple(study.methods))
