"""A block whose items may come from a plain table."""

from typing import Any, ClassVar

from pydantic import Field, field_validator

from explainers.items.reading import ColumnSetting, Reading
from surveys.fields import Line
from surveys.tasktypes.base.block import ItemBlock


class TableBlock(ItemBlock):
    show: list[Line] = Field([], max_length=200, description="The columns that everyone sees.")
    truth: Line | None = Field(None, description="The column with the right answer.")
    advice: Line | None = Field(None, description="The column with the AI's prediction.")
    options: list[Line] = Field(
        [],
        max_length=26,
        description="If options differ by item: one column of lists, or a column for each option.",
    )
    columns: dict[Line, ColumnSetting] = Field(
        {}, max_length=2000, description="Forms and labels, in place of the inferred ones."
    )

    takes_tables: ClassVar[bool] = True
    reads_columns: ClassVar[bool] = True  # by their roles, which the page of columns sets

    @field_validator("show", "options", mode="before")
    @classmethod
    def one_name_is_a_list(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names

    def reading(self, listed: list[str]) -> Reading:
        """`listed` is all that any variant lists."""
        fields = {name: getattr(self, name) for name in Reading.model_fields if name != "listed"}
        return Reading(listed=listed, **fields)
