"""A frozen questionnaire. It has no items, so its settings are all there is to it."""

from random import Random

from pydantic import Field

from surveys.display.wording import Wording
from surveys.tasktypes.base.frozen import FrozenBlock
from surveys.tasktypes.base.query_pages import page_starts
from surveys.tasktypes.base.steps import Step
from surveys.tasktypes.questionnaire.block import Questionnaire
from surveys.tasktypes.questionnaire.steps import Form

SHUFFLES = 60  # a multiple of 2 to 6, so that so many options come equally often in each place
SECONDS_A_WORD = 0.3


class FrozenQuestionnaire(FrozenBlock):
    settings: Questionnaire = Field(exclude=True)

    def step_keys(self) -> list[str]:
        """Each shuffle is a step of its own, so a participant's route keeps their order."""
        if any(query.shuffle for query in self.settings.questions):
            return [f"form{shuffle}" for shuffle in range(SHUFFLES)]
        return ["form"]

    def further_pages(self) -> dict[str, int]:
        """For the preview: where each page after the first starts, by its key."""
        return {f"from{first}": first for first in page_starts(self.settings.questions)[1:]}

    def steps(self, words: Wording) -> dict[str, Step]:
        steps: dict[str, Step] = {}
        for shuffle, key in enumerate(self.step_keys()):
            steps[key] = Form(words, self.settings, self.name, shuffle)
        for key, first in self.further_pages().items():
            steps[key] = Form(words, self.settings, self.name, first=first)
        return steps

    def previewed(self) -> list[str]:
        return [self.step_keys()[0], *self.further_pages()]

    def order(self, question_set: int, rng: Random) -> list[str]:
        keys = self.step_keys()
        return keys if len(keys) == 1 else [rng.choice(keys)]

    def seconds(self) -> float:
        if not self.settings.questions:
            return SECONDS_A_WORD * len(self.settings.intro.split())
        return sum(query.seconds() for query in self.settings.questions)
