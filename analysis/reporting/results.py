"""All that is computed from a table of answers. Each part is worked out when it is first needed."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.descriptives import breakdowns, choices, corrections
from analysis.descriptives.flow import dropout_p, participant_flow
from analysis.inference.comparisons import compare_variants
from analysis.inference.groups import by_block, by_group
from analysis.inference.mixed import MixedModel, family_for, fit_mixed
from analysis.plan import ALPHA
from analysis.stopping import CAVEATS, Stopping
from analysis.tables.answers import Answers

DETAILS = {
    "curves": corrections.curves,
    "corrections": corrections.counts,
    "detection": choices.detection,
    "confusion": choices.confusion,
    "items": breakdowns.difficulty,
    "timing": breakdowns.timing,
    "confidence": breakdowns.confidence,
    "agreement": choices.agreement,
}


@dataclass(frozen=True)
class Results:
    answers: Answers
    people: pd.DataFrame | None = None  # all who consented: variant, finished and excluded
    title: str = "Study results"
    remarks: tuple[str, ...] = ()
    before_consent: dict[str, int] | None = None  # how many started, and how many declined

    @cached_property
    def groups(self) -> pd.DataFrame:
        return by_group(self.answers)

    @cached_property
    def blocks(self) -> pd.DataFrame:
        return by_block(self.answers)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return compare_variants(self.answers, self.answers.included)

    @cached_property
    def without_exclusions(self) -> pd.DataFrame:
        """The comparisons with everybody in; empty if no answers were left out."""
        if (self.answers.table["excluded"] == "").all():
            return self.comparisons.head(0)
        return compare_variants(self.answers, self.answers.table)

    @cached_property
    def mixed_model(self) -> MixedModel:
        return self.fit(self.answers.included, self.answers.binary)

    @cached_property
    def time_model(self) -> MixedModel:
        timed = self.answers.included.query("seconds > 0")
        return self.fit(timed.assign(y=np.log(timed["seconds"])), binary=False)

    def fit(self, table: pd.DataFrame, binary: bool) -> MixedModel:
        if self.answers.sequential:
            problem = "its standard errors don't allow for repeated looks"
            return MixedModel(family_for(binary), problem=problem)
        return fit_mixed(table, self.answers.variants, binary)

    @cached_property
    def flow(self) -> pd.DataFrame:
        return participant_flow(self.answers, self.people)

    @cached_property
    def dropout_p(self) -> float | None:
        return dropout_p(self.flow)

    @cached_property
    def details(self) -> dict[str, pd.DataFrame]:
        """The exploratory tables, with the variants in their order."""
        table = self.answers.included
        if table.empty:
            return {name: pd.DataFrame() for name in DETAILS}
        positions = {variant: position for position, variant in enumerate(self.answers.variants)}
        table = table.sort_values("variant", key=lambda names: names.map(positions), kind="stable")
        return {name: describe(table) for name, describe in DETAILS.items()}

    @cached_property
    def notes(self) -> list[str]:
        """What a reader must know before any number."""
        answers = self.answers
        notes = []
        if answers.simulated:
            notes.append("SIMULATED participants. Nothing here is evidence about people.")
        if answers.recruiting:
            notes.append(
                "Still recruiting. The intervals for differences are wider so that they stay valid "
                "however often you look. There are no p-values meanwhile."
            )
        if not answers.planned and not answers.table.empty:
            notes.append(f"Exploratory: no frozen plan names “{answers.outcome}” as the outcome.")
        if self.dropout_p is not None and self.dropout_p < ALPHA:
            notes.append(
                "Variants lost different shares of their participants, which can itself cause a "
                "difference. See who took part."
            )
        if answers.stopping in CAVEATS:
            notes.append(CAVEATS[answers.stopping])
        return [*notes, *self.remarks]

    @property
    def short_notes(self) -> list[str]:
        """The least of `notes` that a table or a plot must carry when it is used on its own."""
        notes = []
        if self.answers.simulated:
            notes.append("Simulated participants")
        if self.answers.recruiting:
            notes.append("Interim")
        if self.answers.stopping == Stopping.EXTENDED:
            notes.append("Extended after its final test")
        return notes

    def to_dict(self) -> dict[str, Any]:
        exploratory: dict[str, Any] = {name: records(table) for name, table in self.details.items()}
        exploratory["log_seconds_model"] = model_as_dict(self.time_model)
        return {
            "outcome": self.answers.outcome,
            "planned": self.answers.planned,
            "simulated": self.answers.simulated,
            "recruiting": self.answers.recruiting,
            "stopping": self.answers.stopping,
            "notes": self.notes,
            "groups": records(self.groups),
            "blocks": records(self.blocks),
            "comparisons": records(self.comparisons),
            "comparisons_without_exclusions": records(self.without_exclusions),
            "mixed_model": model_as_dict(self.mixed_model),
            "flow": records(self.flow),
            "before_consent": self.before_consent,
            "dropout_p": self.dropout_p,
            "exploratory": exploratory,
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False)


def model_as_dict(model: MixedModel) -> dict[str, Any]:
    return {
        "family": model.family,
        "terms": records(model.terms),
        "sd": {name: float(value) for name, value in model.sd.items()},
        "problem": model.problem,
    }


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """The rows as JSON can hold them, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")
