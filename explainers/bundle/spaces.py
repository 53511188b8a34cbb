"""Between a bundle's columns and a model's input space."""

from functools import cached_property
from typing import Any

from explainers.bundle.columns import AnyColumn, ImageColumn, ImageSize, column_for
from explainers.bundle.manifest import Manifest
from explainers.common.errors import InputError, listing
from explainers.data.features import Category, Number
from explainers.data.schema import Picture, Table


def columns_of(space: Table | Picture, same_size: bool = True) -> list[AnyColumn]:
    """`same_size` is false for photos, which keep their own shape."""
    if isinstance(space, Table):
        return [column_for(feature) for feature in space.features]
    size = ImageSize(height=space.height, width=space.width, channels=space.channels)
    return [ImageColumn(size=size, same_size=same_size, ink=space.ink)]


def space_of(columns: list[AnyColumn]) -> Table | Picture | None:
    """None unless the columns are all numbers and categories, or one image with a size."""
    features = [column for column in columns if isinstance(column, Number | Category)]
    if len(features) == len(columns):
        return Table(features=list(features))
    match columns:
        case [ImageColumn(size=ImageSize() as size, ink=ink)]:
            return Picture(height=size.height, width=size.width, channels=size.channels, ink=ink)
    return None


class OpenedManifest(Manifest):
    """The manifest of an opened bundle. It adds the input space, whose methods need pandas."""

    @cached_property
    def space(self) -> Table | Picture:
        space = space_of(self.columns)
        if space is None:
            forms = dict.fromkeys(column.form for column in self.columns)
            raise InputError(
                f"This needs items that are numbers and categories, or images of one size. "
                f"The bundle {self.name!r} has columns of the form {listing(forms)}."
            )
        return space

    def described(self) -> dict[str, Any]:
        """Its stored fields and those that follow from them, as JSON values."""
        space = space_of(self.columns)
        return self.model_dump() | {
            "capabilities": sorted(self.capabilities),
            "space": space.model_dump() if space else None,
            "thresholds": self.thresholds,
            "methods": {name: method.model_dump() for name, method in self.methods.items()},
        }
