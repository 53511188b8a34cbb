"""Format 1's manifest in format 2's terms.

It had a model's input `space` in place of columns, and `methods` in place of aids. Its two tables
have the shape that `tables.from_contents` converts.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from explainers.bundle.columns import AnyColumn, ImageColumn, ImageSize, column_for
from explainers.common.errors import validated
from explainers.common.vocabulary import Frozen
from explainers.data.features import Feature


class TableSpace(Frozen):
    type: Literal["table"]
    features: list[Feature]


class PictureSpace(ImageSize):
    type: Literal["picture"]
    ink: bool = False


class ReplacedFields(BaseModel):
    """The fields that format 2 lacks. The others pass through as extras."""

    model_config = ConfigDict(extra="allow")

    space: Annotated[TableSpace | PictureSpace, Field(discriminator="type")]
    thresholds: dict[str, Any] = {}
    methods: dict[str, Any]


def upgraded(fields: dict[str, Any]) -> dict[str, Any]:
    old = validated(ReplacedFields, fields)
    kept = old.model_extra or {}
    return kept | {
        "format": 2,
        "columns": columns_of(old.space, is_concept_model=bool(kept.get("concepts"))),
        "aids": old.methods,
        "uncertainty": {"thresholds": old.thresholds} if old.thresholds else None,
    }


def columns_of(space: TableSpace | PictureSpace, is_concept_model: bool) -> list[AnyColumn]:
    if isinstance(space, TableSpace):
        return [column_for(feature) for feature in space.features]
    size = ImageSize(height=space.height, width=space.width, channels=space.channels)
    # A concept model's photos each kept their own shape.
    return [ImageColumn(size=size, same_size=not is_concept_model, ink=space.ink)]
