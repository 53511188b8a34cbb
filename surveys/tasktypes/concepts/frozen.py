"""A frozen concept block: its steps and their order."""

from random import Random

from surveys.display.wording import Wording, fill
from surveys.tasktypes.base.steps import Step, TextPage
from surveys.tasktypes.concepts.model import ConceptModel
from surveys.tasktypes.concepts.steps import Correcting


class FrozenConcepts(ConceptModel):
    def steps(self, words: Wording) -> dict[str, Step]:
        tell = fill(words.concepts, count=self.budget)
        intro = TextPage(words, self.settings.title, self.settings.intro, self.about, tell)
        steps: dict[str, Step] = {"intro": intro}
        for question_set, questions in enumerate(self.sets):
            for i, question in enumerate(questions):
                steps[f"q{question_set}.{i}"] = Correcting(words, self, question)
        return steps

    def order(self, question_set: int, rng: Random) -> list[str]:
        questions = [f"q{question_set}.{i}" for i in range(self.settings.questions)]
        return ["intro", *rng.sample(questions, len(questions))]

    def previewed(self) -> list[str]:
        return ["q0.0"]

    def seconds(self) -> float:
        return 30 + self.settings.questions * (10 + 8 * self.settings.budget)
