"""How a plain table is to be read: the roles and forms of its columns. It needs only pydantic."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from explainers.common.vocabulary import Frozen, Label, simplified

ADVICE_NAMES = ["prediction", "advice"]  # a column so called needn't be named as the advice
USUAL_NAMES = {  # likewise, in a table of outputs
    "item": ["item", "item_id", "prompt_id", "question_id"],
    "system": ["system", "model"],
    "output": ["output", "response"],
}
ItemForm = Literal["number", "category", "text", "markdown", "image"]
ColumnForm = Literal[
    ItemForm, "prediction", "confidence", "attribution", "spans", "heatmap", "example", "change"
]
ColumnRole = Literal["show", "truth", "advice", "aid", "options", "unused"]


class ColumnSummary(Frozen):
    """What a column, or a family of columns, seems to be."""

    name: str
    form: ColumnForm
    role: ColumnRole
    examples: list[str]
    levels: list[str] = []  # its values, if it has only a few


class ColumnSetting(Frozen):
    """What a study file says of one column. Whatever it leaves out is inferred."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    form: ColumnForm | None = None
    of: Label | None = Field(None, description="The shown column that it belongs to.")
    label: Label | None = Field(None, description="What participants read in place of its name.")
    labels: dict[Label, Label] = Field(
        {}, max_length=500, description="What participants read in place of each class or level."
    )
    unit: Label | None = None
    decimal: Literal[".", ","] | None = Field(None, description="If its numbers leave it open.")
    towards: Label | None = Field(
        None,
        description="The class that weights above zero speak for, or that a confidence is the "
        "probability of; or `prediction`.",
    )
    caption: Annotated[str, Field(max_length=1000)] = ""


class Reading(Frozen):
    """Columns are named as the study file spells them."""

    show: list[Label] = []  # for everyone: the item's own columns, and perhaps aids
    listed: list[Label] = []  # by any variant; some may be meant for another block
    truth: Label | None = None
    advice: Label | None = None
    options: list[Label] = []  # where they differ by item: one column of lists, or one for each
    columns: dict[Label, ColumnSetting] = {}


class OutputReading(Frozen):
    """For several systems' outputs: a row for each, or a column or an aid for each system."""

    item: Label | None = None
    system: Label | None = None
    output: Label | None = None
    show: list[Label] = []
    systems: list[Label] = []
    columns: dict[Label, ColumnSetting] = {}


def usual_column(field: str, columns: Iterable[str]) -> str | None:
    """For `item`, `system` or `output`, if the study file doesn't name one."""
    by_name = {simplified(column): column for column in columns}
    return next(filter(None, (by_name.get(simplified(name)) for name in USUAL_NAMES[field])), None)
