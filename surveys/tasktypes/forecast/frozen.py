"""A frozen forecasting block: its steps, their order, and all that they show."""

from random import Random

from surveys.display.wording import Wording
from surveys.tasktypes.base.attention import Attention
from surveys.tasktypes.base.frozen import ItemGroup, ShownExplanation, ShownItem, Stimulus, Use
from surveys.tasktypes.base.steps import Step
from surveys.tasktypes.forecast.material import ByMethod, ContextItem, Material, QuestionItem
from surveys.tasktypes.forecast.steps import Check, Context, Practice, Question


class FrozenForecast(Material):
    def steps(self, words: Wording) -> dict[str, Step]:
        steps: dict[str, Step] = {"context": Context(words, self)}
        for key, question in zip(self.practice_keys(), self.practised, strict=True):
            steps[key] = Practice(words, self, question)
        for question_set, questions in enumerate(self.sets):
            for key, question in zip(self.question_keys(question_set), questions, strict=True):
                steps[key] = Question(words, self, question)
        for number, key in enumerate(self.attention_keys()):
            steps[key] = Check(words, self, Attention(words, self.name, number))
        return steps

    def practice_keys(self) -> list[str]:
        return [f"p{i}" for i in range(len(self.practised))]

    def question_keys(self, question_set: int) -> list[str]:
        return [f"q{question_set}.{i}" for i in range(len(self.sets[question_set]))]

    def attention_keys(self) -> list[str]:
        return [f"a{i}" for i in range(self.settings.attention)]

    def order(self, question_set: int, rng: Random) -> list[str]:
        practice = self.practice_keys()
        asked = self.question_keys(question_set) + self.attention_keys()
        return ["context", *rng.sample(practice, len(practice)), *rng.sample(asked, len(asked))]

    def previewed(self) -> list[str]:
        if not self.settings.paired:
            return ["context"]
        questions = [key for number in range(len(self.sets)) for key in self.question_keys(number)]
        return [*questions, *self.practice_keys(), "context"]

    def seconds(self) -> float:
        block = self.settings
        examples = 2 * (block.questions + block.practice) if block.paired else block.context
        each_question = 18 if block.confidence else 15
        reading = 20 + 10 * examples
        return reading + 20 * block.practice + 5 * block.attention + each_question * block.questions

    def stimuli(self, methods: list[str], question_set: int) -> list[Stimulus]:
        methods = self.with_everyones(methods)
        stimuli = self.explaining(self.overall, methods, item=None, for_item=None)
        stimuli += self.examples(self.context, methods, for_item=None)
        asked = {"practice": self.practised, "question": self.sets[question_set]}
        for role, questions in asked.items():
            for question in questions:
                stimuli.append(ShownItem(role, question))
                own = self.own_context(question, methods)
                stimuli += self.examples(own, methods, question.item)
        return stimuli

    def examples(
        self, context: list[ContextItem], methods: list[str], for_item: int | None
    ) -> list[Stimulus]:
        stimuli: list[Stimulus] = []
        for example in context:
            stimuli.append(ShownItem("context", example, for_item))
            stimuli += self.explaining(example.explanations, methods, example.item, for_item)
        return stimuli

    def explaining(
        self, explanations: ByMethod, methods: list[str], item: int | None, for_item: int | None
    ) -> list[Stimulus]:
        return [
            ShownExplanation(shown, method, self.settings.uncertainty, item, rank, for_item)
            for method in methods
            for rank, shown in enumerate(self.shown_by([method], explanations))
        ]

    def item_groups(self) -> list[ItemGroup]:
        context = [Use(example.item) for example in self.all_context]
        context_pins = None if self.settings.paired else "pin_context"
        return [
            ItemGroup("Context", context, context_pins, explained=True),
            ItemGroup("Questions", list(map(use_of, self.questions)), "pin_questions"),
            ItemGroup("Practice", list(map(use_of, self.practice))),
        ]


def use_of(question: QuestionItem) -> Use:
    return Use(question.item, question.near, [example.item for example in question.context])
