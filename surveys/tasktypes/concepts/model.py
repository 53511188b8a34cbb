"""A frozen concept model: its prediction after a participant's checks, and the score of that."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from pydantic import Field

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
    def output(self) -> Callable[[list[float], list[int]], float]:
        # NumPy is a tenth of a web process's memory, and no other task needs it there.
        from surveys.tasktypes.concepts.network import Network

        return Network(self.head, [len(attribute.levels) for attribute in self.attributes]).output

    def by_attribute(self, chances: list[float]) -> list[list[float]]:
        remaining = iter(chances)
        return [list(islice(remaining, len(attribute.levels))) for attribute in self.attributes]

    def predict(self, question: ConceptItem, checks: list[Check]) -> Prediction:
        checked = dict(checks)
        levels = [checked.get(number, UNKNOWN) for number in range(len(self.attributes))]
        output = self.output(question.chances, levels)
        if self.classes:
            return self.classes[int(output)]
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
