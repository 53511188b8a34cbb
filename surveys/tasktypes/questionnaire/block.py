"""A questionnaire's settings."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field, model_validator

from surveys.tasktypes.base.block import Block
from surveys.tasktypes.base.query import Query

FIRST_QUESTION = {
    "name": "comments",
    "text": "Is there anything you would like to tell us?",
    "type": "text",
    "required": False,
}


class Questionnaire(Block):
    task: Literal["questionnaire"]
    questions: list[Query] = Field(min_length=1, max_length=100)
    tries: int = Field(
        2, ge=1, le=10, description="At the comprehension checks, before the study ends."
    )

    movable: ClassVar[bool] = False
    subparts: ClassVar[dict[str, type[BaseModel]]] = {"questions": Query}
    starter: ClassVar[dict[str, Any]] = {"questions": [FIRST_QUESTION]}
    design_page: ClassVar[str] = "questionnaire/design.html"

    @model_validator(mode="after")
    def distinct_names(self) -> Self:
        if len({query.name for query in self.questions}) < len(self.questions):
            raise ValueError("give each question its own name")
        return self

    def meanings(self) -> dict[str, str]:
        return {query.name: query.text for query in self.questions}
