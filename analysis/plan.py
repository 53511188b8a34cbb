"""What is decided before the data: the analysis plan."""

from collections.abc import Collection
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from explainers.common.vocabulary import Frozen, Label

ALPHA = 0.05
COHORT = "cohort"  # as a moderator
STRATUM = "item_stratum"  # the column with kinds of item of which a design draws a fixed number
FEWEST_IN_A_STRATUM = 4  # items; with fewer, its variance is too uncertain for a test to hold

FlagName = Literal[
    "straight_lining", "impossible_speed", "repeated_text", "pasted", "left_tab", "no_script"
]
Side = Label | Annotated[list[Label], Field(min_length=1, max_length=50)]  # several are averaged
Pair = tuple[Side, Side]  # the second less the first


class Outcome(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    measure: Label = Field(
        "correct",
        description="correct, error, confidence or seconds; a measure of decisions, such as "
        "over_reliance; or the name of a scale or a rating.",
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
        if self.is_accuracy and (self.smallest_effect or 0) >= 1:
            raise ValueError("smallest_effect is a share here: write 0.05 for 5 points")
        return self

    @property
    def is_accuracy(self) -> bool:
        return self.measure.lower() == "correct"

    @property
    def quantity(self) -> str:
        return "accuracy" if self.is_accuracy else self.measure

    @property
    def name(self) -> str:
        """What sentences call it."""
        return f"{self.quantity} in “{self.block}”" if self.block else self.quantity


class Plan(Frozen):
    """What the study is about, what it compares, and who is left out of it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    outcome: Literal["correct", "error", "confidence", "seconds"] = Field(
        "correct", description="The one outcome, if none are listed."
    )
    outcomes: list[Outcome] = Field([], max_length=20, description="The first is the primary one.")
    contrasts: list[Pair] = Field(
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
    exclude_flagged: list[FlagName] = Field(
        [], max_length=6, description="The flags that leave someone out. By default, none does."
    )

    @model_validator(mode="after")
    def consistent(self) -> Self:
        if self.outcomes and self.outcome not in ("correct", self.outcomes[0].measure):
            raise ValueError("give either outcome or outcomes, and not both")
        return self

    def exclusion(
        self,
        finished: bool,
        failed_checks: int,
        median_seconds: float | None,
        flags: Collection[str] = (),
    ) -> str:
        """Why a participant is left out, or nothing."""
        if self.most_failed_checks is not None and failed_checks > self.most_failed_checks:
            return "failed attention checks"
        if self.exclude_unfinished and not finished:
            return "not finished"
        if flag := next((name for name in self.exclude_flagged if name in flags), None):
            return f"flagged for {flag}"
        if self.fewest_seconds is None or median_seconds is None:
            return ""
        if median_seconds < self.fewest_seconds:
            return "too fast"
        return ""
