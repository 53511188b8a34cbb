"""One output, rated on each criterion."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, Field, field_validator

from surveys.display.wording import Wording
from surveys.tasktypes.base.entries import Entry
from surveys.tasktypes.base.query import Query, Span
from surveys.tasktypes.base.steps import Record
from surveys.tasktypes.base.tasktype import TaskType
from surveys.tasktypes.judging.block import EXPORTS, Judging, require_own_names, written_out
from surveys.tasktypes.judging.frozen import FrozenJudging
from surveys.tasktypes.judging.steps import Judgement

QUALITY = ["Very poor", "Poor", "Fair", "Good", "Very good"]
OVERALL = {"name": "overall", "text": "How good is it?"}
COLUMNS = {
    "system": "The system whose output was rated.",
    "rating": "The rating. A scale's options count from 1.",
    "level": "ordinal for a scale's options, and interval for a slider or a number.",
    "length": "The characters in the output, if it is a text.",
}


def with_scales(criteria: Any) -> Any:
    """One that names no type has options, which run from very poor to very good by default."""
    criteria = written_out(criteria)
    if not isinstance(criteria, list):
        return criteria
    return [
        {"type": "likert", "options": QUALITY} | entry
        if isinstance(entry, dict) and "type" not in entry
        else entry
        for entry in criteria
    ]


class Rate(Judging):
    task: Literal["rate"]
    criteria: Annotated[list[Query], BeforeValidator(with_scales)] = Field(
        default_factory=lambda: [Query.model_validate(*with_scales([OVERALL]))],
        min_length=1,
        max_length=10,
    )

    subparts: ClassVar[dict[str, type[BaseModel]]] = {"criteria": Query}
    exports: ClassVar[dict[str, str]] = EXPORTS | COLUMNS
    numeric_exports: ClassVar[set[str]] = {"rating", "length"}
    starter: ClassVar[dict[str, Any]] = {"criteria": with_scales([OVERALL])}

    @field_validator("criteria")
    @classmethod
    def are_scales(cls, criteria: list[Query]) -> list[Query]:
        require_own_names(criteria)
        for query in criteria:
            if query.type not in ("likert", "slider", "number"):
                raise ValueError(f"{query.name!r} must be of the type likert, slider or number")
            if query.condition or query.correct or query.screens:
                raise ValueError(f"{query.name!r} can't depend on another, check or screen")
        return criteria

    def meanings(self) -> dict[str, str]:
        return {query.name: query.text for query in self.criteria}


class Detail(BaseModel):
    system: str
    rating: float | None
    level: Literal["ordinal", "interval"]
    length: int | None
    judge: str | None


@dataclass(frozen=True)
class Rating(Judgement):
    settings: Rate

    @staticmethod
    def task(words: Wording) -> str:
        return words.rate_task

    @property
    def headings(self) -> list[str]:
        return [self.words.output]

    @cached_property
    def criteria(self) -> list[Query]:
        return self.settings.criteria

    def judged(self, entry: Entry, is_first: bool) -> Record:
        (output,) = self.shown.outputs
        detail = Detail(
            system=output.system,
            rating=float(entry.value) if entry.value else None,
            level="ordinal" if entry.query.type == "likert" else "interval",
            length=output.length,
            judge=f"{output.score:.15g}" if is_first and output.score is not None else None,
        )
        return replace(self.record(entry.name, entry.value), detail=detail)

    @property
    def accepted(self) -> Span:
        return self.shown.outputs[0].accepted or Span(-math.inf, math.inf)

    def checked(self, entry: Entry) -> Record:
        low, high = self.accepted
        passes = bool(entry.value) and low <= float(entry.value) <= high
        return self.check(entry.value, f"{low:g} to {high:g}", passes)

    def passing_answer(self) -> float:
        if self.criteria[0].type == "likert":
            return max(math.ceil(self.accepted.low), 1) - 1  # a form has an option's position
        return self.accepted.low


class FrozenRate(FrozenJudging):
    noun: ClassVar[str] = "outputs"
    page: ClassVar[type[Judgement]] = Rating


RATE = TaskType(Rate, FrozenRate)
