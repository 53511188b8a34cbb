"""What a decision block shows."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import Field

from surveys.display.forms import Explanation, Item
from surveys.tasktypes.base.frozen import FrozenItems
from surveys.tasktypes.base.scoring import AnswerKey, Option
from surveys.tasktypes.decision.block import Decision

ByAid = dict[str, list[Explanation]]


class Advice(NamedTuple):
    answer: str  # as a participant's is stored; empty if this adviser has none
    confidence: float | None


class Case(Item):
    advice: dict[str, Advice]  # by the name of each aid that is a prediction
    options: list[Option] = []  # where they differ by item
    aids: ByAid


class Material(FrozenItems):
    settings: Decision = Field(exclude=True)
    target: str  # what is decided, as participants read it
    options: list[Option] = []
    tolerance: float | None = None  # where a number is asked for
    unit: str = ""
    adviser: str  # the aid by whose errors the items were drawn
    everyone: list[str]  # the aids that need no variant to list them
    ranking: list[str]  # every aid that is shown to anyone, in its order on the page
    overall: ByAid  # about the whole model
    practice: list[Case]
    sets: Sequence[Sequence[Case]]

    @property
    def practised(self) -> list[Case]:
        """More may have been drawn, for a block that repeats this one."""
        return self.practice[: self.settings.practice]

    @property
    def rule_for_numbers(self) -> str:
        """For researchers. Empty if the answer is a class."""
        if self.tolerance is None:
            return ""
        within = f"{self.tolerance:,.15g} {self.unit}".strip()
        return f"a number counts as right within {within} of the true value"

    def key_of(self, case: Case) -> AnswerKey:
        return AnswerKey(case.truth, case.options or self.options, self.tolerance)

    def adviser_of(self, methods: list[str]) -> str:
        """A variant that sees only another model's prediction is measured against that."""
        seen = [name for name in self.aid_names(methods) if name in self.sets[0][0].advice]
        return seen[0] if seen and self.adviser not in seen else self.adviser

    def advice_of(self, case: Case, methods: list[str]) -> Advice:
        return case.advice[self.adviser_of(methods)]

    def misleads(self, case: Case, adviser: str = "") -> bool:
        return not self.key_of(case).accepts(case.advice[adviser or self.adviser].answer)

    def aid_names(self, methods: list[str]) -> list[str]:
        """What a variant with these methods gets from the AI. With nothing, it decides alone."""
        if "advised" not in self.settings.stages:
            return []
        return [name for name in self.ranking if name in self.everyone or name in methods]

    def asks_twice(self, methods: list[str]) -> bool:
        return "alone" in self.settings.stages and bool(self.aid_names(methods))

    def withholds(self, case: Case, methods: list[str]) -> bool:
        above = self.settings.advice_above
        return above is not None and (self.advice_of(case, methods).confidence or 0) <= above

    def given(self, aids: ByAid, name: str) -> list[Explanation]:
        """More may have been drawn, for a variant that gets more alternatives."""
        return aids[name][: self.settings.alternatives]

    def advice_on(self, case: Case, methods: list[str]) -> list[Explanation]:
        if self.withholds(case, methods):
            return []
        names = self.aid_names(methods)
        return [
            shown for name in names for shown in self.given(case.aids, name) + self.overall[name]
        ]
