"""What is decided before the data: the analysis plan, and the assumptions behind a study's size."""

import math
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from explainers.common.vocabulary import Frozen

ALPHA = 0.05
LARGEST_SIZE = 400  # participants a variant that a page simulates; power only grows beyond it
COHORT = "cohort"  # as a moderator

Label = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Side = Label | Annotated[list[Label], Field(min_length=1, max_length=50)]  # several are averaged
Contrast = tuple[Side, Side]  # the second less the first


class Outcome(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    measure: Label = Field(
        "correct",
        description="correct, error, confidence or seconds; or the name of a scale or a rating.",
    )
    block: Label | None = Field(None, description="A block's name. Empty means every block.")
    baseline: Label | None = Field(
        None, description="An earlier block with the same measure. Effects are adjusted for it."
    )
    smallest_effect: float | None = Field(
        None,
        gt=0,
        description="The smallest difference that matters, in the measure's units: 0.05 is 5 "
        "points of accuracy. It adds a test of equivalence.",
    )

    @model_validator(mode="after")
    def consistent(self) -> Self:
        if self.baseline and self.baseline == self.block:
            raise ValueError("the baseline must be another block")
        if self.measure == "correct" and (self.smallest_effect or 0) >= 1:
            raise ValueError("smallest_effect is a share here: write 0.05 for 5 points")
        return self


class Plan(Frozen):
    """What the study is about, what it compares, and who is left out of it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    outcome: Literal["correct", "error", "confidence", "seconds"] = Field(
        "correct", description="The one outcome, if none are listed."
    )
    outcomes: list[Outcome] = Field([], max_length=20, description="The first is the primary one.")
    contrasts: list[Contrast] = Field(
        [],
        max_length=50,
        description="Pairs of variants or levels. Empty means every pair, or with several "
        "factors each factor and interaction.",
    )
    moderators: list[Label] = Field(
        [],
        max_length=10,
        description="What the primary outcome's effects may depend on: cohort, or the name of a "
        "question or a scale.",
    )
    exclude_unfinished: bool = True
    most_failed_checks: int | None = Field(
        0, ge=0, description="Attention checks that may be failed."
    )
    fewest_seconds: float | None = Field(
        None, gt=0, description="Least median time for a question."
    )

    @model_validator(mode="after")
    def consistent(self) -> Self:
        if self.outcomes and self.outcome not in ("correct", self.outcomes[0].measure):
            raise ValueError("give either outcome or outcomes, and not both")
        return self

    def exclusion(self, finished: bool, failed_checks: int, median_seconds: float | None) -> str:
        """Why a participant is left out, or nothing."""
        if self.most_failed_checks is not None and failed_checks > self.most_failed_checks:
            return "failed attention checks"
        if self.exclude_unfinished and not finished:
            return "not finished"
        if self.fewest_seconds is None or median_seconds is None:
            return ""
        if median_seconds < self.fewest_seconds:
            return "too fast"
        return ""


class Assumptions(BaseModel):
    """A study as imagined. Standard deviations are in logits."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    baseline: float = Field(0.61, ge=0.01, le=0.99, description="Accuracy without the explanation.")
    treated: float = Field(0.67, ge=0.01, le=0.99, description="Accuracy with it.")
    questions: int = Field(24, ge=2, le=200, description="Questions for each participant.")
    variants: int = Field(
        2, ge=2, le=50, description="With more than two, each pair is tested more strictly."
    )
    participants: int | None = Field(
        None, ge=2, le=LARGEST_SIZE, description="A size of your own to try, for each variant."
    )
    participant_sd: float = Field(0.5, ge=0, le=5, description="How much people differ, in logits.")
    item_sd: float = Field(1.0, ge=0, le=5, description="How much questions differ, in logits.")
    effect_sd: float = Field(
        0.3, ge=0, le=5, description="How much the effect differs between questions, in logits."
    )
    pay: float = Field(12.0, ge=0, description="Pay for an hour, in any currency, with fees.")
    seconds: float = Field(20.0, gt=0, description="Seconds for each question.")
    overhead: float = Field(3.0, ge=0, description="Minutes for consent and instructions.")

    @property
    def alpha(self) -> float:
        """The level that Holm's correction asks of the strongest pair of variants."""
        return ALPHA / math.comb(self.variants, 2)
