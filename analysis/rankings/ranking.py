"""All that is computed from the judgements on one criterion."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis.rankings import units
from analysis.rankings.agreement import alpha_of, judge_agreement
from analysis.rankings.biases import biases_of
from analysis.rankings.standings import Standings, standings_of
from analysis.tables.answers import Status
from analysis.tables.judgements import Judgements


@dataclass(frozen=True)
class Ranking:
    judgements: Judgements
    status: Status

    @property
    def is_comparison(self) -> bool:
        return self.judgements.kind == "comparisons"

    @property
    def measure(self) -> str:
        """The column of `systems` that has the intervals."""
        return "strength" if self.is_comparison else "mean"

    @cached_property
    def standings(self) -> Standings:
        return standings_of(self.judgements, self.status.sequential)

    @property
    def systems(self) -> pd.DataFrame:
        return self.standings.systems

    @property
    def pairs(self) -> pd.DataFrame:
        return self.standings.pairs

    @cached_property
    def raters(self) -> int:
        return int(self.judgements.table["participant"].nunique())

    @cached_property
    def prompts(self) -> int:
        return int(self.judgements.table["item"].nunique())

    @cached_property
    def biases(self) -> pd.DataFrame:
        return biases_of(self.judgements, self.status.sequential)

    @cached_property
    def units(self) -> pd.DataFrame:
        return units.units_of(self.judgements, self.systems["system"].tolist())

    @cached_property
    def coverage(self) -> pd.DataFrame:
        return units.coverage(self.units)

    @cached_property
    def alpha(self) -> pd.DataFrame:
        return alpha_of(self.units, self.judgements.level, self.is_comparison)

    @cached_property
    def judge(self) -> pd.DataFrame:
        return judge_agreement(self.units, self.judgements.kind)

    @cached_property
    def rater_agreement(self) -> pd.DataFrame:
        return units.raters_against_the_rest(self.units, self.judgements.kind)

    @cached_property
    def disputed(self) -> pd.DataFrame:
        return units.most_disputed(self.units)
