"""A questionnaire's settings."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from analysis.protocol import Scale
from surveys.display.wording import Wording
from surveys.fields import as_named_list
from surveys.tasktypes.base.block import Block
from surveys.tasktypes.base.query import Query
from surveys.tasktypes.base.query_lists import by_stored_name, list_faults, names_in
from surveys.tasktypes.questionnaire.scales import RatingScale

FIRST_QUESTION = {
    "name": "comments",
    "text": "Is there anything you would like to tell us?",
    "type": "text",
    "required": False,
}

Scales = Annotated[list[RatingScale], BeforeValidator(lambda scales: as_named_list(scales))]


class Questionnaire(Block):
    task: Literal["questionnaire"]
    questions: list[Query] = Field([], max_length=100)
    scales: Scales = Field([], max_length=50)
    tries: int = Field(
        2, ge=1, le=10, description="At the comprehension checks, before the study ends."
    )

    movable: ClassVar[bool] = False
    subparts: ClassVar[dict[str, type[BaseModel]]] = {"questions": Query, "scales": RatingScale}
    starter: ClassVar[dict[str, Any]] = {"questions": [FIRST_QUESTION]}
    design_page: ClassVar[str] = "questionnaire/design.html"

    @model_validator(mode="after")
    def askable(self) -> Self:
        if faults := list(self.question_faults()):
            raise ValueError("; ".join(faults))
        return self

    def question_faults(self) -> Iterator[str]:
        if not self.questions and not self.intro.strip():
            yield "give it questions, or an intro to make it a page of instructions"
        yield from list_faults(self.questions)
        names = names_in(self.questions)
        for scale in self.scales:
            if scale.name in names:
                yield f"the scale {scale.name!r} has the name of a question, row or other scale"
            names.append(scale.name)
            for fault in scale.faults(self.rated()):
                yield f"the scale {scale.name!r}: {fault}"

    def rated(self) -> dict[str, Query]:
        """A check is no rating, even if its answer is stored as a number."""
        return by_stored_name(
            [query for query in self.questions if query.is_numeric and not query.correct]
        )

    def categories(self) -> list[str]:
        choices = [query for query in self.questions if query.type == "choice"]
        return [query.name for query in choices if not query.correct]

    def free_texts(self) -> list[str]:
        return [query.name for query in self.questions if query.type == "text"]

    def scored_scales(self, name: str, words: Wording) -> list[Scale]:
        """The study's `words` decide the range of questions that have no options of their own."""
        rated = self.rated()
        return [scale.scored(name, rated[scale.questions[0]], words) for scale in self.scales]

    def meanings(self) -> dict[str, str]:
        meanings: dict[str, str] = {}
        for query in self.questions:
            meanings |= query.meanings()
        for scale in self.scales:
            for name in scale.reverse:
                meanings[name] += f" (Stored as answered. The scale {scale.name} reverses it.)"
            meanings[scale.name] = scale.meaning
        return meanings
