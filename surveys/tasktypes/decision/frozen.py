"""A frozen decision block: its steps, their order, and all that they show."""

from random import Random

from surveys.display.wording import Wording
from surveys.tasktypes.base.frozen import FrozenItems
from surveys.tasktypes.base.steps import Step


class FrozenDecision(FrozenItems):
    def steps(self, words: Wording) -> dict[str, Step]:
        return {}

    def order(self, question_set: int, rng: Random) -> list[str]:
        return []

    def seconds(self) -> float:
        return 0
