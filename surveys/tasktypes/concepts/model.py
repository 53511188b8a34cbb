"""A frozen concept model: its prediction after a participant's checks, and the score of that."""

import base64
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import Field

from explainers.concepts.head import Head, Layout
from surveys.display.forms import Item
from surveys.tasktypes.base.frozen import FrozenItems
from surveys.tasktypes.concepts.block import CorrectConcepts

UNKNOWN = -1  # in place of a level: "can't tell"


class Attribute(NamedTuple):
    name: str
    label: str
    levels: list[str]
    options: list[str]  # the levels as participants read them


class Check(NamedTuple):
    attribute: int
    level: int


class Prediction(NamedTuple):
    value: str  # what is stored
    text: str  # what the participant reads


class Score(NamedTuple):
    correct: bool
    error: float | None  # of a number


class ConceptItem(Item):
    chances: list[float]  # the model's, for each level of each attribute
    levels: list[int]  # the true ones
    orders: dict[str, list[int]]  # by rule, the attributes as it suggests them

    def true_checks(self, attributes: Sequence[int]) -> list[Check]:
        return [Check(attribute, self.levels[attribute]) for attribute in attributes]


class ConceptModel(FrozenItems):
    settings: CorrectConcepts = Field(exclude=True)
    attributes: list[Attribute]
    head: str  # its weights, in base64
    sets: Sequence[Sequence[ConceptItem]]

    classes: list[Prediction] = []  # none for a numeric target, which has the next three
    decimals: int = 0
    label: str = ""
    unit: str = ""

    @property
    def budget(self) -> int:
        return min(self.settings.budget, len(self.attributes))

    @cached_property
    def network(self) -> Head:
        return Head.read(base64.b64decode(self.head))

    @cached_property
    def layout(self) -> Layout:
        return Layout(tuple(len(attribute.levels) for attribute in self.attributes))

    def predict(self, question: ConceptItem, checks: list[Check]) -> Prediction:
        levels = np.full(len(self.attributes), UNKNOWN)
        for check in checks:
            levels[check.attribute] = check.level
        bottleneck = self.layout.corrected(np.array([question.chances]), levels)
        output = self.network.predict(bottleneck).item()
        if self.classes:
            return self.classes[output]
        value = f"{output:z.{self.decimals}f}"
        return Prediction(value, f"{self.label} {value} {self.unit}".strip())

    def score(self, question: ConceptItem, checks: list[Check]) -> Score:
        value = self.predict(question, checks).value
        if self.classes:
            return Score(value == question.truth, None)
        error = round(abs(float(value) - float(question.truth)), 12)
        return Score(error <= self.settings.tolerance, error)

    def curve(self, question: ConceptItem, checks: list[Check]) -> str:
        """The error, or 1 for a right class, after each number of checks up to the budget."""
        scores = [self.score(question, checks[:count]) for count in range(self.budget + 1)]
        outcomes = [score.correct if score.error is None else score.error for score in scores]
        return " ".join(f"{outcome:g}" for outcome in outcomes)
