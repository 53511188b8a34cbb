"""Every test of a dataset, sorted into families. Each is worked out when it is first needed."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis.inference import contrasts
from analysis.inference.changes import changes
from analysis.inference.contrasts import Contrast
from analysis.inference.effects import Effect, Sample
from analysis.inference.families import as_table, judged
from analysis.inference.moderators import Moderator
from analysis.inference.verdicts import Finding
from analysis.plan import COHORT
from analysis.tables.answers import Answers
from analysis.tables.dataset import Dataset, dataset_from
from explainers.common.errors import InputError

MOST_UNPLANNED_TESTS = 300


def compare(frame: pd.DataFrame, **options: object) -> pd.DataFrame:
    """A row for each pair of variants: a, b, difference (b - a), ci_low, ci_high, p and more.

    Where contrasts are planned, the rows are those. The options are those of `analyze`.
    """
    return as_comparisons(Tests(dataset_from(frame, **options)).pairs)


def as_comparisons(findings: list[Finding]) -> pd.DataFrame:
    table = as_table(findings).rename(columns={"estimate": "difference"})
    return table.drop(columns=["outcome", "term", "contrast"])


@dataclass(frozen=True)
class Tests:
    dataset: Dataset
    with_excluded: bool = False

    def rows_of(self, answers: Answers) -> pd.DataFrame:
        return answers.table if self.with_excluded else answers.included

    def contrasts_for(self, answers: Answers) -> list[Contrast]:
        """An outcome that is asked once, or of only some variants, allows fewer of them."""
        pairs = self.dataset.contrasts
        try:
            contrasts.planned(self.dataset.layout, pairs)
        except InputError as error:
            raise InputError(f"contrasts: {error}.") from error
        return contrasts.possible(answers.layout, pairs)

    def effects_on(self, answers: Answers) -> list[Effect]:
        """With one variant, all that there is to test is the change from a baseline."""
        if len(answers.variants) == 1:
            return changes(answers, self.rows_of(answers))
        sample = Sample(answers, self.rows_of(answers))
        return [sample.effect(contrast) for contrast in self.contrasts_for(answers)]

    @cached_property
    def primary(self) -> list[Finding]:
        return judged(self.effects_on(self.dataset.primary)) if self.dataset.outcomes else []

    @cached_property
    def secondary(self) -> list[Finding]:
        others = self.dataset.outcomes[1:]
        return judged([effect for answers in others for effect in self.effects_on(answers)])

    @property
    def pairs_are_primary(self) -> bool:
        return bool(self.dataset.contrasts) or len(self.dataset.primary.layout.factors) == 1

    @cached_property
    def pairs(self) -> list[Finding]:
        if self.pairs_are_primary:
            return self.primary
        answers = self.dataset.primary
        sample = Sample(answers, self.rows_of(answers))
        return judged([sample.effect(pair) for pair in contrasts.every_pair(answers.layout)])

    @cached_property
    def changes(self) -> list[Finding]:
        compared = [answers for answers in self.dataset.outcomes if len(answers.variants) > 1]
        return judged([each for answers in compared for each in changes(answers, answers.included)])

    @cached_property
    def moderators(self) -> list[Moderator]:
        """The planned ones, and always the cohort if there are several."""
        primary = self.dataset.primary
        found = [Moderator(*each, primary) for each in self.dataset.moderators.items()]
        cohorts = primary.included.groupby("participant")["cohort"].first()
        tests = cohorts.nunique() * len(self.contrasts_for(primary))
        is_wanted = cohorts.nunique() > 1 and COHORT not in self.dataset.moderators
        if is_wanted and tests <= MOST_UNPLANNED_TESTS:
            found.append(Moderator(COHORT, cohorts, primary))
        return found

    def differences_by(self, planned: bool) -> list[Finding]:
        wanted = self.contrasts_for(self.dataset.primary)
        chosen = [
            each for each in self.moderators if (each.name in self.dataset.moderators) == planned
        ]
        return judged([effect for each in chosen for effect in each.differences(wanted)])

    @cached_property
    def moderation(self) -> list[Finding]:
        return self.differences_by(planned=True)

    @cached_property
    def cohort_differences(self) -> list[Finding]:
        """Where the plan doesn't ask about them."""
        return self.differences_by(planned=False)

    @cached_property
    def in_each_kind(self) -> list[Finding]:
        wanted = self.contrasts_for(self.dataset.primary)
        return judged([effect for each in self.moderators for effect in each.in_each_kind(wanted)])
