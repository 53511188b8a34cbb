"""Correct concepts: check a model's attributes within a budget, and so change its prediction."""

from __future__ import annotations

import base64
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
from pydantic import Field

from explainers.bundle.layout import WEIGHTS
from explainers.common.errors import InputError
from surveys import domain
from surveys.studyfile.wording import Wording, fill
from surveys.tasktypes.base import Drawn, Fields, ItemBlock, Mistake, Record, Reply, Step
from surveys.tasktypes.concept_model import UNKNOWN, Model

if TYPE_CHECKING:
    from django.http import QueryDict

    from surveys.domain.check import Inspection
    from surveys.domain.design import Drawing

SWITCHES = ["uncertainty", "live-prediction"]  # a variant lists these beside a bundle's suggestions


class CorrectConcepts(ItemBlock):
    task: Literal["concepts"]
    budget: int = Field(
        3, ge=1, le=50, description="Attributes that may be checked for each question."
    )
    balanced: bool = Field(
        False, description="Make half of the questions ones that the model gets wrong."
    )
    tolerance: float = Field(
        0.5, gt=0, description="A numeric prediction this close counts as right."
    )

    columns: ClassVar[dict[str, str]] = {
        "measure": "What the two curves hold: accuracy (1 or 0) or error.",
        "curve": "The outcome after 0, 1, 2, ... checks. After the last check it stays as it is.",
        "oracle_curve": "The same for a simulated oracle that takes the variant's suggestions, "
        "or random ones.",
        "checks": "Attributes checked, with “can't tell”.",
        "cannot_tell": "Checks answered with “can't tell”.",
        "helpful": "Checks that put right an attribute that the model had wrong.",
        "harmful": "Checks that made wrong an attribute that the model had right.",
    }

    def draw(self, drawing: Drawing) -> Drawn:
        bundle, term = drawing.bundle(self.bundle), drawing.words.term
        manifest, items = bundle.manifest, bundle.items
        if manifest.concepts is None:
            raise InputError("its bundle has no attributes; make one with `studyplatform concepts`")
        offered = [*manifest.methods, *SWITCHES]
        turns = {
            m: bundle.explanations.query("method == @m").set_index("item")["scores"]
            for m in manifest.methods
        }
        target = manifest.target
        if target.type == "number":
            right = (
                items["prediction"].astype(float) - items["target"].astype(float)
            ).abs() <= self.tolerance
            outcome: Fields = {
                "decimals": target.decimals,
                "unit": term(target.unit),
                "label": term(target.label),
            }
        else:
            right = items["prediction"] == items["target"]
            outcome = {
                "classes": [[level, target.readable(level, term)] for level in target.levels]
            }

        def asked(item: int) -> Fields:
            return drawing.stimulus(bundle, item) | {
                "truth": items["target"][item],
                "chances": items["chances"][item].tolist(),
                "levels": items["levels"][item].tolist(),
                "orders": {
                    m: np.argsort(-scores[item], kind="stable").tolist()
                    for m, scores in turns.items()
                },
            }

        labels = right.map({True: "rightly predicted", False: "wrongly predicted"}).where(
            right.notna() & self.balanced, "usable"
        )
        return outcome | {
            "name": f"{manifest.name} concepts",
            "about": term(manifest.about),
            "offers": offered,
            "measures": ["error"] * (target.type == "number"),
            "attributes": [
                [a.name, term(a.label), a.levels, [a.readable(v, term) for v in a.levels]]
                for a in manifest.concepts.attributes
            ],
            "head": base64.b64encode(bundle.files[WEIGHTS]).decode(),
            "sets": [
                [asked(item) for item in chosen]
                for chosen in domain.selection.question_items(self, bundle, labels, drawing)
            ],
        }

    def steps(self, drawn: Drawn, words: Wording) -> dict[str, Step]:
        model = Model(drawn, min(self.budget, len(drawn["attributes"])), self.tolerance)
        page = {
            "title": self.title,
            "intro": self.intro,
            "about": drawn["about"],
            "tell": fill(words.concepts, count=model.budget),
        }
        return {"intro": Step(words, page)} | {
            f"q{s}.{i}": Correcting(words, page, model, question)
            for s, questions in enumerate(drawn["sets"])
            for i, question in enumerate(questions)
        }

    def route(self, drawn: Drawn, question_set: int, rng: Random) -> list[str]:
        return [
            "intro",
            *(f"q{question_set}.{i}" for i in rng.sample(range(self.questions), self.questions)),
        ]

    def previewed(self, drawn: Drawn) -> list[str]:
        return ["q0.0"]

    def seconds(self, drawn: Drawn) -> float:
        return 30 + self.questions * (10 + 8 * self.budget)

    def inspect(self, drawn: Drawn, inspection: Inspection) -> None:
        for variant, methods in inspection.spec.variants.items():
            if sum(method in drawn["sets"][0][0]["orders"] for method in methods) > 1:
                inspection.say(
                    "error",
                    f"Variant {variant!r} has two rules for suggesting attributes; keep one.",
                )
        model, questions = (
            Model(drawn, self.budget, self.tolerance),
            [q for asked in drawn["sets"] for q in asked],
        )
        before, after = (
            sum(
                model.score(q, model.predict(q, list(enumerate(q["levels"] * fixed))))["correct"]
                for q in questions
            )
            for fixed in (0, 1)
        )
        inspection.say(
            "note" if after > before else "warning",
            f"{drawn['name']}: the model is right on {before} of {len(questions)} "
            "questions, and on "
            f"{after} with every attribute corrected."
            + " Set `balanced` to leave more room."
            * (after <= before),
        )


@dataclass(frozen=True)
class Correcting(Step):
    """Each check is a move of its own, so it is stored at once, in order and with its time."""

    template: ClassVar[str] = "participant/concepts.html"
    model: Model
    question: Fields

    @cached_property
    def believed(self) -> list[np.ndarray]:
        return self.model.layout.parts(np.array(self.question["chances"]))

    def suggested(self, methods: list[str]) -> list[int]:
        orders = self.question["orders"]
        return next(
            (orders[method][: self.model.budget] for method in methods if method in orders), []
        )

    def show(self, methods: list[str], memo: Fields) -> Fields:
        words, checks, suggested = self.words, memo.get("checks", []), self.suggested(methods)
        said, attributes = dict(checks), []
        for i in [*suggested, *(i for i in range(len(self.believed)) if i not in suggested)]:
            _, label, _, options = self.model.drawn["attributes"][i]
            percent = min(round(100 * self.believed[i].max()), 99)  # never "100% sure"
            attributes.append(
                {
                    "number": i,
                    "label": label,
                    "options": options,
                    "suggested": i in suggested,
                    "says": fill(words.ai_says, value=options[self.believed[i].argmax()]),
                    "doubt": "uncertainty" in methods and fill(words.ai_doubt, percent=percent),
                    "said": i in said
                    and fill(words.you_said, value=[*options, words.cannot_tell][said[i]]),
                }
            )
        live = "live-prediction" in methods
        prediction = self.model.predict(self.question, checks if live else [])[1]
        return {
            "stimulus": self.question,
            "prompt": fill(words.check_details, name=self.question["name"]),
            "prediction": fill(
                words.predicts if live else words.prediction_before, prediction=prediction
            ),
            "left": self.model.budget - len(checks),
            "attributes": attributes,
        }

    def take(self, form: QueryDict, methods: list[str], memo: Fields) -> Reply:
        checks = [tuple(check) for check in memo.get("checks", [])]
        if "check" not in form:
            return Reply([self.result(checks, methods)], earlier_moves=len(checks))
        possible = {
            f"{i}:{level}": (i, level)
            for i, size in enumerate(self.model.layout.sizes)
            for level in range(UNKNOWN, size)
            if i not in dict(checks) and len(checks) < self.model.budget
        }
        if (check := possible.get(str(form["check"]))) is None:
            raise Mistake(check=self.words.required)
        name, _, levels, _ = self.model.drawn["attributes"][check[0]]
        answer, truth = (
            [*levels, "(can't tell)"][check[1]],
            levels[self.question["levels"][check[0]]],
        )
        item, right = (
            f"{self.question['item']}: {name}"[:200],
            None if check[1] == UNKNOWN else answer == truth,
        )
        record = Record("correction", self.model.drawn["name"], item, answer, truth, right)
        return Reply([record], memo={"checks": [*checks, check]})

    def result(self, checks: list[tuple[int, int]], methods: list[str]) -> Record:
        model, question, true = self.model, self.question, self.question["levels"]
        prediction = model.predict(question, checks)
        score = model.score(question, prediction)
        guided = self.suggested(methods) or question["orders"].get(
            "suggest-random", range(len(true))
        )
        moves = [
            (self.believed[i].argmax() == true[i], level == true[i])
            for i, level in checks
            if level != UNKNOWN
        ]
        detail = {
            "measure": "error" if "error" in score else "accuracy",
            "curve": model.curve(question, checks),
            "oracle_curve": model.curve(question, [(i, true[i]) for i in guided]),
            "checks": len(checks),
            "cannot_tell": len(checks) - len(moves),
            "helpful": moves.count((False, True)),
            "harmful": moves.count((True, False)),
        }
        item, name = str(question["item"]), model.drawn["name"]
        return Record(
            "question", name, item, prediction[0], question["truth"], detail=detail, **score
        )

    def imitate(self, memo: Fields, right: bool, rng: Random) -> Fields:
        said = dict(memo.get("checks", []))
        if len(said) == self.model.budget:
            return {}
        attribute = rng.choice([i for i in range(len(self.believed)) if i not in said])
        guess = rng.randrange(UNKNOWN, len(self.believed[attribute]))
        return {"check": f"{attribute}:{self.question['levels'][attribute] if right else guess}"}
