"""The page that asks a block's own questions after each of its trials."""

from dataclasses import dataclass
from typing import ClassVar

from surveys.display.forms import Item
from surveys.tasktypes.base.query import Query
from surveys.tasktypes.base.steps import Step


@dataclass(frozen=True)
class FollowUp(Step):
    template: ClassVar[str] = "participant/text.html"
    block: str
    item: Item
    queries: list[Query]
