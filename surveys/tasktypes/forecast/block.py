"""A forecasting block's settings."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from explainers.common.vocabulary import Kind
from surveys.tasktypes.base.block import ItemBlock, filled
from surveys.tasktypes.base.tasktype import Outline


class Forecast(ItemBlock):
    uncertainty: Kind = Field("total", description="The kind of uncertainty that is explained.")
    context: int = Field(
        6,
        ge=2,
        le=40,
        description="Labelled examples. A paired block has its own for each question.",
    )
    context_by: Literal["neighbours", "paired", "random"] = Field(
        "neighbours",
        description="neighbours: questions lie near the rejected examples, with either answer. "
        "paired: each question has the nearest rejected item beside it. random: no relation.",
    )
    pin_context: list[int | None] = Field(
        [], max_length=480, description="Items that must be in the context, unless it is paired."
    )
    alternatives: int = Field(
        1, ge=1, le=10, description="Explanations shown for an item, if it has several."
    )
    practice: int = Field(0, ge=0, le=20, description="Questions with feedback, which don't count.")
    attention: int = Field(0, ge=0, le=5, description="Attention checks among the questions.")
    confidence: bool = Field(False, description="Ask for a confidence rating with each answer.")
    allow_ceiling: bool = Field(
        False, description="Open the block even if labels alone give nearly every answer away."
    )

    presentation: ClassVar[set[str]] = ItemBlock.presentation | {
        "alternatives",
        "attention",
        "confidence",
    }
    ample: ClassVar[set[str]] = {"alternatives", "practice"}

    @property
    def has_own_design(self) -> bool:
        """Whether the study file sets `context_by`, so that no other may take its place."""
        return "context_by" in self.model_fields_set or self.context_by != "neighbours"

    @property
    def paired(self) -> bool:
        return self.context_by == "paired"

    @property
    def context_pins(self) -> list[int]:
        return [] if self.paired else filled(self.pin_context)

    @property
    def pin_lists(self) -> dict[str, list[int | None]]:
        if self.paired:
            return super().pin_lists
        return {"pin_context": self.pin_context} | super().pin_lists

    def part(self, number: int, count: int) -> dict[str, Any]:
        """Each part has a whole context of its own. The last gets any pins that are too many."""
        start = number * self.context
        end = start + self.context if number < count - 1 else None
        return super().part(number, count) | {"pin_context": self.pin_context[start:end]}

    @property
    def summary(self) -> str:
        shared = f"{self.context} context items ({self.context_by})"
        context = "paired context" if self.paired else shared
        return (
            f"{self.bundle}, {self.uncertainty} uncertainty, {context}, {self.questions} questions"
        )


def outline(
    task: str, kinds: list[str], methods: list[str], placebo: bool = False, within: bool = False
) -> Outline:
    """Labels alone against CLUEs or, in a bundle without them, its first method."""
    variants: dict[str, list[str]] = {"labels": []}
    if methods:
        method = "clue" if "clue" in methods else methods[0]
        variants[method] = [method]
    if placebo:
        variants["placebo"] = ["placebo"]
    block: dict[str, Any] = {"task": task}
    if kinds:
        block["uncertainty"] = kinds[0]
    return Outline(variants, block | {"questions": 20 if within else 10}, within)
