"""Which items are clearly certain or uncertain, and how that is put to participants."""

import pandas as pd

from explainers.common.errors import InputError, listing
from surveys.display.forms import Verdict
from surveys.display.verdicts import CERTAINTY, certainty_verdict
from surveys.tasktypes.base.designer import Setting
from surveys.tasktypes.base.scoring import Option
from surveys.tasktypes.forecast.designer import ForecastDesigner
from surveys.tasktypes.forecast.target import Asking, Target
from surveys.tasktypes.uncertainty.block import ForecastUncertainty


class Uncertainty(Target[ForecastUncertainty]):
    def candidates(self, question_sets: int) -> pd.DataFrame:
        truths = self.bundle.is_rejected(self.block.uncertainty).map(CERTAINTY)
        table = truths.to_frame("truth").assign(
            label=truths, stratum="", askable=True, tag=self.bundle.items.get("tag", "")
        )
        self.require_tags(set(table["tag"]))
        if self.block.margin:
            table = table[~self.borderline()]
        wanted = {"certain": self.block.certain_from, "uncertain": self.block.uncertain_from}
        for label, tags in wanted.items():
            if tags:
                table = table[(table["label"] != label) | table["tag"].isin(tags)]
                table["stratum"] = table["stratum"].mask(table["label"] == label, table["tag"])
            if not (table["label"] == label).any():
                raise InputError(
                    f"the bundle has no clearly {label} items; lower `margin` or use more data"
                )
        return table

    def require_tags(self, present: set[str]) -> None:
        unknown = {*self.block.certain_from, *self.block.uncertain_from} - present
        if unknown:
            raise InputError(
                f"no item has the tag {listing(sorted(unknown))}; the tags are "
                f"{listing(sorted(present))}"
            )

    def borderline(self) -> pd.Series:
        uncertainty = self.bundle.items[self.block.uncertainty]
        threshold_rank = 1 - self.bundle.is_rejected(self.block.uncertainty).mean()
        margin = self.block.margin / 100
        low = uncertainty.quantile(max(threshold_rank - margin, 0))
        high = uncertainty.quantile(min(threshold_rank + margin, 1))
        return uncertainty.between(low, high)

    def asking(self, candidates: pd.DataFrame) -> Asking:
        words = self.words
        tell = {"total": words.total, "aleatoric": words.aleatoric, "epistemic": words.epistemic}
        return Asking(
            name=f"{self.bundle.manifest.name} {self.block.uncertainty}",
            tell=tell[self.block.uncertainty],
            prompt=words.ask_uncertainty,
            options=[Option("certain", words.certain), Option("uncertain", words.uncertain)],
        )

    def truths_after(self, changed: pd.DataFrame) -> pd.Series:
        rejected = changed["uncertainty"] > self.bundle.threshold(self.block.uncertainty)
        return rejected.map(CERTAINTY)

    def verdict(self, truth: str, changed: bool) -> Verdict:
        return certainty_verdict(truth == "uncertain", changed, self.words)


class UncertaintyDesigner(ForecastDesigner[ForecastUncertainty]):
    def target(self, study: Setting) -> Uncertainty:
        return Uncertainty(self.block, study.bundle(self.block), study.words, tuple(study.methods))
