"""What both forecasting tasks share: labelled context items, then questions about new items."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from explainers.vocabulary import Kind
from surveys import domain
from surveys.studyfile.wording import Wording, fill
from surveys.tasktypes.base import (
    Drawn,
    Fields,
    ItemBlock,
    Record,
    Reply,
    Step,
    chosen,
    typed_number,
)

if TYPE_CHECKING:
    import pandas as pd
    from django.http import QueryDict

    from explainers.bundle.reader import Bundle
    from surveys.domain.check import Inspection
    from surveys.domain.design import Drawing

ATTENTION_OPTIONS = ["1", "2", "3", "4", "5"]


class Forecast(ItemBlock):
    uncertainty: Kind = Field("total", description="The kind of uncertainty that is explained.")
    context: int = Field(6, ge=2, le=40, description="Labelled examples.")
    context_by: Literal["neighbours", "random"] = Field(
        "neighbours", description="Neighbours resemble the questions."
    )
    pin_context: list[int | None] = Field(
        [], max_length=40, description="Items that must be in the context."
    )
    alternatives: int = Field(
        1, ge=1, le=10, description="Explanations shown for an item, if it has several."
    )
    practice: int = Field(0, ge=0, le=20, description="Questions with feedback, which don't count.")
    attention: int = Field(0, ge=0, le=5, description="Attention checks among the questions.")
    confidence: bool = Field(False, description="Ask for a confidence rating with each answer.")

    @abstractmethod
    def candidates(self, bundle: Bundle, sets: int) -> pd.DataFrame:
        """The usable items: their `truth`, the `label` to balance, and a `stratum` within it."""

    @abstractmethod
    def asking(self, bundle: Bundle, candidates: pd.DataFrame, words: Wording) -> Fields:
        """The default `name`, the `prompt`, what to `tell`, and `options` or a `tolerance`."""

    @abstractmethod
    def verdict(self, bundle: Bundle, row: pd.Series, changed: bool, words: Wording) -> Fields:
        """What the model says of an item or a changed one: `truth`, `text` and its `tone`."""

    def draw(self, drawing: Drawing) -> Drawn:
        bundle, words = drawing.bundle(self.bundle), drawing.words
        pool = self.candidates(bundle, drawing.sets)
        picked = domain.selection.forecast_items(self, bundle, pool, drawing)

        def asked(item: int) -> Fields:
            return drawing.stimulus(bundle, item) | {"truth": pool["truth"][item]}

        def explained(item: int | None) -> Fields:
            return {
                method: domain.display.explanations(self, bundle, method, item, words)
                for method in drawing.methods
                if method in bundle.manifest.methods
            }

        context = [
            asked(item)
            | {"verdict": self.verdict(bundle, bundle.items.loc[item], False, words)}
            | {"explanations": explained(item)}
            for item in picked.context
        ]
        asking = self.asking(bundle, pool, words)
        return asking | {
            "measures": ["confidence"] * self.confidence + ["error"] * ("tolerance" in asking),
            "offers": list(bundle.manifest.methods),
            "about": words.term(bundle.manifest.about),
            "context": context,
            "overall": explained(None),
            "practice": [asked(item) for item in picked.practice],
            "sets": [[asked(item) for item in questions] for questions in picked.sets],
        }

    def steps(self, drawn: Drawn, words: Wording) -> dict[str, Step]:
        page = {"title": self.title, "intro": self.intro, "drawn": drawn}
        steps: dict[str, Step] = {"context": Context(words, page)}
        for i, question in enumerate(drawn["practice"]):
            steps[f"p{i}"] = Practice(words, page, question, rated=False)
        for s, questions in enumerate(drawn["sets"]):
            steps |= {
                f"q{s}.{i}": Question(words, page, q, self.confidence)
                for i, q in enumerate(questions)
            }
        for i in range(self.attention):
            steps[f"a{i}"] = Attention(words, page, i)
        return steps

    def route(self, drawn: Drawn, question_set: int, rng: Random) -> list[str]:
        practice = [f"p{i}" for i in range(self.practice)]
        asked = [f"q{question_set}.{i}" for i in range(self.questions)]
        asked += [f"a{i}" for i in range(self.attention)]
        return ["context", *rng.sample(practice, len(practice)), *rng.sample(asked, len(asked))]

    def seconds(self, drawn: Drawn) -> float:
        each = 18 if self.confidence else 15
        return (
            20 + 10 * self.context + 20 * self.practice + 5 * self.attention + each * self.questions
        )

    def inspect(self, drawn: Drawn, inspection: Inspection) -> None:
        domain.fairness.inspect_forecast(self, drawn, inspection)


@dataclass(frozen=True)
class Context(Step):
    template: ClassVar[str] = "participant/context.html"

    def show(self, methods: list[str], memo: Fields) -> Fields:
        drawn = self.page["drawn"]

        def among(explanations: Fields) -> list[Fields]:
            return [shown for method in methods for shown in explanations.get(method, [])]

        context = [
            item | {"explanations": among(item["explanations"])} for item in drawn["context"]
        ]
        return self.page | {"context": context, "overall": among(drawn["overall"])}


@dataclass(frozen=True)
class Question(Context):
    template: ClassVar[str] = "participant/question.html"
    role: ClassVar[str] = "question"
    question: Fields
    rated: bool

    @property
    def options(self) -> dict[str, str]:
        """What is stored, and what the participant reads. Empty where a number is asked for."""
        return dict(self.page["drawn"].get("options", []))

    def show(self, methods: list[str], memo: Fields) -> Fields:
        return super().show(methods, memo) | {
            "stimulus": self.question,
            "prompt": fill(self.page["drawn"]["prompt"], name=self.question["name"]),
            "options": list(self.options.values()),
            "rated": self.rated,
        }

    def take(self, form: QueryDict, methods: list[str], memo: Fields) -> Reply:
        drawn, truth, options = self.page["drawn"], self.question["truth"], list(self.options)
        if options:
            answer = options[chosen(form, "answer", options, self.words)]
            score: Fields = {"correct": answer == truth, "chance": 1 / len(options)}
        else:
            number = typed_number(form, "answer", self.words)
            answer, error = f"{number:.15g}", round(abs(number - float(truth)), 12)
            score = {"correct": error <= drawn["tolerance"], "error": error}
        if self.rated:
            score["confidence"] = 1 + chosen(
                form, "confidence", self.words.confidence_levels, self.words
            )
        return Reply(
            [Record(self.role, drawn["name"], str(self.question["item"]), answer, truth, **score)]
        )

    def imitate(self, memo: Fields, right: bool, rng: Random) -> Fields:
        truth, rating = self.question["truth"], rng.randrange(len(self.words.confidence_levels))
        if self.options:
            fitting = [i for i, option in enumerate(self.options) if (option == truth) == right]
            return {"answer": rng.choice(fitting), "confidence": rating}
        miss = rng.choice([-1, 1]) * (rng.random() + (not right)) * self.page["drawn"]["tolerance"]
        return {"answer": f"{float(truth) + miss:f}", "confidence": rating}


@dataclass(frozen=True)
class Practice(Question):
    role: ClassVar[str] = "practice"

    def show(self, methods: list[str], memo: Fields) -> Fields:
        page = super().show(methods, memo) | {"practice": True}
        if memo:
            truth = self.options.get(self.question["truth"], self.question["truth"])
            page["feedback"] = (
                self.words.right if memo["correct"] else fill(self.words.wrong, answer=truth)
            )
        return page

    def take(self, form: QueryDict, methods: list[str], memo: Fields) -> Reply:
        if memo:
            return Reply()
        records = super().take(form, methods, memo).records
        return Reply(records, memo={"correct": records[0].correct})


@dataclass(frozen=True)
class Attention(Context):
    template: ClassVar[str] = "participant/question.html"
    number: int

    @property
    def truth(self) -> str:
        return ATTENTION_OPTIONS[(3 + 2 * self.number) % len(ATTENTION_OPTIONS)]

    def show(self, methods: list[str], memo: Fields) -> Fields:
        prompt = fill(self.words.attention, answer=self.truth)
        return super().show(methods, memo) | {"prompt": prompt, "options": ATTENTION_OPTIONS}

    def take(self, form: QueryDict, methods: list[str], memo: Fields) -> Reply:
        answer = ATTENTION_OPTIONS[chosen(form, "answer", ATTENTION_OPTIONS, self.words)]
        block, item = self.page["drawn"]["name"], f"attention {self.number + 1}"
        return Reply([Record("attention", block, item, answer, self.truth, answer == self.truth)])

    def imitate(self, memo: Fields, right: bool, rng: Random) -> Fields:
        return {"answer": ATTENTION_OPTIONS.index(self.truth)}
