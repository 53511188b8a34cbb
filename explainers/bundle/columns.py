"""The forms that a column of the items can have."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from explainers.common.vocabulary import Frozen
from explainers.data.features import Category, Number


class NumberColumn(Number):
    form: Literal["number"] = "number"
    type: Literal["number"] = Field("number", exclude=True)  # the form says it


class CategoryColumn(Category):
    form: Literal["category"] = "category"
    type: Literal["category"] = Field("category", exclude=True)


class TextColumn(Frozen):
    form: Literal["text", "markdown"]
    name: str
    label: str


class ImageSize(Frozen):
    height: PositiveInt
    width: PositiveInt
    channels: Literal[1, 3]


class ImageColumn(Frozen):
    form: Literal["image"] = "image"
    name: str = "image"
    label: str = "Image"
    size: ImageSize | None = None  # at which a model takes them
    same_size: bool = False  # whether every image has exactly that size
    ink: bool = False  # whether bright pixels are the strokes of a pen, as in MNIST

    @model_validator(mode="after")
    def has_the_size_that_it_promises(self) -> Self:
        if self.same_size and self.size is None:
            raise ValueError("`same_size` needs a `size`")
        return self


AnyColumn = NumberColumn | CategoryColumn | TextColumn | ImageColumn
ItemColumn = Annotated[AnyColumn, Field(discriminator="form")]


def column_for(feature: Number | Category) -> NumberColumn | CategoryColumn:
    if isinstance(feature, Number):
        return NumberColumn(**feature.model_dump())
    return CategoryColumn(**feature.model_dump())
