"""One question of a questionnaire: its settings, and what it makes of an entry."""

import json
from collections.abc import Iterator
from random import Random
from typing import Literal, Self

from django.http import QueryDict
from pydantic import Field, model_validator

from explainers.common.errors import listing
from explainers.common.vocabulary import Name
from surveys.display.wording import Wording, fill
from surveys.fields import Line, Part, Text
from surveys.tasktypes.base.steps import InvalidFormError, Record, chosen, typed_number

LONGEST_TEXT = 20_000


class Query(Part):
    name: Name = Field(description="Its column in exports.")
    text: Text = Field(min_length=1, description="The question.")
    type: Literal["choice", "multiple", "likert", "number", "text"] = "choice"
    options: list[Line] = Field(
        [], max_length=300, description="A Likert question has five unless you give them."
    )
    required: bool = True
    min: float | None = Field(None, description="The lowest number that can be entered.")
    max: float | None = Field(None, description="The highest.")
    correct: list[Line] = Field(
        [], description="The right options. Makes it a comprehension check."
    )
    attention: bool = Field(
        False, description="A wrong answer counts as a failed attention check, with no retry."
    )
    screen_out: list[Line] = Field(
        [], description="Options that end the study for the participant."
    )
    screen_below: float | None = Field(None, description="So does a number below this.")
    screen_above: float | None = Field(None, description="Or above this.")

    @model_validator(mode="after")
    def consistent(self) -> Self:
        if faults := list(self.faults()):
            raise ValueError("; ".join(faults))
        return self

    def faults(self) -> Iterator[str]:
        needs_options = self.type in ("choice", "multiple")
        if len(self.options) == 1 or (needs_options and not self.options):
            yield "give two or more options"
        if len(set(self.options)) < len(self.options):
            yield "options must differ"
        if self.type in ("number", "text") and self.options:
            yield f"a {self.type} question has no options"
        limits = [self.min, self.max, self.screen_below, self.screen_above]
        if self.type != "number" and any(limit is not None for limit in limits):
            yield "only a number has min, max, screen_below or screen_above"
        if self.min is not None and self.max is not None and self.min > self.max:
            yield "min is above max"
        named = self.correct + self.screen_out
        if unknown := [option for option in named if option not in self.options]:
            yield f"{listing(unknown)} is not among the options"
        if self.attention and not self.correct:
            yield "an attention check needs `correct`"

    def choices(self, words: Wording) -> list[str]:
        if self.type == "likert" and not self.options:
            return words.likert
        return self.options

    def read(self, form: QueryDict, key: str, words: Wording) -> list[str]:
        """What was entered: the chosen options, or one number or text. Empty if it was skipped."""
        given = [value for value in form.getlist(key) if value.strip()]
        if not given:
            if self.required:
                raise InvalidFormError({key: words.required})
            return []
        if self.type == "text":
            return [read_text(given[0], key, words)]
        if self.type == "number":
            return [self.read_number(form, key, words)]
        options = self.choices(words)
        if self.type == "multiple":
            return [option for i, option in enumerate(options) if str(i) in given]
        return [options[chosen(form, key, options, words)]]

    def read_number(self, form: QueryDict, key: str, words: Wording) -> str:
        number = typed_number(form, key, words)
        if not within(number, self.min, self.max):
            message = fill(words.out_of_range, low=bound_text(self.min), high=bound_text(self.max))
            raise InvalidFormError({key: message})
        return f"{number:.15g}"

    def stored_value(self, entered: list[str], words: Wording) -> str:
        if self.type == "multiple":
            return json.dumps(entered, ensure_ascii=False)
        if not entered:
            return ""
        if self.type == "likert":
            return str(1 + self.choices(words).index(entered[0]))
        return entered[0]

    def is_right(self, entered: list[str]) -> bool:
        if self.type == "multiple":
            return set(entered) == set(self.correct)
        return any(option in self.correct for option in entered)

    def record(self, block: str, entered: list[str], words: Wording) -> Record:
        value = self.stored_value(entered, words)
        if not self.correct:
            return Record("questionnaire", block, self.name, value)
        role = "attention" if self.attention else "comprehension"
        truth = "; ".join(self.correct)
        return Record(role, block, self.name, value, truth=truth, correct=self.is_right(entered))

    def screens_out(self, entered: list[str]) -> bool:
        if self.type == "number" and entered:
            return not within(float(entered[0]), self.screen_below, self.screen_above)
        return any(option in self.screen_out for option in entered)

    def imitate(self, words: Wording, rng: Random) -> list[int] | str:
        """An entry that passes the checks and the screening."""
        if self.type == "text":
            return "Simulated"
        if self.type == "number":
            lows = [bound for bound in (self.min, self.screen_below) if bound is not None]
            number = max(lows, default=0)
            if self.max is not None:
                number = min(number, self.max)
            return f"{number:f}"
        options = self.choices(words)
        allowed = [option for option in options if option not in self.screen_out] or options
        return [options.index(option) for option in self.correct or [rng.choice(allowed)]]


def read_text(typed: str, key: str, words: Wording) -> str:
    text = typed.replace("\r\n", "\n").replace("\0", "\N{REPLACEMENT CHARACTER}")
    if len(text) > LONGEST_TEXT:
        raise InvalidFormError({key: fill(words.too_long, count=LONGEST_TEXT)})
    return text


def within(number: float, low: float | None, high: float | None) -> bool:
    return (low is None or number >= low) and (high is None or number <= high)


def bound_text(bound: float | None) -> str:
    return "…" if bound is None else f"{bound:.15g}"
