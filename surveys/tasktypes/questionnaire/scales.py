"""A scale: several ratings whose mean is one score."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field, model_validator

from analysis.protocol import Scale
from explainers.common.errors import listing
from explainers.common.vocabulary import Name
from surveys.display.wording import Wording
from surveys.fields import Line, Part
from surveys.tasktypes.base.query import Query

DEFAULT_WORDS = Wording()


class RatingScale(Part):
    name: Name = Field(description="What the plan and the report call its score.")
    questions: list[Line] = Field(
        min_length=2, max_length=100, description="Its score is the mean of these ratings."
    )
    reverse: list[Line] = Field(
        [], max_length=100, description="Those of them on which a high answer means a low score."
    )

    @model_validator(mode="after")
    def consistent(self) -> Self:
        if len(set(self.questions)) < len(self.questions):
            raise ValueError("name each question once")
        if unknown := [name for name in self.reverse if name not in self.questions]:
            raise ValueError(f"{listing(unknown)} is reversed, but is not among its questions")
        return self

    @property
    def meaning(self) -> str:
        mean = f"A scale: the mean of {', '.join(self.questions)}."
        if not self.reverse:
            return mean
        return f"{mean} Reversed first, as lowest + highest - answer: {', '.join(self.reverse)}."

    def faults(self, ratings: dict[str, Query]) -> Iterator[str]:
        """`ratings` are the questionnaire's, by stored name."""
        if unknown := [name for name in self.questions if name not in ratings]:
            known = f", only {listing(ratings)}" if ratings else ""
            yield f"no rating is called {listing(unknown)}{known}"
            return
        spans = {name: ratings[name].span(DEFAULT_WORDS) for name in self.questions}
        first = self.questions[0]
        if unbounded := [name for name, span in spans.items() if span is None]:
            yield f"give {listing(unbounded)} a min and a max"
        elif others := [name for name, span in spans.items() if span != spans[first]]:
            yield f"its questions need one range, but {listing(others)} differs from {first!r}"
        elif len({ratings[name].has_default_options for name in self.questions}) > 1:
            yield "give all of its questions their own options, or none: the wording sets the rest"

    def scored(self, block: str, first: Query, words: Wording) -> Scale:
        span = first.span(words)
        if span is None:
            raise ValueError(f"{first.name} has no range")
        return Scale(block=block, low=span.low, high=span.high, **self.model_dump())
