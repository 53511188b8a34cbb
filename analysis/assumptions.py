"""A study as imagined, for planning its size."""

import math
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from analysis.plan import ALPHA

LARGEST_SIZE = 400  # participants a variant that a page simulates; power only grows beyond it

Design = Literal["between", "within", "before-after", "factorial", "mixed"]
WITHIN = ("within", "mixed")


def design_for(is_within: bool, has_baseline: bool) -> Design:
    """For two levels of one factor."""
    if is_within:
        return "within"
    return "before-after" if has_baseline else "between"


class Assumptions(BaseModel):
    """Standard deviations are in logits."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    design: Design = Field(
        "between",
        description="factorial is 2 x 2 between subjects. mixed is 2 x 2 with one factor within, "
        "and tests the other one or their interaction; for the factor within, choose within.",
    )
    interaction: bool = Field(
        False,
        description="For a 2 x 2: the effect is there at one level of the second factor only. "
        "Otherwise it is the first factor's, at both.",
    )
    baseline: float = Field(0.61, ge=0.01, le=0.99, description="Accuracy without the explanation.")
    treated: float = Field(0.67, ge=0.01, le=0.99, description="Accuracy with it.")
    questions: int = Field(24, ge=2, le=200, description="Questions for each participant.")
    variants: int = Field(
        2, ge=2, le=50, description="With more than two, each pair is tested more strictly."
    )
    tests: int | None = Field(
        None, ge=1, le=2000, description="How many tests share the correction, if not all of them."
    )
    participants: int | None = Field(
        None, ge=2, le=LARGEST_SIZE, description="A size of your own to try, for each variant."
    )
    participant_sd: float = Field(0.5, ge=0, le=5, description="How much people differ, in logits.")
    item_sd: float = Field(1.0, ge=0, le=5, description="How much questions differ, in logits.")
    effect_sd: float = Field(
        0.3, ge=0, le=5, description="How much the effect differs between questions, in logits."
    )
    slope_sd: float = Field(
        0.3,
        ge=0,
        le=5,
        description="How much people differ in their change from one variant, or from before, to "
        "the next, in logits.",
    )
    rating_effect: float | None = Field(
        None,
        ge=-5,
        le=5,
        description="For a rating or a scale in place of accuracy: the effect, in standard "
        "deviations.",
    )
    correlation: float = Field(0.5, ge=0, le=0.99, description="Between one person's two ratings.")
    pay: float = Field(12.0, ge=0, description="Pay for an hour, in any currency, with fees.")
    seconds: float = Field(20.0, gt=0, description="Seconds for each question.")
    overhead: float = Field(3.0, ge=0, description="Minutes for consent and instructions.")

    @model_validator(mode="after")
    def consistent(self) -> Self:
        if self.interaction and not self.is_two_by_two:
            raise ValueError("interaction: choose a factorial or mixed design to test one")
        if self.is_two_by_two and self.variants not in (2, 4):
            raise ValueError("variants: a factorial or mixed design is 2 x 2")
        return self

    @property
    def is_two_by_two(self) -> bool:
        return self.design in ("factorial", "mixed")

    @property
    def is_rating(self) -> bool:
        return self.rating_effect is not None

    @property
    def effect(self) -> float:
        return self.treated - self.baseline if self.rating_effect is None else self.rating_effect

    @property
    def periods(self) -> int:
        """How many variants one person gets."""
        return {"within": self.variants, "mixed": 2}.get(self.design, 1)

    @property
    def arms(self) -> int:
        return (4 if self.is_two_by_two else self.variants) // self.periods

    @property
    def who(self) -> str:
        """What a size counts."""
        names = {"within": "participants in all", "mixed": "participants in each of two groups"}
        return names.get(self.design, "participants a variant")

    @property
    def tested_arms(self) -> int:
        return self.arms if self.is_two_by_two else min(self.arms, 2)

    @property
    def own_slope_sd(self) -> float:
        """It plays no part where a person is measured just once."""
        return self.slope_sd if self.periods > 1 or self.design == "before-after" else 0

    @property
    def alpha(self) -> float:
        """The level that Holm's correction asks of the strongest effect."""
        every_test = 3 if self.is_two_by_two else math.comb(self.variants, 2)
        return ALPHA / (self.tests or every_test)
