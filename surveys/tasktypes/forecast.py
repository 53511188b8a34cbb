"""What both forecasting tasks share: labelled context items, then questions about new items."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import TYPE_CHECKING, ClassVar, Literal, TypeVar

from pydantic import Field

from explainers.common.vocabulary import Kind
from surveys import domain
from surveys.studyfile.wording import Wording, fill
from surveys.tasktypes.base import (
    Drawn,
    Explanation,
    Fields,
    ItemBlock,
    Record,
    Reply,
    Step,
    Stimulus,
    chosen,
    filled,
    typed_number,
)

if TYPE_CHECKING:
    import pandas as pd
    from django.http import QueryDict

    from explainers.bundle.reader import Bundle
    from surveys.domain.check import Inspection
    from surveys.domain.design import Drawing
    from surveys.domain.matching import Asked

T = TypeVar("T")
ATTENTION_OPTIONS = ["1", "2", "3", "4", "5"]


class Forecast(ItemBlock):
    uncertainty: Kind = Field("total", description="The kind of uncertainty that is explained.")
    context: int = Field(
        6,
        ge=2,
        le=40,
        description="Labelled examples. A paired block has its own for each question.",
    )
    context_by: Literal["neighbours", "paired", "random"] = Field(
        "neighbours",
        description="neighbours: questions lie near the rejected examples, with either answer. "
        "paired: each question has the nearest rejected item beside it. random: no relation.",
    )
    pin_context: list[int | None] = Field(
        [], max_length=40, description="Items that must be in the context, unless it is paired."
    )
    alternatives: int = Field(
        1, ge=1, le=10, description="Explanations shown for an item, if it has several."
    )
    practice: int = Field(0, ge=0, le=20, description="Questions with feedback, which don't count.")
    attention: int = Field(0, ge=0, le=5, description="Attention checks among the questions.")
    confidence: bool = Field(False, description="Ask for a confidence rating with each answer.")
    allow_ceiling: bool = Field(
        False, description="Open the block even if labels alone give nearly every answer away."
    )

    @property
    def paired(self) -> bool:
        return self.context_by == "paired"

    @property
    def context_pins(self) -> list[int]:
        return [] if self.paired else filled(self.pin_context)

    @property
    def pins(self) -> list[int]:
        return self.context_pins + filled(self.pin_questions)

    @abstractmethod
    def candidates(self, bundle: Bundle, sets: int) -> pd.DataFrame:
        """The usable items, each with its `truth`, the `label` to balance, a `stratum` within
        that, and whether it is `askable` or only fit for the context."""

    @abstractmethod
    def asking(self, bundle: Bundle, candidates: pd.DataFrame, words: Wording) -> Fields:
        """The default `name`, the `prompt`, what to `tell`, and `options` or a `tolerance`."""

    @abstractmethod
    def truths_after(self, bundle: Bundle, changed: pd.DataFrame) -> pd.Series:
        """The right answer for each of these rows of the bundle's explanations."""

    @abstractmethod
    def verdict(self, bundle: Bundle, truth: str, changed: bool, words: Wording) -> Fields:
        """What the model says of an item or a changed one: `truth`, `text` and its `tone`."""

    def tolerance_in(self, bundle: Bundle) -> float | None:
        """How far off a number may be. None where participants choose among options."""
        return None

    def draw(self, drawing: Drawing) -> Drawn:
        bundle, words = drawing.bundle(self.bundle), drawing.words
        pool = domain.forecast_pool.ForecastPool.of(self, bundle, drawing.sets)
        picked = domain.selection.forecast_items(pool, drawing)
        ids = pool.ids
        shown = [ids[item] for item in picked.explained]
        explanations = {
            method: domain.display.explanations(self, bundle, method, shown, words)
            for method in drawing.methods
            if method in bundle.manifest.methods
        }

        def entry(item: int) -> Fields:
            truth = pool.table["truth"].iloc[item]
            return drawing.stimulus(bundle, ids[item]) | {"truth": truth}

        def explained(item_id: int | None) -> Fields:
            return {method: found.get(item_id, []) for method, found in explanations.items()}

        @cache  # an item may stand beside several questions, and keeps its name
        def example(item: int) -> Fields:
            fields = entry(item)
            verdict = self.verdict(bundle, fields["truth"], False, words)
            return fields | {"verdict": verdict, "explanations": explained(ids[item])}

        def question(asked: Asked) -> Fields:
            return entry(asked.item) | {
                "near": None if asked.near is None else ids[asked.near],
                "context": [example(item) for item in asked.beside],
            }

        asking = self.asking(bundle, pool.table, words)
        return asking | {
            "measures": ["confidence"] * self.confidence + ["error"] * ("tolerance" in asking),
            "offers": list(bundle.manifest.methods),
            "changing": bundle.manifest.changing_methods,
            "about": words.term(bundle.manifest.about),
            "context": [example(item) for item in picked.context],
            "overall": explained(None),
            "practice": [question(asked) for asked in picked.practice],
            "sets": [[question(asked) for asked in questions] for questions in picked.sets],
        }

    def steps(self, drawn: Drawn, words: Wording) -> dict[str, Step]:
        page = {"title": self.title, "intro": self.intro, "drawn": drawn, "paired": self.paired}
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

    def previewed(self, drawn: Drawn) -> list[str]:
        if not self.paired:
            return ["context"]
        questions = [f"q{s}.{i}" for s in range(len(drawn["sets"])) for i in range(self.questions)]
        return [*questions, *(f"p{i}" for i in range(self.practice)), "context"]

    def stimuli(self, drawn: Drawn, methods: list[str], question_set: int) -> list[Stimulus]:
        def explaining(
            explanations: Fields, item: int | None, for_item: int | None
        ) -> list[Stimulus]:
            return [
                Stimulus(
                    "explanation",
                    shown,
                    for_item,
                    Explanation(method, self.uncertainty, item, rank),
                )
                for method in methods
                for rank, shown in enumerate(explanations.get(method, []))
            ]

        def examples(context: list[Fields], for_item: int | None) -> list[Stimulus]:
            found = []
            for example in context:
                found.append(Stimulus("context", example, for_item))
                found += explaining(example["explanations"], example["item"], for_item)
            return found

        stimuli = explaining(drawn["overall"], None, None) + examples(drawn["context"], None)
        asked = {"practice": drawn["practice"], "question": drawn["sets"][question_set]}
        for role, questions in asked.items():
            for question in questions:
                stimuli.append(Stimulus(role, question))
                stimuli += examples(own_context(drawn, question, methods), question["item"])
        return stimuli

    def seconds(self, drawn: Drawn) -> float:
        each = 18 if self.confidence else 15
        examples = 2 * (self.questions + self.practice) if self.paired else self.context
        return 20 + 10 * examples + 20 * self.practice + 5 * self.attention + each * self.questions

    def inspect(self, drawn: Drawn, inspection: Inspection) -> None:
        domain.fairness.inspect_forecast(self, drawn, inspection)


def pair_for(pair: list[T], methods: list[str], changing: list[str]) -> list[T]:
    """Of a rejected and a certain item, the second is for variants that show no changed item."""
    return pair[:1] if set(methods) & set(changing) else pair


def own_context(drawn: Drawn, question: Fields, methods: list[str]) -> list[Fields]:
    return pair_for(question.get("context", []), methods, drawn.get("changing", []))


def all_context(drawn: Drawn) -> list[Fields]:
    """The context items of any block, whether its questions share them or not."""
    questions = [*drawn.get("practice", []), *sum(drawn.get("sets", []), [])]
    own = {entry["item"]: entry for question in questions for entry in question.get("context", [])}
    return drawn.get("context", []) + list(own.values())


@dataclass(frozen=True)
class Context(Step):
    template: ClassVar[str] = "participant/context.html"

    def examples(self, methods: list[str]) -> list[Fields]:
        return list(self.page["drawn"]["context"])

    def show(self, methods: list[str], memo: Fields) -> Fields:
        def among(explanations: Fields) -> list[Fields]:
            return [shown for method in methods for shown in explanations.get(method, [])]

        context = [
            item | {"explanations": among(item["explanations"])} for item in self.examples(methods)
        ]
        return self.page | {"context": context, "overall": among(self.page["drawn"]["overall"])}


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

    def examples(self, methods: list[str]) -> list[Fields]:
        return super().examples(methods) + own_context(self.page["drawn"], self.question, methods)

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
