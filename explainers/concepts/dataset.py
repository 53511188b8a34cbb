"""Inputs, attributes and targets: the triplets that a concept model learns from."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from explainers.common.errors import InputError
from explainers.concepts.head import Layout
from explainers.data.distinct import Distinct
from explainers.data.features import Category, Number
from explainers.data.inferred import Habits, Inferred
from explainers.data.levels import as_levels
from explainers.data.options import Column
from explainers.data.provenance import SourceColumn
from explainers.data.schema import Picture, Table

MOST_LEVELS = 30  # that a participant can choose between
YES_NO = {"0": "No", "1": "Yes"}
BINARY = {"true": "1", "yes": "1", "1.0": "1", "false": "0", "no": "0", "0.0": "0"}
NONE = "none of these"


@dataclass(frozen=True)
class ConceptData:
    name: str
    space: Table | Picture
    contents: list[Any]  # each item as shown: encoded image, or a row of text
    attributes: list[Category]
    levels: np.ndarray  # (n, attributes) the true level of each
    target: Number | Category
    targets: np.ndarray  # (n,)
    is_test: np.ndarray  # (n,)
    about: str
    noun: str
    same_size: bool = True  # false for photos, which keep their own shape
    credit: str = ""
    notes: list[str] = field(default_factory=list)
    source_columns: list[SourceColumn] = field(default_factory=list)

    @property
    def layout(self) -> Layout:
        return Layout(tuple(len(attribute.levels) for attribute in self.attributes))


@dataclass(frozen=True)
class Attributes:
    categories: list[Category]
    levels: np.ndarray  # (n, attributes)
    notes: list[str]


def readable(name: str) -> str:
    """`has_bill_shape::hooked_seabird` becomes `Bill shape: hooked seabird`."""
    words = re.sub(r"^has_", "", name).replace("::", ": ").replace("_", " ")
    return words[:1].upper() + words[1:]


def merge_exclusive(table: pd.DataFrame) -> pd.DataFrame:
    """Yes/no columns `group::level` of which no row has two become one column, corrected as one."""
    merged = {}
    groups = table.columns.str.partition("::").get_level_values(0)
    for group, names in table.columns.groupby(groups).items():
        members = table[names]
        is_yes = members == "1"
        are_binary = members.isin(list(YES_NO)).all(axis=None)
        if len(names) > 1 and are_binary and is_yes.sum(axis=1).max() == 1:
            level = is_yes.idxmax(axis=1).str.partition("::")[2].str.replace("_", " ")
            merged[names[0]] = level.where(is_yes.any(axis=1), NONE).rename(group)
        else:
            merged |= {name: members[name] for name in names}
    return pd.concat([merged[name] for name in table.columns if name in merged], axis=1)


def require_values(column: pd.Series, role: str) -> None:
    blank = column.index[column == ""]
    if len(blank):
        raise InputError(f"The {role} {column.name!r} has no value on line {blank[0]}.")


def read_attributes(table: pd.DataFrame, options: dict[str, Column]) -> Attributes:
    for name in table.columns:
        require_values(table[name], "attribute")
        as_binary = table[name].str.lower().replace(BINARY)
        if as_binary.isin(YES_NO).all():
            table = table.assign(**{name: as_binary})
    categories = []
    levels = []
    notes = []
    for name, column in merge_exclusive(table).items():
        found = read_attribute(column, options.get(str(name), Column()))
        if not found.varies:
            notes.append(f"The attribute {name!r} is left out: it is the same in every row.")
        elif isinstance(found.feature, Category):
            categories.append(found.feature)
            levels.append(found.values().astype(int))
    if not categories:
        raise InputError(
            "There is no attribute that varies. Name the attribute columns.", option="attributes"
        )
    return Attributes(categories, np.column_stack(levels), notes)


def read_attribute(column: pd.Series, given: Column) -> Inferred:
    if column.nunique() > MOST_LEVELS:
        raise InputError(
            f"The attribute {column.name!r} has over {MOST_LEVELS} levels. Grade it, or leave it "
            "out.",
            option="ignore",
        )
    label = given.label or readable(str(column.name))
    level_labels = given.levels
    if not level_labels and column.isin(YES_NO).all():
        level_labels = YES_NO
    labelled = given.model_copy(update={"label": label, "levels": level_labels})
    return as_levels(Distinct.of(column), labelled, Habits(decimal=None))
