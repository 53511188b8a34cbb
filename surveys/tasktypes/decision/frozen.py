"""A frozen decision block: its steps, their order, and all that they show."""

from collections.abc import Sequence
from random import Random

from surveys.display.wording import Wording
from surveys.tasktypes.base import ordering
from surveys.tasktypes.base.attention import Attention
from surveys.tasktypes.base.frozen import ItemGroup, ShownExplanation, ShownItem, Stimulus, Use
from surveys.tasktypes.base.steps import Step
from surveys.tasktypes.decision import measures
from surveys.tasktypes.decision.briefing import Briefing
from surveys.tasktypes.decision.material import ByAid, Case, Material
from surveys.tasktypes.decision.steps import Deciding

BRIEFING = "intro"


class FrozenDecision(Material):
    def steps(self, words: Wording) -> dict[str, Step]:
        steps: dict[str, Step] = {BRIEFING: Briefing(words, self)}
        for key, case in keyed("p", self.practised).items():
            steps[key] = Deciding(words, self, case, "practice")
        for question_set in range(len(self.sets)):
            for key, case in self.questions_in(question_set).items():
                steps[key] = Deciding(words, self, case, "question")
        for number, key in enumerate(self.attention_keys()):
            steps[key] = Attention(words, self.name, number)
        return steps

    def questions_in(self, question_set: int) -> dict[str, Case]:
        return keyed(f"q{question_set}.", self.sets[question_set])

    def attention_keys(self) -> list[str]:
        return [f"a{i}" for i in range(self.settings.attention)]

    def order(self, question_set: int, rng: Random) -> list[str]:
        practice = self.in_order(keyed("p", self.practised), rng)
        questions = self.in_order(self.questions_in(question_set), rng)
        if self.settings.order != "shuffled":
            rng = Random(0)  # noqa: S311 (the checks too are in the same places for everyone)
        return [BRIEFING, *practice, *ordering.spread(self.attention_keys(), questions, rng)]

    def in_order(self, cases: dict[str, Case], rng: Random) -> list[str]:
        if self.settings.order != "shuffled":
            return list(cases)
        wrong = [key for key, case in cases.items() if self.misleads(case)]
        return ordering.shuffled(wrong, [key for key in cases if key not in wrong], rng)

    def previewed(self) -> list[str]:
        asked = [key for number in range(len(self.sets)) for key in self.questions_in(number)]
        return [*asked, *keyed("p", self.practised), BRIEFING]

    def seconds(self) -> float:
        settings = self.settings
        cases = [*self.practised, *self.sets[0]]
        each_answer = 8 if settings.confidence == "none" else 11
        answering = len(settings.stages) * min(each_answer, settings.time_limit or each_answer)
        waiting = settings.wait_seconds if settings.reveal == "wait" else 0
        reading = 5 * len(cases)
        return 20 + 5 * settings.attention + reading + len(cases) * (answering + waiting)

    def facts(self) -> list[str]:
        cases = self.sets[0]
        right = sum(not self.misleads(case) for case in cases)
        rule = [self.rule_for_numbers] if self.rule_for_numbers else []
        return [*rule, f"the AI is right on {right} of {len(cases)}"]

    def measured(self, methods: list[str]) -> list[str]:
        return measures.measured(self, methods)

    def share_with(self, measure: str) -> float:
        return measures.share_with(self, measure)

    def stimuli(self, methods: list[str], question_set: int) -> list[Stimulus]:
        names = self.aid_names(methods)
        stimuli = self.explaining(self.overall, names, None)
        asked = {"practice": self.practised, "question": self.sets[question_set]}
        for role, cases in asked.items():
            for case in cases:
                stimuli.append(ShownItem(role, case))
                if not self.withholds(case, methods):
                    stimuli += self.explaining(case.aids, names, case.item)
        return stimuli

    def explaining(self, aids: ByAid, names: list[str], item: int | None) -> list[Stimulus]:
        return [
            ShownExplanation(shown, name, None, item, rank)
            for name in names
            for rank, shown in enumerate(self.given(aids, name))
        ]

    def item_groups(self) -> list[ItemGroup]:
        questions = [Use(case.item) for cases in self.sets for case in cases]
        return [
            ItemGroup("Questions", questions, "pin_questions", explained=True),
            ItemGroup("Practice", [Use(case.item) for case in self.practice], explained=True),
        ]


def keyed(prefix: str, cases: Sequence[Case]) -> dict[str, Case]:
    return {f"{prefix}{i}": case for i, case in enumerate(cases)}
