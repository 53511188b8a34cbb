"""A decision block's settings."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AliasChoices, Field, field_validator, model_validator

from analysis.decisions import MEASURES, described
from surveys.fields import Line
from surveys.tasktypes.base.money import Amount, Money
from surveys.tasktypes.base.pacing import MOST_SECONDS
from surveys.tasktypes.base.table_block import TableBlock
from surveys.tasktypes.decision.exports import DETAILS, FURTHER_MEASURES, TEXTS

Stage = Literal["alone", "advised"]
Share = Annotated[float, Field(ge=0, le=1)]


class Decision(TableBlock):
    task: Literal["decision"]
    bundle: Line = Field(
        validation_alias=AliasChoices("items", "bundle"),
        serialization_alias="items",
        description="A table's or a bundle's name or name@id; on the command line also a path.",
    )
    prompt: Line | None = Field(None, description="The question. $name is the item's name.")
    questions: int = Field(20, ge=1, le=100)
    practice: int = Field(0, ge=0, le=20, description="Questions with feedback, which don't count.")
    attention: int = Field(0, ge=0, le=5, description="Attention checks among the questions.")
    ai_accuracy: Share | None = Field(
        None, description="The share of questions on which the AI is right. By default, its own."
    )
    balanced: bool = Field(True, description="Ask about each class equally often.")
    order: Literal["shuffled", "fixed", "table"] = Field(
        "shuffled",
        description="shuffled: for each participant. fixed: one order for all, with pins in their "
        "places. table: that of the rows.",
    )

    stages: list[Stage] = Field(
        ["advised"],
        examples=[["advised"], ["alone"], ["alone", "advised"]],
        description="An answer alone, an answer with advice, or both in turn.",
    )
    alternatives: int = Field(
        10, ge=1, le=10, description="The most examples or changes that one aid shows."
    )
    reveal: Literal["at_once", "click", "wait"] = Field(
        "at_once", description="When the advice appears."
    )
    wait_seconds: int = Field(10, ge=1, le=MOST_SECONDS, description="With `reveal: wait`.")
    advice_above: Share | None = Field(
        None, description="Give advice only where the AI's confidence is above this."
    )
    confidence: Literal["none", "rating", "percent"] = Field(
        "none", description="Asked with each answer: in words, or as the chance of being right."
    )
    feedback: bool = Field(False, description="Show the right answer after each question.")
    time_limit: int | None = Field(
        None, ge=2, le=MOST_SECONDS, description="Seconds for each answer. A late one is wrong."
    )
    bonus: Amount | None = Field(
        None, description="For each right final answer, with its currency: £0.05."
    )

    tolerance: float | None = Field(
        None,
        gt=0,
        description="A number this close counts as right. By default, half the right answers' "
        "standard deviation.",
    )
    min: float | None = Field(
        None, title="Lowest answer", description="The lowest number that can be entered."
    )
    max: float | None = Field(None, title="Highest answer", description="The highest.")

    presentation: ClassVar[set[str]] = TableBlock.presentation | {
        *("prompt", "attention", "stages", "reveal", "wait_seconds", "advice_above"),
        *("confidence", "feedback", "time_limit", "bonus", "alternatives"),
    }
    ample: ClassVar[set[str]] = {"practice", "alternatives"}
    exports: ClassVar[dict[str, str]] = DETAILS
    further_measures: ClassVar[dict[str, str]] = FURTHER_MEASURES
    derived: ClassVar[dict[str, str]] = {name: described(name) for name in MEASURES}
    numeric_exports: ClassVar[set[str]] = {*DETAILS, *FURTHER_MEASURES} - TEXTS
    about_an_ai: ClassVar[bool] = False

    @field_validator("confidence", mode="before")
    @classmethod
    def true_means_a_rating(cls, confidence: Any) -> Any:
        if isinstance(confidence, bool):
            return "rating" if confidence else "none"
        return confidence

    @field_validator("stages", mode="before")
    @classmethod
    def one_stage_is_a_list(cls, stages: Any) -> Any:
        return [stages] if isinstance(stages, str) else stages

    @field_validator("stages")
    @classmethod
    def in_a_possible_order(cls, stages: list[Stage]) -> list[Stage]:
        if stages not in (["alone"], ["advised"], ["alone", "advised"]):
            raise ValueError("must be [alone], [advised] or [alone, advised]")
        return stages

    @model_validator(mode="after")
    def can_be_answered(self) -> Self:
        if self.time_limit and self.least_seconds >= self.time_limit:
            raise ValueError("`least_seconds` must be less than `time_limit`")
        if (self.min is None) != (self.max is None):
            raise ValueError("give both `min` and `max`, or neither")
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("`min` must be less than `max`")
        return self

    @property
    def tells_answers(self) -> bool:
        return self.feedback

    @property
    def promise(self) -> Money | None:
        return Money.parse(self.bonus) if self.bonus else None

    @property
    def summary(self) -> str:
        facts = [super().summary, " and then ".join(self.stages)]
        if "advised" in self.stages and self.reveal != "at_once":
            facts.append(f"advice after a {self.reveal}")
        optional = {
            f"advice above a confidence of {self.advice_above}": self.advice_above is not None,
            f"confidence asked as a {self.confidence}": self.confidence != "none",
            "feedback": self.feedback,
            f"{self.time_limit} s for each answer": self.time_limit,
            f"{self.bonus} for each right one": self.bonus,
        }
        return ", ".join(facts + [fact for fact, holds in optional.items() if holds])
