"""A block with more work than one person does, which is handed out page by page.

Its work is a list of units. Rank r is unit r % units, for the (r // units + 1)-th time, so by the
order of the ranks every unit is done once before any is done twice.
"""

from abc import abstractmethod
from typing import ClassVar

from pydantic import Field, field_validator

from surveys.tasktypes.base.block import BundleBlock
from surveys.tasktypes.base.frozen import FrozenBlock

BLANK = "?"  # the key of a step that has no work yet
HANDED = "#"  # and, with its rank, of one that has
JUDGEMENT = "judgement"  # the role of its answers, each of whose measures is a criterion
REASON = "reason"  # or else this
KNOWN = "known"  # their role on a page that is a check
JUDGEMENT_COLUMNS = {
    "criterion": "What was judged. A page has a row for each.",
    REASON: "The reason that was typed, in each of its page's rows.",
}


def key_for(rank: int) -> str:
    return f"{HANDED}{rank}"


def rank_in(key: str) -> int | None:
    return int(key.removeprefix(HANDED)) if key.startswith(HANDED) else None


class SharedOutBlock(BundleBlock):
    questions: int = Field(20, ge=1, le=200, description="The most that one participant gets.")
    raters: int | None = Field(
        None,
        ge=1,
        le=100,
        description="How many different people judge each. Empty means as many as come, evenly.",
    )

    about_an_ai: ClassVar[bool] = False

    @field_validator("each_level")
    @classmethod
    def is_done_once(cls, each_level: bool | None) -> bool | None:
        if each_level:
            raise ValueError("someone would get the same work twice; vary it between participants")
        return each_level

    @classmethod
    def added_columns(cls) -> dict[str, str]:
        return JUDGEMENT_COLUMNS | super().added_columns()

    @property
    def explains(self) -> bool:
        return False


class FrozenSharedOut(FrozenBlock):
    settings: SharedOutBlock = Field(exclude=True)
    pool: str  # a hash of its work: a version with the same goes on where the last was

    noun: ClassVar[str]  # for its units, in the plural

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of its units."""

    @abstractmethod
    def prompt_of(self, unit: int) -> int:
        """One person should seldom get two units with the same."""

    @abstractmethod
    def systems_of(self, unit: int) -> list[str]: ...

    @property
    def wanted(self) -> int | None:
        """The number of judgements in all."""
        return self.settings.raters and self.settings.raters * self.size
