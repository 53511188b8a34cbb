"""A feature or a target as people read it: a number or a date, or a category with levels."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from operator import not_
from typing import Annotated, Literal

from pydantic import Field

from explainers.common.errors import listing
from explainers.common.vocabulary import Frozen, Precision

EPOCH = datetime(1970, 1, 1)
Translate = Callable[[str], str]  # puts words into the study's language


def date_text(count: int, precision: Precision) -> str:
    """In the order of ISO 8601, which reads the same in every country."""
    if precision == "month":
        years, month = divmod(count, 12)
        return f"{EPOCH.year + years:04}-{month + 1:02}"
    moment = EPOCH + timedelta(**{f"{precision}s": count})
    if precision == "day":
        return moment.date().isoformat()
    return moment.isoformat(" ", f"{precision}s")


class Number(Frozen):
    type: Literal["number"] = "number"
    name: str
    label: str
    unit: str = ""
    decimals: int
    step: float
    date: Precision | None = Field(None, exclude_if=not_)  # it counts these from 1970
    day_first: bool = Field(False, exclude_if=not_)  # as its source wrote dates
    may_be_missing: bool = Field(False, exclude_if=not_)  # as a model's input
    missing_words: list[str] = Field([], exclude_if=not_)  # its source's, beside the usual ones

    @property
    def has_gaps(self) -> bool:
        return self.may_be_missing

    @property
    def summary(self) -> str:
        if self.date:
            return f"date, to the {self.date}"
        return f"number in steps of {self.step:.{self.decimals}f} {self.unit}".strip()

    def text(self, values: Iterable[float]) -> list[str]:
        if self.date:
            return [date_text(int(value), self.date) for value in values]
        return [f"{value:z.{self.decimals}f}" for value in values]

    def readable(self, text: str, term: Translate = str) -> str:
        return f"{text} {term(self.unit)}".strip()


class Category(Frozen):
    type: Literal["category"] = "category"
    name: str
    label: str
    levels: list[str]
    level_labels: dict[str, str] = {}
    missing: str | None = Field(None, exclude_if=not_)  # the level that stands for "not known"
    missing_words: list[str] = Field([], exclude_if=not_)  # its source's, beside the usual ones

    @property
    def summary(self) -> str:
        return f"category with {len(self.levels)} levels: {listing(self.levels, 6)}"

    @property
    def has_gaps(self) -> bool:
        return self.missing is not None

    @property
    def coded(self) -> bool:
        """Whether the levels are plain whole numbers, which pandas would read as numbers."""
        return all(level.isdecimal() and str(int(level)) == level for level in self.levels)

    @property
    def numbers(self) -> list[int]:
        """The known levels as whole numbers, if they all are."""
        known = [level for level in self.levels if level != self.missing]
        are_whole = all(level.removeprefix("-").isdecimal() for level in known)
        return [int(level) for level in known] if are_whole else []

    def text(self, values: Iterable[float]) -> list[str]:
        """The level at each of these positions."""
        return [self.levels[int(value)] for value in values]

    def readable(self, text: str, term: Translate = str) -> str:
        return term(self.level_labels.get(text, text))


Feature = Annotated[Number | Category, Field(discriminator="type")]


def class_count(target: Number | Category) -> int:
    """Zero for a numeric target."""
    return len(target.levels) if isinstance(target, Category) else 0
