"""The page on which a participant checks one item's attributes."""

from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import ClassVar

from django.http import QueryDict
from pydantic import BaseModel

from surveys.display.wording import fill
from surveys.tasktypes.base.steps import InvalidFormError, Record, Reply, Step
from surveys.tasktypes.concepts.block import LIVE_PREDICTION, SHOW_DOUBT
from surveys.tasktypes.concepts.model import UNKNOWN, Check, ConceptItem, ConceptModel


class Progress(BaseModel):
    checks: list[Check]


class Outcome(BaseModel):
    """The block's `columns`."""

    measure: str
    curve: str
    oracle_curve: str
    checks: int
    cannot_tell: int
    helpful: int
    harmful: int


def checks_in(memo: str) -> list[Check]:
    return Progress.model_validate_json(memo).checks if memo else []


@dataclass(frozen=True)
class Correcting(Step):
    """Each check is a move of its own, so it is stored at once, in order and with its time."""

    template: ClassVar[str] = "concepts/concepts.html"
    model: ConceptModel
    question: ConceptItem

    @property
    def scored_item(self) -> ConceptItem:
        return self.question

    @cached_property
    def chances(self) -> list[list[float]]:
        """By attribute, the model's probability of each level."""
        return self.model.by_attribute(self.question.chances)

    @property
    def attributes(self) -> range:
        return range(len(self.model.attributes))

    def believed(self, attribute: int) -> int:
        """The level that the model finds likeliest."""
        chances = self.chances[attribute]
        return chances.index(max(chances))

    def suggested(self, methods: list[str]) -> list[int]:
        for method in methods:
            if method in self.question.orders:
                return self.question.orders[method][: self.model.budget]
        return []

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        checks = checks_in(memo)
        suggested = self.suggested(methods)
        order = suggested + [number for number in self.attributes if number not in suggested]
        if LIVE_PREDICTION in methods:
            sentence = self.words.predicts
            prediction = self.model.predict(self.question, checks)
        else:
            sentence = self.words.prediction_before
            prediction = self.model.predict(self.question, [])
        return {
            "stimulus": self.question,
            "prompt": fill(self.words.check_details, name=self.question.name),
            "prediction": fill(sentence, prediction=prediction.text),
            "left": self.model.budget - len(checks),
            "attributes": [
                self.described(number, dict(checks).get(number), SHOW_DOUBT in methods)
                | {"suggested": number in suggested}
                for number in order
            ],
        }

    def described(self, number: int, said: int | None, with_doubt: bool) -> dict[str, object]:
        attribute = self.model.attributes[number]
        chances = self.chances[number]
        shown: dict[str, object] = {
            "number": number,
            "label": attribute.label,
            "options": attribute.options,
            "says": fill(self.words.ai_says, value=attribute.options[self.believed(number)]),
        }
        if with_doubt:
            percent = min(round(100 * max(chances)), 99)  # never "100% sure"
            shown["doubt"] = fill(self.words.ai_doubt, percent=percent)
        if said is not None:
            option = self.words.cannot_tell if said == UNKNOWN else attribute.options[said]
            shown["said"] = fill(self.words.you_said, value=option)
        return shown

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        checks = checks_in(memo)
        if "check" not in form:
            return Reply([self.result(checks, methods)], earlier_moves=len(checks))
        check = self.possible(checks).get(str(form["check"]))
        if check is None:
            raise InvalidFormError({"check": self.words.required})
        return Reply([self.correction(check)], memo=Progress(checks=[*checks, check]))

    def unchecked(self, checks: list[Check]) -> list[int]:
        """The attributes that may still be checked."""
        if len(checks) >= self.model.budget:
            return []
        done = {check.attribute for check in checks}
        return [number for number in self.attributes if number not in done]

    def possible(self, checks: list[Check]) -> dict[str, Check]:
        """By the value of their button."""
        return {
            f"{number}:{level}": Check(number, level)
            for number in self.unchecked(checks)
            for level in range(UNKNOWN, len(self.chances[number]))
        }

    def correction(self, check: Check) -> Record:
        attribute = self.model.attributes[check.attribute]
        truth = attribute.levels[self.question.levels[check.attribute]]
        item = f"{self.question.item}: {attribute.name}"[:200]
        if check.level == UNKNOWN:
            return Record("correction", self.model.name, item, "(can't tell)", truth=truth)
        value = attribute.levels[check.level]
        return Record(
            "correction", self.model.name, item, value, truth=truth, correct=value == truth
        )

    def result(self, checks: list[Check], methods: list[str]) -> Record:
        score = self.model.score(self.question, checks)
        return Record(
            role="question",
            block=self.model.name,
            item=str(self.question.item),
            value=self.model.predict(self.question, checks).value,
            truth=self.question.truth,
            correct=score.correct,
            error=score.error,
            detail=self.outcome(checks, methods),
        )

    def outcome(self, checks: list[Check], methods: list[str]) -> Outcome:
        question = self.question
        at_random = question.orders.get("suggest-random", self.attributes)
        oracle = question.true_checks(self.suggested(methods) or at_random)
        helpful = harmful = cannot_tell = 0
        for check in checks:
            truth = question.levels[check.attribute]
            model_is_right = self.believed(check.attribute) == truth
            if check.level == UNKNOWN:
                cannot_tell += 1
            elif check.level == truth and not model_is_right:
                helpful += 1
            elif check.level != truth and model_is_right:
                harmful += 1
        return Outcome(
            measure="accuracy" if self.model.classes else "error",
            curve=self.model.curve(question, checks),
            oracle_curve=self.model.curve(question, oracle),
            checks=len(checks),
            cannot_tell=cannot_tell,
            helpful=helpful,
            harmful=harmful,
        )

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        unchecked = self.unchecked(checks_in(memo))
        if not unchecked:
            return {}
        attribute = rng.choice(unchecked)
        guess = rng.randrange(UNKNOWN, len(self.chances[attribute]))
        level = self.question.levels[attribute] if right else guess
        return {"check": f"{attribute}:{level}"}
