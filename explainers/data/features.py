"""A feature or a target as people read it: a number with a unit, or a category with levels."""

from collections.abc import Callable, Iterable
from typing import Annotated, Literal

from pydantic import Field

from explainers.common.errors import listing
from explainers.common.vocabulary import Frozen

Translate = Callable[[str], str]  # puts words into the study's language


class Number(Frozen):
    type: Literal["number"] = "number"
    name: str
    label: str
    unit: str = ""
    decimals: int
    step: float

    @property
    def summary(self) -> str:
        return f"number in steps of {self.step:.{self.decimals}f} {self.unit}".strip()

    def text(self, values: Iterable[float]) -> list[str]:
        return [f"{value:z.{self.decimals}f}" for value in values]

    def readable(self, text: str, term: Translate = str) -> str:
        return f"{text} {term(self.unit)}".strip()


class Category(Frozen):
    type: Literal["category"] = "category"
    name: str
    label: str
    levels: list[str]
    level_labels: dict[str, str] = {}

    @property
    def summary(self) -> str:
        return f"category with {len(self.levels)} levels: {listing(self.levels, 6)}"

    @property
    def coded(self) -> bool:
        """Whether the levels are plain whole numbers, which pandas would read as numbers."""
        return all(level.isdecimal() and str(int(level)) == level for level in self.levels)

    def text(self, values: Iterable[float]) -> list[str]:
        """The level at each of these positions."""
        return [self.levels[int(value)] for value in values]

    def readable(self, text: str, term: Translate = str) -> str:
        return term(self.level_labels.get(text, text))


Feature = Annotated[Number | Category, Field(discriminator="type")]


def class_count(target: Number | Category) -> int:
    """Zero for a numeric target."""
    return len(target.levels) if isinstance(target, Category) else 0
