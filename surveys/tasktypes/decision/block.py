"""A decision block's settings."""

from typing import Literal

from pydantic import AliasChoices, Field

from surveys.fields import Line
from surveys.tasktypes.base.table_block import TableBlock


class Decision(TableBlock):
    task: Literal["decision"]
    bundle: Line = Field(
        validation_alias=AliasChoices("items", "bundle"),
        serialization_alias="items",
        description="A table's or a bundle's name or name@id; on the command line also a path.",
    )
    questions: int = Field(20, ge=1, le=100)
