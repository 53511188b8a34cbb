"""A block as a version holds it: its items as shown, and its answer key."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any

from pydantic import Field

from explainers.common.vocabulary import Frozen, Kind
from surveys.display.forms import Explanation, Item
from surveys.display.parts import Passage
from surveys.display.wording import Wording
from surveys.tasktypes.base.block import Block, ItemBlock
from surveys.tasktypes.base.steps import Step


class FrozenBlock(Frozen, ABC):
    settings: Block = Field(exclude=True)  # stored with the study file
    name: str
    measures: list[str] = []  # what a plan may name as its outcome, beside `correct` and `seconds`

    @abstractmethod
    def steps(self, words: Wording) -> dict[str, Step]:
        """Every page that anyone may see, by a key without spaces."""

    def step_for(self, key: str, words: Wording) -> Step:
        """A page that `steps` leaves out, because there are too many of its kind to make ahead."""
        raise KeyError(key)

    @abstractmethod
    def order(self, question_set: int, rng: Random) -> list[str]:
        """The keys of one participant's steps."""

    @abstractmethod
    def seconds(self) -> float:
        """A rough guess at how long the block takes."""

    def previewed(self) -> list[str]:
        """The keys of the steps in which variants differ. A preview shows the first."""
        return self.order(0, Random(0))[:1]  # noqa: S311

    def facts(self) -> list[str]:
        """What a preregistration should say of its draw."""
        return []

    def measured(self, methods: list[str]) -> list[str]:
        """Those of its `measures` that it yields with these settings and methods."""
        return self.measures

    def share_with(self, measure: str) -> float:
        """Of its questions, those on which a measure can be expected to be defined."""
        return 1

    def characters(self, item: str, detail: str) -> int:
        """How much text there was to read for a stored answer."""
        return 0

    @cached_property
    def free_texts(self) -> set[str]:
        """In any variant."""
        return {name for each in self.settings.variations() for name in each.free_texts()}

    @cached_property
    def ratings(self) -> set[str]:
        return {name for each in self.settings.variations() for name in each.ratings()}

    @property
    def draw_count(self) -> int:
        return 1

    def shown_as(self, settings: Block, draw: int) -> "FrozenBlock":
        """One of its draws, with a variant's settings."""
        if settings is self.settings:
            return self
        return self.model_copy(update={"settings": settings})

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)


@dataclass(frozen=True)
class ShownItem:
    role: str  # context, practice or question
    item: Item
    for_item: int | None = None  # the question that it stands beside


@dataclass(frozen=True)
class ShownExplanation:
    """With the place where its bundle holds it."""

    explanation: Explanation
    method: str
    kind: Kind | None  # of uncertainty, if that is what it explains
    item: int | None  # None if it is about the whole model
    rank: int
    for_item: int | None = None


Stimulus = ShownItem | ShownExplanation


@dataclass(frozen=True)
class Use:
    """How a block uses an item, for the Items page and for swaps."""

    item: int
    near: int | None = None  # the example that it was chosen to be near
    beside: list[int] = field(default_factory=list)  # the examples that it has to itself


@dataclass(frozen=True)
class ItemGroup:
    heading: str
    uses: list[Use]
    pin_field: str | None = None  # the field that can keep these very items in their places
    explained: bool = False


class FrozenItems(FrozenBlock):
    settings: ItemBlock = Field(exclude=True)
    about: str
    offers: list[str]  # what a variant may list
    sets: Sequence[Sequence[Item]]  # the questions

    @cached_property
    def text_lengths(self) -> dict[str, int]:
        return {
            str(item.item): sum(len(part.text) for part in item.parts if isinstance(part, Passage))
            for questions in self.sets
            for item in questions
        }

    def characters(self, item: str, detail: str) -> int:
        return self.text_lengths.get(item, 0)

    def stimuli(self, methods: list[str], question_set: int) -> list[Stimulus]:
        """Each thing that this variant shows with this set."""
        return [ShownItem("question", question) for question in self.sets[question_set]]

    def item_groups(self) -> list[ItemGroup]:
        uses = [Use(question.item) for questions in self.sets for question in questions]
        return [ItemGroup("Questions", uses, "pin_questions")]
