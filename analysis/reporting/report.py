"""The whole analysis of a table of answers. Pages, commands, the API and Python all call this."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.descriptives import corrections, details
from analysis.descriptives.flow import dropout_p, participant_flow
from analysis.inference import groups
from analysis.inference.comparisons import compare_variants
from analysis.inference.mixed import MixedModel, fit_mixed
from analysis.plan import ALPHA
from analysis.stopping import CAVEATS, Stopping
from analysis.tables.answers import Answers, tidy

DETAILS = {
    "curves": corrections.curves,
    "corrections": corrections.counts,
    "detection": details.detection,
    "confusion": details.confusion,
    "items": details.difficulty,
    "timing": details.timing,
    "confidence": details.confidence,
    "agreement": details.agreement,
}


@dataclass(frozen=True)
class Report:
    answers: Answers
    people: pd.DataFrame | None = None  # all who consented: variant, finished and excluded
    title: str = "Study results"
    remarks: tuple[str, ...] = ()
    before_consent: dict[str, int] | None = None  # how many started, and how many declined

    @cached_property
    def groups(self) -> pd.DataFrame:
        return groups.by_group(self.answers)

    @cached_property
    def blocks(self) -> pd.DataFrame:
        return groups.by_block(self.answers)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return compare_variants(self.answers, self.answers.included)

    @cached_property
    def without_exclusions(self) -> pd.DataFrame:
        """The comparisons with everybody in; empty if no answers were left out."""
        if (self.answers.table["excluded"] == "").all():
            return self.comparisons[:0]
        return compare_variants(self.answers, self.answers.table)

    @cached_property
    def mixed_model(self) -> MixedModel:
        return self.mixed(self.answers.included, self.answers.binary)

    @cached_property
    def time_model(self) -> MixedModel:
        timed = self.answers.included.query("seconds > 0")
        return self.mixed(timed.assign(y=np.log(timed["seconds"])), binary=False)

    def mixed(self, table: pd.DataFrame, binary: bool) -> MixedModel:
        if self.answers.sequential:
            why = "its standard errors don't allow for repeated looks"
            return MixedModel("logistic" if binary else "linear", problem=why)
        return fit_mixed(table, self.answers.variants, binary)

    @cached_property
    def flow(self) -> pd.DataFrame:
        return participant_flow(self.answers, self.people)

    @cached_property
    def dropout_p(self) -> float | None:
        return dropout_p(self.flow)

    @cached_property
    def details(self) -> dict[str, pd.DataFrame]:
        order = {name: i for i, name in enumerate(self.answers.variants)}
        table = self.answers.included.sort_values(
            "variant", key=lambda v: v.map(order), kind="stable"
        )
        return {
            name: describe(table) if len(table) else pd.DataFrame()
            for name, describe in DETAILS.items()
        }

    @cached_property
    def notes(self) -> list[str]:
        """What a reader must know before any number."""
        answers = self.answers
        notes = {
            "SIMULATED participants. Nothing here is evidence about people.": answers.simulated,
            "Still recruiting. The intervals for differences are wider so that they stay valid "
            "however often you look. There are no p-values meanwhile.": answers.recruiting,
            f"Exploratory: no frozen plan names “{answers.outcome}” as the outcome.": (
                not answers.planned and len(answers.table)
            ),
            "Variants lost different shares of their participants, which can itself cause a "
            "difference. See who took part.": (self.dropout_p or 1) < ALPHA,
        }
        caveats = [CAVEATS[answers.stopping]] if answers.stopping in CAVEATS else []
        return [note for note, applies in notes.items() if applies] + caveats + list(self.remarks)

    @property
    def marks(self) -> list[str]:
        """The least of `notes` that a table or a plot must carry when it travels alone."""
        marks = {
            "Simulated participants": self.answers.simulated,
            "Interim": self.answers.recruiting,
            "Extended after its final test": self.answers.stopping == Stopping.EXTENDED,
        }
        return [mark for mark, applies in marks.items() if applies]

    def to_dict(self) -> dict[str, Any]:
        def model(fit: MixedModel) -> dict[str, Any]:
            sd = {name: float(value) for name, value in fit.sd.items()}
            return {
                "family": fit.family,
                "terms": records(fit.terms),
                "sd": sd,
                "problem": fit.problem,
            }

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
            "mixed_model": model(self.mixed_model),
            "flow": records(self.flow),
            "before_consent": self.before_consent,
            "dropout_p": self.dropout_p,
            "exploratory": {name: records(table) for name, table in self.details.items()}
            | {"log_seconds_model": model(self.time_model)},
        }

    def to_html(self) -> str:
        """One file with everything in it."""
        from analysis.reporting.render import document  # matplotlib is slow to import

        return document(self)

    def to_latex(self) -> str:
        from analysis.reporting.render import latex

        return latex(self)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False)


FORMS = {"html": Report.to_html, "tex": Report.to_latex, "json": Report.to_json}


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def analyze(frame: pd.DataFrame, *, recruiting: bool = False, **columns: str | None) -> Report:
    """`columns` may name the participant, variant, item, outcome and cohort, and the baseline.

    With `recruiting`, differences get intervals that stay valid under repeated looks.
    """
    answers = tidy(frame, **{name: value for name, value in columns.items() if value is not None})
    return Report(replace(answers, recruiting=recruiting or answers.recruiting))


def compare(frame: pd.DataFrame, **options: Any) -> pd.DataFrame:
    """A row for each pair of variants: a, b, difference (b - a), ci_low, ci_high, p and more."""
    return analyze(frame, **options).comparisons
