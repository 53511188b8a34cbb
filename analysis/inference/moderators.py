"""Whether effects differ between kinds of people: cohorts, or those who gave different answers."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from analysis.inference.contrasts import Contrast
from analysis.inference.effects import Effect, Sample
from analysis.plan import COHORT
from analysis.tables.answers import Answers

MOST_KINDS = 10  # the commonest are compared


def kinds_of_people(name: str, values: pd.Series) -> pd.Series:
    """Numbers with more than two values are split at their median, as evenly as ties allow."""
    numbers = pd.to_numeric(values, errors="coerce")
    if name == COHORT or numbers.isna().any() or numbers.nunique() <= 2:
        return values
    shares_below = numbers.value_counts(normalize=True).sort_index().cumsum()
    cut = (shares_below - 0.5).abs().idxmin()
    return (numbers > cut).map({False: f"up to {cut:g}", True: f"above {cut:g}"})


@dataclass(frozen=True)
class Moderator:
    name: str
    values: pd.Series  # by participant
    answers: Answers

    @cached_property
    def kind_of(self) -> pd.Series:
        """For each participant who counts."""
        counted = self.values.reindex(self.answers.included["participant"].unique())
        return kinds_of_people(self.name, counted.dropna())

    @cached_property
    def kinds(self) -> list[str]:
        """The commonest first: the others are compared with it."""
        sizes = self.kind_of.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        return list(sizes.index[:MOST_KINDS])

    @cached_property
    def sample(self) -> Sample:
        table = self.answers.included
        kind = table["participant"].map(self.kind_of).astype("str")
        table = table.assign(variant=table["variant"] + " for " + kind)[kind.isin(self.kinds)]
        return Sample(self.answers, table.assign(cohort="") if self.name == COHORT else table)

    def differences(self, contrasts: list[Contrast]) -> list[Effect]:
        if len(self.kinds) < 2:
            return [self.untestable(contrast) for contrast in contrasts]
        effects = []
        for contrast in contrasts:
            for kind in self.kinds[1:]:
                first = self.kinds[0]
                moderated = Contrast(
                    term=f"{contrast.term}:{self.name}",
                    a=first,
                    b=kind,
                    coefficients=among(contrast, first, sign=-1) | among(contrast, kind, sign=1),
                    effect=contrast.label,
                    scope=self.name,
                    over="people",
                )
                effects.append(self.sample.effect(moderated))
        return effects

    def untestable(self, contrast: Contrast) -> Effect:
        term = f"{contrast.term}:{self.name}"
        moderated = Contrast(term, "others", "some", {}, contrast.label, self.name, "people")
        return Effect(self.answers, moderated, obstacle="there aren't two kinds of participant")

    def in_each_kind(self, contrasts: list[Contrast]) -> list[Effect]:
        effects = []
        for contrast in contrasts:
            for kind in self.kinds:
                scope = "; ".join(filter(None, [f"{self.name} {kind}", contrast.scope]))
                own = replace(contrast, coefficients=among(contrast, kind, sign=1), scope=scope)
                effects.append(self.sample.effect(own))
        return effects


def among(contrast: Contrast, kind: str, sign: int) -> dict[str, float]:
    return {f"{cell} for {kind}": sign * value for cell, value in contrast.coefficients.items()}
