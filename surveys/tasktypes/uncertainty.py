"""Forecast the uncertainty: will the model be certain about this item? The CLUE paper's task."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from explainers.common.errors import InputError, listing
from surveys.studyfile.fields import Line
from surveys.studyfile.wording import Wording
from surveys.tasktypes.base import Fields
from surveys.tasktypes.forecast import Forecast

if TYPE_CHECKING:
    import pandas as pd

    from explainers.bundle.reader import Bundle

TRUTHS = {False: "certain", True: "uncertain"}  # by whether the item is rejected


class ForecastUncertainty(Forecast):
    task: Literal["uncertainty"] = "uncertainty"
    margin: float = Field(
        5,
        ge=0,
        le=15,
        description="Percentile points around the threshold that count as borderline.",
    )
    certain_from: list[Line] = Field([], description="Draw certain items evenly from these tags.")
    uncertain_from: list[Line] = Field(
        [], description="Draw uncertain items evenly from these tags."
    )

    def candidates(self, bundle: Bundle, sets: int) -> pd.DataFrame:
        rejected = bundle.is_rejected(self.uncertainty)
        uncertainty = bundle.items[self.uncertainty]
        cut = 1 - rejected.mean()
        margin = self.margin / 100
        low, high = uncertainty.quantile([max(cut - margin, 0), min(cut + margin, 1)])
        pool = rejected.map(TRUTHS).to_frame("truth")
        pool = pool.assign(
            label=pool["truth"], stratum="", askable=True, tag=bundle.items.get("tag", "")
        )
        if unknown := {*self.certain_from, *self.uncertain_from} - set(pool["tag"]):
            raise InputError(
                f"no item has the tag {listing(sorted(unknown))}; the tags are "
                f"{listing(sorted(set(pool['tag'])))}"
            )
        pool = pool[~uncertainty.between(low, high)] if margin else pool
        for label, tags in {"certain": self.certain_from, "uncertain": self.uncertain_from}.items():
            if tags:
                pool = pool[(pool["label"] != label) | pool["tag"].isin(tags)]
                pool["stratum"] = pool["stratum"].mask(pool["label"] == label, pool["tag"])
            if not (pool["label"] == label).any():
                raise InputError(
                    f"the bundle has no clearly {label} items; lower `margin` or use more data"
                )
        return pool

    def asking(self, bundle: Bundle, candidates: pd.DataFrame, words: Wording) -> Fields:
        return {
            "name": f"{bundle.manifest.name} {self.uncertainty}",
            "tell": getattr(words, self.uncertainty),
            "prompt": words.ask_uncertainty,
            "options": [["certain", words.certain], ["uncertain", words.uncertain]],
        }

    def truths_after(self, bundle: Bundle, changed: pd.DataFrame) -> pd.Series:
        return (changed["uncertainty"] > bundle.threshold(self.uncertainty)).map(TRUTHS)

    def verdict(self, bundle: Bundle, truth: str, changed: bool, words: Wording) -> Fields:
        if truth == "certain":
            text = words.then_certain if changed else words.certain
        else:
            text = words.then_uncertain if changed else words.uncertain
        return {"truth": truth, "tone": truth, "text": text}
