"""A participant's page: what it shows, and what it makes of their form."""

import math
import re
from dataclasses import dataclass, field
from random import Random
from typing import ClassVar, Self

from django.http import QueryDict
from pydantic import BaseModel

from surveys.display.forms import Item
from surveys.display.wording import Wording

ANSWER = "answer"  # the measure of what a question itself asks
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(([,'\s]\d{3})+([.,]\d+)?|(\.\d{3}){2,}|\.\d{3},\d+)")


class InvalidFormError(Exception):
    """Holds a message for each field that the participant must mend."""

    def __init__(self, messages: dict[str, str]) -> None:
        self.messages = messages


@dataclass(frozen=True)
class Record:
    """One value that was entered. A trial has one for each of its measures."""

    role: str
    block: str
    item: str
    value: str
    measure: str = ANSWER
    truth: str = ""
    correct: bool | None = None
    chance: float | None = None
    error: float | None = None
    detail: BaseModel | None = None  # its fields are the block's `exports`


@dataclass(frozen=True)
class Reply:
    records: list[Record] = field(default_factory=list)
    memo: BaseModel | None = None  # stay on this step, and remember this
    ending: str = ""  # the state in which the participant leaves the study early
    earlier_moves: int = 0  # moves before this one whose time belongs to these records too
    seconds_before: float = 0  # or that time itself, if the step kept count


@dataclass(frozen=True)
class Step:
    """`methods` are those of the trial's variant. `memo` is the last reply's, as JSON, or empty."""

    template: ClassVar[str]
    paces_itself: ClassVar[bool] = False  # whether `take` sees to its block's `least_seconds`
    words: Wording

    @property
    def scored_item(self) -> Item | None:
        """The item that it asks about, if the answer counts. A block's `ask` follows such steps."""
        return None

    def after(self, seconds: float) -> Self:
        """As it takes a form that comes so long after the previous one."""
        return self

    def least_seconds(self, methods: list[str], memo: str) -> float:
        """How long this page makes people wait, apart from its block's `least_seconds`."""
        return 0

    def visible(self, memo: str) -> str | None:
        """As much of the memo as its page shows, if many people get that very page."""
        return None if memo else memo

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        """The template's context. A template must never print the key."""
        return {}

    def previewed(self, methods: list[str]) -> list[str]:
        """The memos of the pages that a preview shows of it."""
        return [""]

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        """May raise InvalidFormError."""
        return Reply()

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        """The form that a simulated participant sends."""
        return {}


@dataclass(frozen=True)
class TextPage(Step):
    """A page that only has something to read."""

    template: ClassVar[str] = "participant/text.html"
    title: str | None
    intro: str
    about: str = ""
    tell: str = ""

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        return {"title": self.title, "about": self.about, "tell": self.tell, "intro": self.intro}


def chosen(form: QueryDict, name: str, options: list[str], words: Wording) -> int:
    """Options are posted by position, so that no text has to survive the trip."""
    value = str(form.get(name, ""))
    if value not in map(str, range(len(options))):
        raise InvalidFormError({name: words.required})
    return int(value)


def typed_number(form: QueryDict, name: str, words: Wording) -> float:
    """Takes a decimal comma too, unless it could be marking thousands."""
    text = str(form.get(name, "")).strip().replace("\N{MINUS SIGN}", "-")
    if not text:
        raise InvalidFormError({name: words.required})
    if GROUPED.fullmatch(text):
        raise InvalidFormError({name: words.no_separators})
    if not NUMBER.fullmatch(text):
        raise InvalidFormError({name: words.not_a_number})
    number = float(text.replace(",", "."))
    if not math.isfinite(number) or abs(number) > 1e100:
        raise InvalidFormError({name: words.not_a_number})
    return number
