"""The settings of one question, in a questionnaire or after a trial."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from explainers.common.errors import listing
from explainers.common.vocabulary import Name
from surveys.display.wording import Wording
from surveys.fields import Line, Part, Text, as_named_list
from surveys.tasktypes.base.condition import Condition

MOST_ROWS = 50
MOST_COLUMNS = 11
MOST_RANKS = 20
MOST_STEPS = 10_000

QueryType = Literal["choice", "multiple", "likert", "matrix", "ranking", "number", "slider", "text"]
TYPES_WITH: dict[str, list[QueryType]] = {  # the settings that only some types have
    "options": ["choice", "multiple", "likert", "matrix", "ranking"],
    "rows": ["matrix"],
    "shuffle": ["choice", "multiple", "matrix", "ranking"],
    "min": ["number", "slider"],
    "max": ["number", "slider"],
    "step": ["slider"],
    "labels": ["slider"],
    "correct": ["choice", "multiple", "likert"],
    "screen_out": ["choice", "multiple", "likert"],
    "screen_below": ["number", "slider"],
    "screen_above": ["number", "slider"],
}


class Row(Part):
    name: Name
    text: Text = Field(min_length=1)


Rows = Annotated[list[Row], BeforeValidator(partial(as_named_list, field="text"))]


class Span(NamedTuple):
    low: float
    high: float


class Track(NamedTuple):
    """A slider's positions, as exact numbers."""

    low: Fraction
    high: Fraction
    step: Fraction

    @property
    def steps(self) -> Fraction:
        return (self.high - self.low) / self.step

    def stops_at(self, number: float) -> bool:
        position = (exact(number) - self.low) / self.step
        return position.denominator == 1 and 0 <= position <= self.steps


def exact(number: float) -> Fraction:
    """As it was written: 0.1 is a tenth."""
    return Fraction(str(number))


class Query(Part):
    model_config = ConfigDict(serialize_by_alias=True)

    name: Name = Field(description="Its column in exports.")
    text: Text = Field(min_length=1, description="The question.")
    type: QueryType = "choice"
    options: list[Line] = Field(
        [],
        max_length=300,
        description="A Likert question or a matrix has five unless you give them.",
    )
    rows: Rows = Field(
        [], max_length=MOST_ROWS, description="A matrix's statements. Each name is a column."
    )
    shuffle: bool = Field(
        False, description="Vary the order of the options, or of a matrix's rows."
    )
    required: bool = True
    min: float | None = Field(
        None, description="The lowest number that can be entered. For a slider, 0 if empty."
    )
    max: float | None = Field(None, description="The highest. For a slider, 100 if empty.")
    step: float | None = Field(None, gt=0, description="Between a slider's positions. 1 if empty.")
    labels: list[Line] = Field(
        [], max_length=2, description="What a slider's low end and its high end mean."
    )
    condition: Condition | None = Field(
        None, alias="if", description="Ask it only after a certain answer to an earlier question."
    )
    correct: list[Line] = Field(
        [], description="The right options. Makes it a comprehension check."
    )
    attention: bool = Field(
        False, description="A wrong answer counts as a failed attention check, with no retry."
    )
    screen_out: list[Line] = Field(
        [], description="Options that end the study for the participant."
    )
    screen_below: float | None = Field(None, description="A number below this ends the study.")
    screen_above: float | None = Field(None, description="So does one above this.")

    @model_validator(mode="after")
    def consistent(self) -> Self:
        if faults := list(self.faults()):
            raise ValueError("; ".join(faults))
        return self

    def faults(self) -> Iterator[str]:
        for setting, types in TYPES_WITH.items():
            is_given = getattr(self, setting) != Query.model_fields[setting].default
            if is_given and self.type not in types:
                yield f"a {self.type} question has no {setting}"
        yield from self.option_faults()
        if self.type == "matrix" and not self.rows:
            yield "give a matrix one or more rows"
        if self.type == "slider":
            yield from self.slider_faults()
        elif self.min is not None and self.max is not None and self.min > self.max:
            yield "min is above max"
        if self.attention and not self.correct:
            yield "an attention check needs `correct`"

    def option_faults(self) -> Iterator[str]:
        needs_options = self.type in ("choice", "multiple", "ranking")
        if len(self.options) == 1 or (needs_options and not self.options):
            yield "give two or more options"
        if len(set(self.options)) < len(self.options):
            yield "options must differ"
        if self.type == "matrix" and len(self.options) > MOST_COLUMNS:
            yield f"a matrix may have {MOST_COLUMNS} options"
        if self.type == "ranking" and len(self.options) > MOST_RANKS:
            yield f"a ranking may have {MOST_RANKS} options"
        named = self.correct + self.screen_out
        if unknown := [option for option in named if option not in self.options]:
            yield f"{listing(unknown)} is not among the options"

    def slider_faults(self) -> Iterator[str]:
        if self.track.low >= self.track.high:
            yield "a slider's min (0 if empty) must be below its max (100 if empty)"
        elif self.track.steps.denominator != 1:
            yield "whole steps must lead from min to max; change step"
        elif self.track.steps > MOST_STEPS:
            yield f"a slider may have {MOST_STEPS:,} steps; make step larger"
        if len(self.labels) == 1:
            yield "give two labels, one for each end"

    @property
    def track(self) -> Track:
        low = 0 if self.min is None else self.min
        high = 100 if self.max is None else self.max
        return Track(exact(low), exact(high), exact(self.step or 1))

    @property
    def is_numeric(self) -> bool:
        """Whether its answers are stored as numbers."""
        return self.type in ("likert", "matrix", "ranking", "number", "slider")

    @property
    def screens(self) -> bool:
        has_bound = self.screen_below is not None or self.screen_above is not None
        return has_bound or bool(self.screen_out)

    @property
    def has_default_options(self) -> bool:
        return self.type in ("likert", "matrix") and not self.options

    def choices(self, words: Wording) -> list[str]:
        return words.likert if self.has_default_options else self.options

    def span(self, words: Wording) -> Span | None:
        """The lowest and highest number that it can store, if it has both."""
        if self.type == "slider":
            return Span(float(self.track.low), float(self.track.high))
        if self.type in ("likert", "matrix", "ranking"):
            return Span(1, len(self.choices(words)))
        if self.min is None or self.max is None:
            return None
        return Span(self.min, self.max)

    def stored_names(self) -> list[str]:
        """One for each value that an answer to it stores."""
        return list(self.meanings())

    def meanings(self) -> dict[str, str]:
        """By stored name."""
        if self.type == "matrix":
            return {row.name: f"{self.text} \N{EN DASH} {row.text}" for row in self.rows}
        if self.type == "ranking":
            return {
                f"{self.name}: {option}": f"{self.text} \N{EN DASH} the rank of {option}, from 1"
                for option in self.options
            }
        return {self.name: self.text}

    def seconds(self) -> float:
        """A rough guess at how long it takes."""
        if self.type == "text":
            return 45
        return 5 + 5 * len(self.stored_names())
