"""A frozen questionnaire. It has no items, so its settings are all there is to it."""

from random import Random

from pydantic import Field

from surveys.display.wording import Wording
from surveys.tasktypes.base.frozen import FrozenBlock
from surveys.tasktypes.base.steps import Step
from surveys.tasktypes.questionnaire.block import Questionnaire
from surveys.tasktypes.questionnaire.steps import Form


class FrozenQuestionnaire(FrozenBlock):
    settings: Questionnaire = Field(exclude=True)

    def steps(self, words: Wording) -> dict[str, Step]:
        return {"form": Form(words, self.settings, self.name)}

    def order(self, question_set: int, rng: Random) -> list[str]:
        return ["form"]

    def seconds(self) -> float:
        return sum(45 if query.type == "text" else 10 for query in self.settings.questions)
