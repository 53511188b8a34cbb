"""How many prompts and raters tell two systems apart."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from analysis.planning.curves import WANTED, TextTable
from analysis.planning.ranking_simulation import power
from analysis.ranking_assumptions import RankingAssumptions
from explainers.common.errors import InputError

PROMPTS = [25, 50, 100, 200, 400]
RATERS = [3, 5, 10, 20, 50]
STUDIES = 400
MOST_STUDIES = 10_000


class Size(NamedTuple):
    prompts: int
    raters: int
    power: float
    judgements: int  # in the whole study, on one criterion

    def describe(self) -> str:
        return (
            f"{self.prompts:,} prompts and {self.raters:,} raters give about {self.power:.0%} "
            f"power, with {self.judgements:,} judgements in all"
        )


@dataclass(frozen=True)
class RankingPlan:
    assumed: RankingAssumptions
    sizes: list[Size]  # by prompts and then by raters, fewest first
    studies: int  # simulated for each size

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.sizes)

    @property
    def advice(self) -> str:
        assumed = self.assumed
        if not assumed.has_effect:
            return "No difference is assumed, so these figures are the rate of false alarms."
        sentences = [
            f"Your size: {size.describe()}."
            for size in self.sizes
            if (size.prompts, size.raters) == (assumed.prompts, assumed.raters)
        ]
        if enough := [size for size in self.sizes if size.power >= WANTED]:
            sentences.append(f"The least tried that reaches {WANTED:.0%}: {enough[0].describe()}.")
        else:
            sentences.append(f"No size tried reaches {WANTED:.0%}: {self.sizes[-1].describe()}.")
        if assumed.systems > 2:
            sentences.append(
                "This counts only the two systems' own judgements, at the strictest level of the "
                "correction, so the study will tend to have more power."
            )
        return " ".join(sentences)

    def tabulated(self) -> TextTable:
        """A row for each number of prompts, and a column for each number of raters."""
        raters = sorted({size.raters for size in self.sizes})
        rows: dict[int, list[str]] = {}
        for size in self.sizes:
            row = rows.setdefault(size.prompts, [f"{size.prompts:,}", f"{size.judgements:,}"])
            row.append(f"{size.power:.0%}")
        header = ["Prompts", "Judgements", *(f"{count:,} raters" for count in raters)]
        return TextTable(header, list(rows.values()))

    def to_dict(self) -> dict[str, Any]:
        return {
            "assumptions": self.assumed.model_dump(),
            "simulated_studies": self.studies,
            "sizes": [size._asdict() for size in self.sizes],
            "advice": self.advice,
        }


def plan_ranking(assumed: RankingAssumptions, studies: int = STUDIES) -> RankingPlan:
    """The power of the report's test, at the usual sizes and at the assumed one."""
    if not 1 <= studies <= MOST_STUDIES:
        raise InputError(f"Simulate from 1 to {MOST_STUDIES:,} studies for each size.")
    sizes = [
        Size(
            prompts=prompts,
            raters=raters,
            power=power(assumed, prompts, raters, studies),
            judgements=prompts * assumed.units * assumed.judgements,
        )
        for prompts in sorted({*PROMPTS, assumed.prompts or PROMPTS[0]})
        for raters in sorted({*RATERS, assumed.raters or RATERS[0]})
        if raters >= assumed.judgements
    ]
    return RankingPlan(assumed, sizes, studies)
