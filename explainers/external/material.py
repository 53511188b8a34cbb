"""The items as a bundle holds them, and other rows in the same forms."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import AliasChoices, Field

from explainers.bundle.columns import AnyColumn
from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import Frozen
from explainers.data.features import Category, Number
from explainers.data.options import Column
from explainers.external.outputs import Outputs, level_for
from explainers.items.classes import in_order
from explainers.items.reading import ItemForm


class ColumnOption(Column):
    type: Literal[ItemForm, "ignore"] | None = None  # type: ignore[assignment]
    levels: dict[str, str] = Field({}, validation_alias=AliasChoices("levels", "labels"))


class Options(Frozen):
    columns: dict[str, ColumnOption]


@dataclass(frozen=True)
class OtherRows:
    """Changed rows or examples, by position."""

    contents: list[object]
    numbers: pd.DataFrame  # the columns that are rounded to be shown, as they are shown
    differ: np.ndarray  # whether each looks different from its item


@dataclass(frozen=True)
class Material(ABC):
    features: pd.DataFrame  # as the researcher gave them
    columns: list[AnyColumn]
    contents: pd.Series
    target: Number | Category
    truths: list[str]

    @property
    def names(self) -> list[str]:
        """Of the features that are shown."""
        return [column.name for column in self.columns]

    @abstractmethod
    def others(self, method: str, frame: pd.DataFrame) -> OtherRows:
        """`frame` is indexed by the items that its rows belong to."""

    def columns_for(self, contents: pd.Series) -> list[AnyColumn]:
        """The columns of a bundle that has these other rows too."""
        return self.columns

    def as_shown(self, frame: pd.DataFrame, others: OtherRows, is_change: bool) -> pd.DataFrame:
        """For the model: in the features' own types. A change to a hidden column doesn't count."""
        rows = self.features.loc[frame.index].reset_index(drop=True)
        given = frame.reset_index(drop=True)
        for name in rows.columns.intersection(given.columns):
            if name in others.numbers:
                rounded = others.numbers[name]  # a gap stays as the researcher writes it
                rows[name] = rounded if rounded.notna().all() else rounded.fillna(given[name])
            elif name in self.names or not is_change:
                rows[name] = in_type_of(rows[name], given[name])
        return rows.set_axis(frame.index)


def in_type_of(own: pd.Series, given: pd.Series) -> pd.Series:
    """XGBoost reads a category by its code."""
    if not isinstance(own.dtype, pd.CategoricalDtype):
        return given
    unknown = given[given.notna() & ~given.isin(own.cat.categories)]
    if len(unknown):
        raise InputError(f"Column {own.name!r} has no level {listing(unknown.unique())}.")
    return given.astype(object).astype(own.dtype)


def target_type(outputs: Outputs | None, truths: pd.Series) -> ItemForm | None:
    """A model knows better than the items' few values whether it predicts classes."""
    if outputs is None:
        return None
    if outputs.classes:
        return "category"
    numbers = outputs.predictions
    are_fractions = pd.api.types.is_float_dtype(numbers) and (numbers % 1).any()
    return "number" if are_fractions and not numbers.isin(truths).all() else None


def with_classes(target: Number | Category, outputs: Outputs | None) -> Number | Category:
    """The model may have classes that no item has, but an item can't have one that it lacks."""
    if outputs is None or not outputs.classes or not isinstance(target, Category):
        return target
    found = {str(value): level_for(target, value) for value in outputs.classes}
    if unknown := [level for level in target.levels if level not in found.values()]:
        raise InputError(
            f"{target.name!r} has the class {listing(unknown)}, but the model's are "
            f"{listing(outputs.classes)}. Code the target as the model does, and say what each "
            "code means with the column's `levels`."
        )
    further = [value for value, level in found.items() if level is None]
    if not further:
        return target
    return target.model_copy(update={"levels": in_order([*target.levels, *further])})
