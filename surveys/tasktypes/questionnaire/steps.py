"""A questionnaire's page."""

from dataclasses import dataclass
from random import Random
from typing import ClassVar

from django.http import QueryDict
from pydantic import BaseModel

from surveys.display.wording import fill
from surveys.tasktypes.base.query import Query
from surveys.tasktypes.base.steps import InvalidFormError, Reply, Step
from surveys.tasktypes.questionnaire.block import Questionnaire


class Retry(BaseModel):
    again: list[str]  # the keys of the comprehension checks that were wrong
    tries: int  # used so far


def tries_used(memo: str) -> int:
    return Retry.model_validate_json(memo).tries if memo else 0


@dataclass(frozen=True)
class Form(Step):
    """After a wrong comprehension answer, the page asks only those questions again."""

    template: ClassVar[str] = "questionnaire/questionnaire.html"
    block: Questionnaire
    name: str

    def asked(self, memo: str) -> dict[str, Query]:
        queries = {f"q{i}": query for i, query in enumerate(self.block.questions)}
        if not memo:
            return queries
        return {key: queries[key] for key in Retry.model_validate_json(memo).again}

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        queries = [
            {
                "key": key,
                "text": query.text,
                "optional": not query.required,
                "options": query.choices(self.words),
                "several": query.type == "multiple",
                "long": query.type == "text",
            }
            for key, query in self.asked(memo).items()
        ]
        left = self.block.tries - tries_used(memo)
        return {
            "title": self.block.title,
            "intro": self.block.intro,
            "queries": queries,
            "retry": fill(self.words.try_again, count=left) if memo else "",
        }

    def read(self, form: QueryDict, asked: dict[str, Query]) -> dict[str, list[str]]:
        """Refuses with every field's message at once."""
        entered = {}
        messages: dict[str, str] = {}
        for key, query in asked.items():
            try:
                entered[key] = query.read(form, key, self.words)
            except InvalidFormError as error:
                messages |= error.messages
        if messages:
            raise InvalidFormError(messages)
        return entered

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        asked = self.asked(memo)
        entered = self.read(form, asked)
        records = [
            query.record(self.name, entered[key], self.words) for key, query in asked.items()
        ]
        if any(query.screens_out(entered[key]) for key, query in asked.items()):
            return Reply(records, ending="screened_out")
        wrong = [
            key
            for key, record in zip(asked, records, strict=True)
            if record.role == "comprehension" and not record.correct
        ]
        if not wrong:
            return Reply(records)
        tries = tries_used(memo) + 1
        if tries >= self.block.tries:
            return Reply(records, ending="failed_check")
        return Reply(records, memo=Retry(again=wrong, tries=tries))

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        return {key: query.imitate(self.words, rng) for key, query in self.asked(memo).items()}
