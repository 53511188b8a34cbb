"""Two outputs side by side, compared on each criterion."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, Field, field_validator

from explainers.common.vocabulary import Name
from surveys.display.wording import Wording
from surveys.fields import Line, Part, Text
from surveys.tasktypes.base.entries import Entry
from surveys.tasktypes.base.query import Query
from surveys.tasktypes.base.steps import Record
from surveys.tasktypes.base.tasktype import Outline, StudyTemplate, TaskType
from surveys.tasktypes.judging.block import EXPORTS, Judging, require_own_names, written_out
from surveys.tasktypes.judging.frozen import FrozenJudging
from surveys.tasktypes.judging.material import TIE
from surveys.tasktypes.judging.steps import Judgement

USUAL_METHODS = ["clue", "local-sensitivity", "nearest"]  # of a trained model's
COLUMNS = {
    "a": "The system whose output was shown first, or on the left.",
    "b": "The other system.",
    "winner": "a, b or tie.",
    "length_a": "The characters in a's output, if it is a text.",
    "length_b": "The same for b.",
}


class Criterion(Part):
    name: Name = Field(description="What the report and exports call it.")
    text: Text = Field(min_length=1, description="The question, such as: Which is clearer?")


class Compare(Judging):
    task: Literal["compare"]
    criteria: Annotated[list[Criterion], BeforeValidator(written_out)] = Field(
        [], max_length=10, description="With none, people say which is better overall."
    )
    tie: bool = Field(True, description="Offer “About the same”.")
    against: Line | None = Field(None, description="Compare each system with this one only.")
    pairs: int | None = Field(None, ge=1, description="Use only so many, evenly over systems.")

    presentation: ClassVar[set[str]] = Judging.presentation | {"tie"}
    subparts: ClassVar[dict[str, type[BaseModel]]] = {"criteria": Criterion}
    exports: ClassVar[dict[str, str]] = EXPORTS | COLUMNS
    numeric_exports: ClassVar[set[str]] = {"length_a", "length_b"}

    @field_validator("criteria")
    @classmethod
    def named_apart(cls, criteria: list[Criterion]) -> list[Criterion]:
        require_own_names(criteria)
        return criteria

    def meanings(self) -> dict[str, str]:
        return {criterion.name: criterion.text for criterion in self.criteria}


class Detail(BaseModel):
    a: str
    b: str
    winner: str
    length_a: int | None
    length_b: int | None
    judge: str | None


@dataclass(frozen=True)
class Comparing(Judgement):
    settings: Compare

    @staticmethod
    def task(words: Wording) -> str:
        return words.compare_task

    @property
    def headings(self) -> list[str]:
        return [self.words.side_a, self.words.side_b]

    @property
    def options(self) -> dict[str, str]:
        """By what is stored."""
        a, b = self.headings
        return {"a": a, TIE: self.words.tie, "b": b} if self.settings.tie else {"a": a, "b": b}

    @cached_property
    def criteria(self) -> list[Query]:
        asked = self.settings.criteria or [Criterion(name="overall", text=self.words.which_better)]
        options = list(self.options.values())
        return [Query(name=each.name, text=each.text, options=options) for each in asked]

    def winner(self, entry: Entry) -> str:
        return {text: side for side, text in self.options.items()}[entry.value]

    def side_of(self, system: str) -> str | None:
        a, b = self.shown.outputs
        return ({TIE: TIE} | {a.system: "a", b.system: "b"}).get(system)

    @property
    def judge(self) -> str | None:
        a, b = self.shown.outputs
        if a.score is None or b.score is None:
            return self.side_of(self.shown.prompt.preferred)
        return TIE if a.score == b.score else "a" if a.score > b.score else "b"

    def judged(self, entry: Entry, is_first: bool) -> Record:
        a, b = self.shown.outputs
        detail = Detail(
            a=a.system,
            b=b.system,
            winner=self.winner(entry),
            length_a=a.length,
            length_b=b.length,
            judge=self.judge if is_first else None,
        )
        return replace(self.record(entry.name, detail.winner), detail=detail)

    def checked(self, entry: Entry) -> Record:
        truth = str(self.side_of(self.shown.prompt.better))
        return self.check(self.winner(entry), truth, self.winner(entry) == truth)

    def passing_answer(self) -> int:
        return list(self.options).index(str(self.side_of(self.shown.prompt.better)))


class FrozenCompare(FrozenJudging):
    noun: ClassVar[str] = "pairs"
    page: ClassVar[type[Judgement]] = Comparing


def outline(kinds: list[str], methods: list[str]) -> Outline:
    criteria = {"clarity": "Which explanation is clearer?"}
    systems = [method for method in methods if method in USUAL_METHODS]
    systems = systems if len(systems) > 1 else methods
    block = {"task": "compare", "systems": systems, "criteria": criteria, "prompts": 50}
    return Outline({}, block)


COMPARE = TaskType(
    Compare,
    FrozenCompare,
    templates={"compare": StudyTemplate("Which explanation do people find clearer?", outline, 2)},
)
