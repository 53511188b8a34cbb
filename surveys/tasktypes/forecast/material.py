"""What a forecasting block shows."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import Field

from surveys.display.forms import Explanation, Item, Verdict
from surveys.tasktypes.base.frozen import FrozenItems
from surveys.tasktypes.base.scoring import Option
from surveys.tasktypes.forecast.block import Forecast

T = TypeVar("T")
ByMethod = dict[str, list[Explanation]]


class ContextItem(Item):
    verdict: Verdict
    explanations: ByMethod


class QuestionItem(Item):
    near: int | None = None  # the rejected context item that it was matched to
    context: list[ContextItem] = []  # in a paired block: a rejected item, then a certain one


class Material(FrozenItems):
    settings: Forecast = Field(exclude=True)
    tell: str
    prompt: str
    options: list[Option] = []  # none where a number is asked for
    tolerance: float | None = None  # how far off that number may be
    scale: str = ""  # tells participants the range and the tolerance
    changing: list[str] = []  # the methods that show another item
    everyone: list[str] = []  # the aids that need no variant to list them
    overall: ByMethod  # explanations of the whole model
    context: list[ContextItem]
    practice: list[QuestionItem]
    sets: Sequence[Sequence[QuestionItem]]

    @property
    def questions(self) -> list[QuestionItem]:
        return [question for questions in self.sets for question in questions]

    @property
    def all_context(self) -> list[ContextItem]:
        """Whether the questions share them or not."""
        asked = self.practice + self.questions
        own = {example.item: example for question in asked for example in question.context}
        return self.context + list(own.values())

    @property
    def practised(self) -> list[QuestionItem]:
        """More may have been drawn, for a block that repeats this one."""
        return self.practice[: self.settings.practice]

    def with_everyones(self, methods: list[str]) -> list[str]:
        """All the aids that a variant with these methods sees."""
        shared = self.everyone if self.settings.explained else []
        return list(dict.fromkeys([*shared, *methods]))

    def shown_by(self, methods: list[str], explanations: ByMethod) -> list[Explanation]:
        """More may have been drawn, for a variant that gets more alternatives."""
        most = self.settings.alternatives
        return [shown for method in methods for shown in explanations.get(method, [])[:most]]

    def own_context(self, question: QuestionItem, methods: list[str]) -> list[ContextItem]:
        return pair_for(question.context, self.with_everyones(methods), self.changing)


def pair_for(pair: list[T], methods: list[str], changing: list[str]) -> list[T]:
    """Of a rejected and a certain item, the second is for variants that show no changed item."""
    return pair[:1] if set(methods) & set(changing) else pair
