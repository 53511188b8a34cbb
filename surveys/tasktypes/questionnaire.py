"""A page of questions about the participant, with screening, comprehension and attention checks."""

from __future__ import annotations

import json
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import Field, model_validator

from explainers.common.errors import listing
from explainers.common.vocabulary import Name
from surveys.studyfile.fields import Line, Part, Text
from surveys.studyfile.wording import Wording, fill
from surveys.tasktypes.base import (
    Block,
    Drawn,
    Fields,
    Mistake,
    Record,
    Reply,
    Step,
    chosen,
    typed_number,
)

if TYPE_CHECKING:
    from django.http import QueryDict

    from surveys.domain.design import Drawing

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
        limits = [self.min, self.max, self.screen_below, self.screen_above]
        unknown = [
            option for option in self.correct + self.screen_out if option not in self.options
        ]
        faults = {
            "give two or more options": len(self.options) == 1
            or (self.type in ("choice", "multiple") and not self.options),
            "options must differ": len(set(self.options)) < len(self.options),
            f"a {self.type} question has no options": self.type in ("number", "text")
            and self.options,
            "only a number has min, max, screen_below or screen_above": self.type != "number"
            and limits != [None] * 4,
            "min is above max": self.min is not None
            and self.max is not None
            and self.min > self.max,
            f"{listing(unknown)} is not among the options": unknown,
            "an attention check needs `correct`": self.attention and not self.correct,
        }
        if found := [fault for fault, present in faults.items() if present]:
            raise ValueError("; ".join(found))
        return self

    def choices(self, words: Wording) -> list[str]:
        return self.options or (words.likert if self.type == "likert" else [])

    def read(self, form: QueryDict, key: str, words: Wording) -> list[str]:
        """What was entered: the chosen options, or one number or text. Empty if it was skipped."""
        given = [value for value in form.getlist(key) if value.strip()]
        if not given:
            if self.required:
                raise Mistake(**{key: words.required})
            return []
        if self.type == "text":
            text = given[0].replace("\r\n", "\n").replace("\0", "\N{REPLACEMENT CHARACTER}")
            if len(text) > LONGEST_TEXT:
                raise Mistake(**{key: fill(words.too_long, count=LONGEST_TEXT)})
            return [text]
        if self.type == "number":
            if not within(number := typed_number(form, key, words), self.min, self.max):
                low, high = (
                    "…" if bound is None else f"{bound:.15g}" for bound in (self.min, self.max)
                )
                raise Mistake(**{key: fill(words.out_of_range, low=low, high=high)})
            return [f"{number:.15g}"]
        options = self.choices(words)
        if self.type == "multiple":
            return [option for i, option in enumerate(options) if str(i) in given]
        return [options[chosen(form, key, options, words)]]

    def record(self, block: str, entered: list[str], words: Wording) -> Record:
        answer = (
            json.dumps(entered, ensure_ascii=False) if self.type == "multiple" else "".join(entered)
        )
        if self.type == "likert" and entered:
            answer = str(1 + self.choices(words).index(answer))
        if not self.correct:
            return Record("questionnaire", block, self.name, answer)
        right = (
            set(entered) == set(self.correct)
            if self.type == "multiple"
            else "".join(entered) in self.correct
        )
        role = "attention" if self.attention else "comprehension"
        return Record(role, block, self.name, answer, "; ".join(self.correct), right)

    def screens_out(self, entered: list[str]) -> bool:
        if self.type == "number":
            return any(not within(float(n), self.screen_below, self.screen_above) for n in entered)
        return any(option in self.screen_out for option in entered)


def within(number: float, low: float | None, high: float | None) -> bool:
    return (low is None or number >= low) and (high is None or number <= high)


class Questionnaire(Block):
    task: Literal["questionnaire"]
    questions: list[Query] = Field(min_length=1, max_length=100)
    tries: int = Field(
        2, ge=1, le=10, description="At the comprehension checks, before the study ends."
    )

    movable: ClassVar[bool] = False

    @model_validator(mode="after")
    def distinct_names(self) -> Self:
        if len({query.name for query in self.questions}) < len(self.questions):
            raise ValueError("give each question its own name")
        return self

    def draw(self, drawing: Drawing) -> Drawn:
        return {"name": "questionnaire"}

    def steps(self, drawn: Drawn, words: Wording) -> dict[str, Step]:
        return {
            "form": Form(words, {"title": self.title, "intro": self.intro}, self, drawn["name"])
        }

    def route(self, drawn: Drawn, question_set: int, rng: Random) -> list[str]:
        return ["form"]

    def meanings(self) -> dict[str, str]:
        return {query.name: query.text for query in self.questions}

    def seconds(self, drawn: Drawn) -> float:
        return sum(45 if query.type == "text" else 10 for query in self.questions)


@dataclass(frozen=True)
class Form(Step):
    """After a wrong comprehension answer, the page asks only those questions again."""

    template: ClassVar[str] = "participant/questionnaire.html"
    block: Questionnaire
    name: str

    def asked(self, memo: Fields) -> dict[str, Query]:
        queries = {f"q{i}": query for i, query in enumerate(self.block.questions)}
        return {key: queries[key] for key in memo.get("again", queries)}

    def show(self, methods: list[str], memo: Fields) -> Fields:
        queries = [
            {
                "key": key,
                "text": q.text,
                "optional": not q.required,
                "options": q.choices(self.words),
            }
            | {"several": q.type == "multiple", "long": q.type == "text"}
            for key, q in self.asked(memo).items()
        ]
        left = self.block.tries - memo.get("tries", 0)
        return self.page | {
            "queries": queries,
            "retry": memo and fill(self.words.try_again, count=left),
        }

    def take(self, form: QueryDict, methods: list[str], memo: Fields) -> Reply:
        asked, entered, messages = self.asked(memo), {}, dict[str, str]()
        for key, query in asked.items():
            try:
                entered[key] = query.read(form, key, self.words)
            except Mistake as mistake:
                messages |= mistake.messages
        if messages:
            raise Mistake(**messages)
        records = {
            key: query.record(self.name, entered[key], self.words) for key, query in asked.items()
        }
        again = [key for key, r in records.items() if r.role == "comprehension" and not r.correct]
        tries, stored = memo.get("tries", 0) + 1, list(records.values())
        if any(query.screens_out(entered[key]) for key, query in asked.items()):
            return Reply(stored, ending="screened_out")
        if again and tries >= self.block.tries:
            return Reply(stored, ending="failed_check")
        return Reply(stored, memo={"again": again, "tries": tries} if again else None)

    def imitate(self, memo: Fields, right: bool, rng: Random) -> Fields:
        entered: Fields = {}
        for key, query in self.asked(memo).items():
            options = query.choices(self.words)
            allowed = [option for option in options if option not in query.screen_out] or options
            lows = [bound for bound in (query.min, query.screen_below) if bound is not None]
            if options:
                entered[key] = [
                    options.index(option) for option in query.correct or [rng.choice(allowed)]
                ]
            else:
                number = (
                    max(lows, default=0)
                    if query.max is None
                    else min(max(lows, default=0), query.max)
                )
                entered[key] = "Simulated" if query.type == "text" else f"{number:f}"
        return entered
