"""A frozen concept model: its prediction after a participant's checks, and the score of that."""

import base64
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explainers.concepts.head import Head, Layout
from surveys.tasktypes.base import Drawn, Fields

UNKNOWN = -1  # in place of a level: "can't tell"


@dataclass(frozen=True)
class Model:
    """The bundle's head, as frozen with the study."""

    drawn: Drawn
    budget: int
    tolerance: float

    @cached_property
    def head(self) -> Head:
        return Head.read(base64.b64decode(self.drawn["head"]))

    @cached_property
    def layout(self) -> Layout:
        return Layout(tuple(len(levels) for _, _, levels, _ in self.drawn["attributes"]))

    def predict(self, question: Fields, checks: list[tuple[int, int]]) -> tuple[str, str]:
        """The prediction after these (attribute, level) checks: as stored, and as read."""
        levels = np.array([dict(checks).get(i, UNKNOWN) for i in range(len(self.layout.sizes))])
        value = self.head.predict(
            self.layout.corrected(np.array([question["chances"]]), levels)
        ).item()
        if "classes" in self.drawn:
            return tuple(self.drawn["classes"][value])
        text = f"{value:z.{self.drawn['decimals']}f}"
        return text, f"{self.drawn['label']} {text} {self.drawn['unit']}".strip()

    def score(self, question: Fields, prediction: tuple[str, str]) -> Fields:
        if "classes" in self.drawn:
            return {"correct": prediction[0] == question["truth"]}
        error = round(abs(float(prediction[0]) - float(question["truth"])), 12)
        return {"correct": error <= self.tolerance, "error": error}

    def curve(self, question: Fields, checks: list[tuple[int, int]]) -> str:
        scores = (
            self.score(question, self.predict(question, checks[:k])) for k in range(self.budget + 1)
        )
        return " ".join(f"{score.get('error', score['correct']):g}" for score in scores)
