"""A study of two systems' outputs as imagined, for planning its size."""

import math
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from analysis.plan import ALPHA


class RankingAssumptions(BaseModel):
    """Standard deviations are in log-odds for comparisons, and in scale points for ratings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    task: Literal["compare", "rate"] = Field(
        "compare", description="Two outputs side by side, or one output on a scale."
    )
    win_rate: float = Field(
        0.6,
        ge=0.05,
        le=0.95,
        description="For compare: how often one system beats the other, with a tie as half.",
    )
    ties: float = Field(0.1, ge=0, le=0.8, description="For compare: the share of ties.")
    difference: float = Field(
        0.3, ge=-100, le=100, description="For rate: the difference in mean rating."
    )
    systems: int = Field(
        2, ge=2, le=100, description="With more than two, each pair is tested more strictly."
    )
    judgements: int = Field(
        3, ge=1, le=10, description="How many people judge each pair of outputs, or each output."
    )
    prompts: int | None = Field(None, ge=3, le=2000, description="A number of prompts to try.")
    raters: int | None = Field(None, ge=2, le=2000, description="A number of raters to try.")
    prompt_sd: float = Field(
        1.0,
        ge=0,
        le=50,
        description="How much the lead of one system differs between prompts: in log-odds for "
        "compare, and in points for rate.",
    )
    rater_sd: float = Field(
        0.3, ge=0, le=50, description="How much that lead differs between raters, in the same unit."
    )
    leniency_sd: float = Field(
        0.5, ge=0, le=50, description="For rate: how much raters differ in their usual rating."
    )
    noise_sd: float = Field(
        0.8, ge=0.01, le=50, description="For rate: how much one rating varies beyond all that."
    )

    @model_validator(mode="after")
    def consistent(self) -> Self:
        if self.task == "compare" and self.ties / 2 >= min(self.win_rate, 1 - self.win_rate):
            raise ValueError("ties: with so many, each as half a win, that win rate can't be")
        if self.raters is not None and self.raters < self.judgements:
            raise ValueError("raters: there must be at least as many as judgements of each output")
        return self

    @property
    def has_effect(self) -> bool:
        return self.win_rate != 0.5 if self.task == "compare" else self.difference != 0

    @property
    def alpha(self) -> float:
        """The level that Holm's correction asks of the clearest pair."""
        return ALPHA / math.comb(self.systems, 2)

    @property
    def units(self) -> int:
        """What there is to judge for each prompt."""
        return math.comb(self.systems, 2) if self.task == "compare" else self.systems
