"""What every task type provides: a block of a study file, and a participant's steps."""

from __future__ import annotations

import math
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field

from explainers.common.vocabulary import Kind
from surveys.studyfile.fields import Line, Markdown, Part
from surveys.studyfile.wording import Wording

if TYPE_CHECKING:
    from django.http import QueryDict

    from surveys.domain.check import Inspection
    from surveys.domain.design import Drawing

Drawn = dict[str, Any]  # a block as frozen: its items as shown, and its answer key
Fields = dict[str, Any]


class Mistake(Exception):  # noqa: N818 (a participant's slip, not a fault)
    """A form that can't be accepted. Holds a message for each field to mend."""

    def __init__(self, **messages: str) -> None:
        self.messages = messages


@dataclass(frozen=True)
class Record:
    role: str
    block: str
    item: str
    answer: str
    truth: str = ""
    correct: bool | None = None
    chance: float | None = None
    error: float | None = None
    confidence: int | None = None
    detail: Fields | None = None


@dataclass(frozen=True)
class Reply:
    records: list[Record] = field(default_factory=list)
    memo: Fields | None = None  # stay on this step, and remember this
    ending: str = ""  # the state in which the participant leaves the study early
    earlier_moves: int = 0  # moves before this one whose time belongs to these records too


@dataclass(frozen=True)
class Explanation:
    """Where a bundle holds one."""

    method: str
    kind: Kind
    item: int | None  # None if it is about the whole model
    rank: int


@dataclass(frozen=True)
class Stimulus:
    """One thing that participants are shown, for the table of stimuli."""

    role: str  # context, explanation, practice or question
    entry: Fields  # as frozen
    for_item: int | None = None  # in a paired block: the question that it stands beside
    explanation: Explanation | None = None


@dataclass(frozen=True)
class Step:
    """A page. This one only has something to read; subclasses ask and score."""

    template: ClassVar[str] = "participant/text.html"
    words: Wording
    page: Fields  # for the template, which must never print the key

    def show(self, methods: list[str], memo: Fields) -> Fields:
        return self.page

    def take(self, form: QueryDict, methods: list[str], memo: Fields) -> Reply:
        return Reply()

    def imitate(self, memo: Fields, right: bool, rng: Random) -> Fields:
        """What a simulated participant enters."""
        return {}


class Block(Part, ABC):
    task: str
    name: Line | None = Field(
        None, description="For results and exports. Participants never see it."
    )
    title: Line | None = Field(None, description="The heading that participants see.")
    intro: Markdown = Field("", description="Shown at the start of the block.")

    movable: ClassVar[bool] = True  # whether counterbalancing may move it
    columns: ClassVar[dict[str, str]] = {}  # what `Record.detail` adds to the answers table

    @abstractmethod
    def draw(self, drawing: Drawing) -> Drawn:
        """Chooses the items. The result is JSON, with a default `name` among its keys."""

    @abstractmethod
    def steps(self, drawn: Drawn, words: Wording) -> dict[str, Step]:
        """Every page that anyone may see, by a key without spaces."""

    @abstractmethod
    def route(self, drawn: Drawn, question_set: int, rng: Random) -> list[str]:
        """The keys of one participant's steps."""

    @abstractmethod
    def seconds(self, drawn: Drawn) -> float:
        """A rough guess at how long the block takes."""

    def previewed(self, drawn: Drawn) -> list[str]:
        """The keys of the steps in which variants differ. A preview shows the first."""
        return self.route(drawn, 0, Random(0))[:1]  # noqa: S311

    def meanings(self) -> dict[str, str]:
        """For the codebook: what each of its items asks, where the item's name doesn't say."""
        return {}

    def inspect(self, drawn: Drawn, inspection: Inspection) -> None:  # noqa: B027 (optional)
        """Adds this block's findings to the design check."""


class ItemBlock(Block):
    """A block that asks about a bundle's items."""

    bundle: Line = Field(description="A bundle's name or name@id; on the command line also a path.")
    questions: int = Field(6, ge=1, le=100)
    seed: int = Field(0, ge=0, lt=2**32, description="Change it to draw this block again.")
    pin_questions: list[int | None] = Field(
        [], max_length=2000, description="Items that must be questions, set by set."
    )
    avoid: list[int] = Field([], max_length=2000, description="Items that must not be used.")

    @property
    def pins(self) -> list[int]:
        return filled(self.pin_questions)

    def stimuli(self, drawn: Drawn, methods: list[str], question_set: int) -> list[Stimulus]:
        return [Stimulus("question", question) for question in drawn["sets"][question_set]]


def filled(pins: list[int | None]) -> list[int]:
    """A null among the pins keeps a place free, so that a swap moves nothing else."""
    return [item for item in pins if item is not None]


def chosen(form: QueryDict, name: str, options: list[str], words: Wording) -> int:
    """Options are posted by position, so that no text has to survive the trip."""
    value = form.get(name, "")
    if value not in map(str, range(len(options))):
        raise Mistake(**{name: words.required})
    return int(str(value))


def typed_number(form: QueryDict, name: str, words: Wording) -> float:
    """Takes a decimal comma too, unless it could be marking thousands."""
    text = str(form.get(name, "")).strip().replace("\N{MINUS SIGN}", "-")
    if not text:
        raise Mistake(**{name: words.required})
    plain = re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)", text)
    if not plain or re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise Mistake(**{name: words.not_a_number})
    if not math.isfinite(number := float(text.replace(",", "."))) or abs(number) > 1e100:
        raise Mistake(**{name: words.not_a_number})
    return number
