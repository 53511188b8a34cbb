"""A forecasting block's pages. Each shows the context; most also ask something."""

from dataclasses import dataclass
from random import Random
from typing import ClassVar

from django.http import QueryDict
from pydantic import BaseModel

from surveys.display.overlaying import overlaid
from surveys.display.wording import fill
from surveys.tasktypes.base.attention import Attention
from surveys.tasktypes.base.scoring import AnswerKey
from surveys.tasktypes.base.steps import Record, Reply, Step, chosen
from surveys.tasktypes.forecast.material import ContextItem, Material, QuestionItem


@dataclass(frozen=True)
class Context(Step):
    template: ClassVar[str] = "forecast/context.html"
    block: Material

    def examples(self, methods: list[str]) -> list[ContextItem]:
        return self.block.context

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        aids = self.block.with_everyones(methods)
        context = []
        for example in self.examples(methods):
            shown = overlaid(example, self.block.shown_by(aids, example.explanations))
            context.append(dict(shown.content) | {"explanations": shown.beside})
        return {
            "material": self.block,
            "paired": self.block.settings.paired,
            "context": context,
            "overall": self.block.shown_by(aids, self.block.overall),
        }


@dataclass(frozen=True)
class Question(Context):
    template: ClassVar[str] = "forecast/question.html"
    role: ClassVar[str] = "question"
    question: QuestionItem

    @property
    def scored_item(self) -> QuestionItem | None:
        return self.question if self.role == "question" else None

    @property
    def key(self) -> AnswerKey:
        return AnswerKey(self.question.truth, self.block.options, self.block.tolerance)

    @property
    def rated(self) -> bool:
        return self.block.settings.confidence

    def examples(self, methods: list[str]) -> list[ContextItem]:
        return self.block.context + self.block.own_context(self.question, methods)

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        return super().show(methods, memo) | {
            "stimulus": self.question,
            "prompt": fill(self.block.prompt, name=self.question.name),
            "options": [option.text for option in self.block.options],
            "rated": self.rated,
        }

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        answer = self.scored(form)
        if not self.rated:
            return Reply([answer])
        rating = 1 + chosen(form, "confidence", self.words.confidence_levels, self.words)
        return Reply([answer, self.record(str(rating), measure="confidence")])

    def record(self, value: str, measure: str = "answer") -> Record:
        return Record(self.role, self.block.name, str(self.question.item), value, measure)

    def scored(self, form: QueryDict) -> Record:
        return self.key.scored(self.record(self.key.read(form, self.words)))

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        rating = rng.randrange(len(self.words.confidence_levels))
        return {"answer": self.key.imitate(right, rng), "confidence": rating}


class Feedback(BaseModel):
    correct: bool


@dataclass(frozen=True)
class Practice(Question):
    """Takes two moves: the answer, and going on from the feedback."""

    role: ClassVar[str] = "practice"

    @property
    def rated(self) -> bool:
        return False

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        page = super().show(methods, memo) | {"practice": True}
        if memo:
            page["feedback"] = self.feedback_text(Feedback.model_validate_json(memo))
        return page

    def feedback_text(self, feedback: Feedback) -> str:
        if feedback.correct:
            return self.words.right
        return fill(self.words.wrong, answer=self.key.readable(self.question.truth))

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        if memo:
            return Reply()
        answer = self.scored(form)
        return Reply([answer], memo=Feedback(correct=bool(answer.correct)))


@dataclass(frozen=True)
class Check(Context):
    """An attention check that looks like a question, with the context beside it."""

    template: ClassVar[str] = "forecast/question.html"
    attention: Attention

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        return super().show(methods, memo) | self.attention.show(methods, memo)

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        return self.attention.take(form, methods, memo)

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        return self.attention.imitate(memo, right, rng)
