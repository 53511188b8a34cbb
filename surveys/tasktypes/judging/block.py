"""The settings of a block in which people judge systems' outputs."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Protocol, Self

from django.utils.text import capfirst, slugify
from pydantic import AliasChoices, Field, field_validator, model_validator

from explainers.common.errors import listing
from explainers.common.vocabulary import Kind, simplified
from explainers.items.reading import ColumnSetting, OutputReading
from surveys.fields import Line, as_named_list
from surveys.tasktypes.base.money import BONUS
from surveys.tasktypes.base.shared_out import REASON, SharedOutBlock
from surveys.tasktypes.base.steps import ANSWER

USUAL_CHECKS = 2
EXPORTS = {"judge": "The automatic judge's verdict or score, beside the block's first criterion."}


class Named(Protocol):
    @property
    def name(self) -> str: ...


def written_out(criteria: Any) -> Any:
    """A criterion may be just a word or a question, and a list of them a mapping to questions."""
    criteria = as_named_list([criteria] if isinstance(criteria, str) else criteria, field="text")
    if not isinstance(criteria, list):
        return criteria
    return [criterion_of(entry, number) for number, entry in enumerate(criteria, 1)]


def criterion_of(entry: Any, number: int) -> Any:
    if isinstance(entry, str):
        name = slugify(entry)[:50].strip("-_") or f"criterion-{number}"
        return {"name": name, "text": capfirst(entry.replace("_", " "))}
    if isinstance(entry, dict) and "name" in entry and isinstance(entry.get("text"), dict):
        return criterion_of({"name": entry["name"]} | entry["text"], number)
    if isinstance(entry, dict) and "text" not in entry and "name" in entry:
        return entry | {"text": capfirst(str(entry["name"]).replace("_", " "))}
    return entry


def require_own_names(criteria: Sequence[Named]) -> None:
    names = [criterion.name for criterion in criteria]
    if len(set(names)) < len(names):
        raise ValueError("give each criterion its own name")
    if taken := [name for name in names if name in (ANSWER, REASON, BONUS)]:
        raise ValueError(f"{listing(taken)} is taken; choose another name")


class Judging(SharedOutBlock):
    bundle: Line = Field(
        validation_alias=AliasChoices("items", "bundle"),
        serialization_alias="items",
        description="A table's or a bundle's name or name@id; on the command line also a path.",
    )
    item: Line | None = Field(None, description="The column with each prompt's id.")
    system: Line | None = Field(None, description="The column that names each output's system.")
    output: Line | None = Field(None, description="The column with the outputs.")
    show: list[Line] = Field([], max_length=200, description="The columns of the prompt.")
    systems: list[Line] = Field(
        [],
        max_length=100,
        description="Only these systems. Or the columns, or a bundle's methods, that hold outputs.",
    )
    columns: dict[Line, ColumnSetting] = Field(
        {}, max_length=2000, description="Forms and labels, in place of the inferred ones."
    )
    uncertainty: Kind | None = Field(
        None, description="Of a bundle's methods: the kind that they explain."
    )
    truth: Line | None = Field(
        None, description="The column with a known answer for a few prompts. Those are checks."
    )
    attention: int | None = Field(
        None,
        ge=0,
        le=10,
        description=f"Checks for each participant. With `truth`, {USUAL_CHECKS} if empty.",
    )
    judge: Line | None = Field(
        None, description="The column with an automatic judge's score, or the system it prefers."
    )
    prompts: int | None = Field(None, ge=1, description="Use only so many, drawn at random.")
    seed: int = Field(0, ge=0, lt=2**32, description="Change it to draw and order them again.")
    reason: Literal["none", "optional", "required"] = Field(
        "none", description="Whether people type a reason for each judgement."
    )

    presentation: ClassVar[set[str]] = SharedOutBlock.presentation | {
        *("questions", "attention", REASON)
    }
    takes_tables: ClassVar[bool] = True
    design_page: ClassVar[str] = "judging/design.html"

    @field_validator("show", "systems", mode="before")
    @classmethod
    def one_name_is_a_list(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names

    @field_validator("reason", mode="before")
    @classmethod
    def true_means_optional(cls, reason: Any) -> Any:
        if isinstance(reason, bool):
            return "optional" if reason else "none"
        return reason

    @model_validator(mode="after")
    def stays_blind(self) -> Self:
        hidden = {simplified(name) for name in [self.truth, self.judge] if name}
        if telling := [name for name in self.show if simplified(name) in hidden]:
            raise ValueError(f"show: {listing(telling)} tells which is better; leave it out")
        return self

    @property
    def reading(self) -> OutputReading:
        return OutputReading(**{name: getattr(self, name) for name in OutputReading.model_fields})

    @property
    def checks(self) -> int:
        if self.attention is None:
            return USUAL_CHECKS if self.truth else 0
        return self.attention

    @property
    def summary(self) -> str:
        each = f"{self.raters} raters for each" if self.raters else "shared out evenly"
        return f"{self.bundle}, up to {self.questions} for a participant, {each}"

    def free_texts(self) -> list[str]:
        return [REASON]
