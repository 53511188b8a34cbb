"""A forecasting block's pages. Each shows the context; most also ask something."""

from dataclasses import dataclass, replace
from random import Random
from typing import ClassVar

from django.http import QueryDict
from pydantic import BaseModel

from surveys.display.wording import fill
from surveys.tasktypes.base.steps import Record, Reply, Step, chosen, typed_number
from surveys.tasktypes.forecast.material import ContextItem, Material, QuestionItem

ATTENTION_OPTIONS = ["1", "2", "3", "4", "5"]


@dataclass(frozen=True)
class Context(Step):
    template: ClassVar[str] = "forecast/context.html"
    block: Material

    def examples(self, methods: list[str]) -> list[ContextItem]:
        return self.block.context

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        context = [
            dict(example) | {"explanations": self.block.shown_by(methods, example.explanations)}
            for example in self.examples(methods)
        ]
        return {
            "material": self.block,
            "paired": self.block.settings.paired,
            "context": context,
            "overall": self.block.shown_by(methods, self.block.overall),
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
        truth = self.question.truth
        if self.block.tolerance is None:
            values = [option.value for option in self.block.options]
            value = values[chosen(form, "answer", values, self.words)]
            return replace(
                self.record(value), truth=truth, correct=value == truth, chance=1 / len(values)
            )
        number = typed_number(form, "answer", self.words)
        error = round(abs(number - float(truth)), 12)
        correct = error <= self.block.tolerance
        return replace(self.record(f"{number:.15g}"), truth=truth, correct=correct, error=error)

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        truth = self.question.truth
        rating = rng.randrange(len(self.words.confidence_levels))
        if self.block.tolerance is None:
            options = enumerate(self.block.options)
            fitting = [i for i, option in options if (option.value == truth) == right]
            return {"answer": rng.choice(fitting), "confidence": rating}
        sign = rng.choice([-1, 1])
        tolerances = rng.random() if right else 1 + rng.random()
        guess = float(truth) + sign * tolerances * self.block.tolerance
        return {"answer": f"{guess:f}", "confidence": rating}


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
        truth = self.question.truth
        return fill(self.words.wrong, answer=dict(self.block.options).get(truth, truth))

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        if memo:
            return Reply()
        answer = self.scored(form)
        return Reply([answer], memo=Feedback(correct=bool(answer.correct)))


@dataclass(frozen=True)
class Attention(Context):
    template: ClassVar[str] = "forecast/question.html"
    number: int

    @property
    def truth(self) -> str:
        return ATTENTION_OPTIONS[(3 + 2 * self.number) % len(ATTENTION_OPTIONS)]

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        prompt = fill(self.words.attention, answer=self.truth)
        return super().show(methods, memo) | {"prompt": prompt, "options": ATTENTION_OPTIONS}

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        value = ATTENTION_OPTIONS[chosen(form, "answer", ATTENTION_OPTIONS, self.words)]
        record = Record(
            role="attention",
            block=self.block.name,
            item=f"attention {self.number + 1}",
            value=value,
            truth=self.truth,
            correct=value == self.truth,
        )
        return Reply([record])

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        return {"answer": ATTENTION_OPTIONS.index(self.truth)}
