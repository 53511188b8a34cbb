"""The half of a task type that draws a block's items and checks them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, ClassVar, Generic, Literal, TypeVar

import numpy as np

from analysis.formats import Section
from explainers.bundle.reader import Bundle
from explainers.common.vocabulary import Kind
from surveys.display import rendering
from surveys.display.forms import Item
from surveys.display.wording import Wording
from surveys.tasktypes.base.block import MOST_IDS, Block, BundleBlock, Surroundings
from surveys.tasktypes.base.frozen import FrozenBlock

Level = Literal["error", "warning", "note"]
Settings = TypeVar("Settings", bound=Block)
Result = TypeVar("Result", bound=FrozenBlock)
ItemType = TypeVar("ItemType", bound=Item)


@dataclass(frozen=True)
class Setting:
    """What a block knows of the study around it."""

    bundle: Callable[[BundleBlock], Bundle]  # as that block reads it
    words: Wording
    variants: dict[str, list[str]]
    question_sets: int
    seed: int

    @property
    def methods(self) -> list[str]:
        return sorted({method for methods in self.variants.values() for method in methods})


@dataclass
class Drawing:
    """One draw of one block. It depends on no other block, but for what `around` says of them."""

    study: Setting
    block_id: int
    around: Surroundings
    used: set[int] = field(default_factory=set)  # the key of each item that it took
    labels: list[Counter[str]] = field(default_factory=list)  # of each set's questions
    revealed: list[int] = field(default_factory=list)  # items whose values its explanations show
    told: set[int] = field(default_factory=set)  # the key of each whose right answer they tell
    part: int = 0  # which of a within-subject block's parts is being drawn
    questions_before: int = 0  # in its earlier parts

    def rng(self, seed: int) -> np.random.Generator:
        entropy = [self.study.seed, self.block_id - 1, seed]
        return np.random.default_rng([*entropy, 0, self.part] if self.part else entropy)

    @cached_property
    def numbers(self) -> Iterator[int]:
        """For items' names: shuffled, so that they say nothing, and in this block's own hundred."""
        rng = np.random.default_rng([self.study.seed, self.block_id, 0, 1])
        for hundred in count(self.block_id - 1, MOST_IDS):
            yield from (100 * hundred + rng.permutation(np.arange(1, 100))).tolist()

    def item(self, kind: type[ItemType], bundle: Bundle, item: int, **fields: Any) -> ItemType:
        """The item as shown, under a new name."""
        words = self.study.words
        name = f"{words.term(bundle.manifest.noun)} {next(self.numbers)}"
        content = rendering.item_content(bundle, item, words)
        return kind(item=item, name=name, **content.model_dump(exclude_unset=True), **fields)


@dataclass(frozen=True)
class Finding:
    level: Level
    text: str


@dataclass
class Inspection:
    """Collects what the design check finds."""

    study: Setting
    findings: list[Finding] = field(default_factory=list)
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # a task type's own

    def say(self, level: Level, text: str) -> None:
        finding = Finding(level, text)
        if finding not in self.findings:
            self.findings.append(finding)

    def add_row(self, table: str, row: dict[str, Any]) -> None:
        """A row names its `block`."""
        self.tables.setdefault(table, []).append(row)


@dataclass(frozen=True)
class Designer(ABC, Generic[Settings, Result]):
    block: Settings

    blank_check: ClassVar[dict[str, Any]] = {}  # its keys in a design check that has no such block

    @abstractmethod
    def draw(self, drawing: Drawing) -> Result:
        """Chooses the items, and gives the block its default name. May raise InputError."""

    def measures(self, frozen: Result) -> list[str]:
        """What this block measures with a draw, which may be one that it repeats."""
        return frozen.measures

    def inspect(self, frozen: Result, inspection: Inspection) -> None:  # noqa: B027 (optional)
        """Adds this block's findings to the design check."""

    @staticmethod
    def check_sections(check: dict[str, Any]) -> list[Section]:
        """Its tables in the design check, for the command line."""
        return []

    @property
    def explained_kind(self) -> Kind | None:
        """The uncertainty by which the Items page describes and filters its bundle's items."""
        return None
