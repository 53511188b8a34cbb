"""Inputs, attributes and targets: the triplets that a concept model learns from."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from explainers.common.cells import read_levels
from explainers.common.errors import InputError
from explainers.concepts.head import Layout
from explainers.data.columns import category, infer
from explainers.data.options import Column
from explainers.data.schema import Category, Number, Picture, Table, parse_column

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

    @property
    def layout(self) -> Layout:
        return Layout(tuple(len(attribute.levels) for attribute in self.attributes))


def readable(name: str) -> str:
    """`has_bill_shape::hooked_seabird` becomes `Bill shape: hooked seabird`."""
    words = re.sub(r"^has_", "", name).replace("::", ": ").replace("_", " ")
    return words[:1].upper() + words[1:]


def merge_exclusive(table: pd.DataFrame) -> pd.DataFrame:
    """Yes/no columns `group::level` of which no row has two become one column, corrected as one."""
    merged = {}
    for group, names in table.columns.groupby(
        table.columns.str.partition("::").get_level_values(0)
    ).items():
        part = table[names]
        on = part == "1"
        if len(names) > 1 and part.isin(["0", "1"]).all(axis=None) and on.sum(axis=1).max() == 1:
            chosen = on.idxmax(axis=1).str.partition("::")[2].str.replace("_", " ")
            merged[names[0]] = chosen.where(on.any(axis=1), NONE).rename(group)
        else:
            merged |= {name: part[name] for name in names}
    return pd.concat([merged[name] for name in table.columns if name in merged], axis=1)


def read_attributes(
    table: pd.DataFrame, said: dict[str, Column], notes: list[str]
) -> tuple[list[Category], np.ndarray]:
    for name in table.columns:
        if len(blank := table.index[table[name] == ""]):
            raise InputError(f"The attribute {name!r} has no value on line {blank[0]}.")
        if (flags := table[name].str.lower().replace(BINARY)).isin(YES_NO).all():
            table = table.assign(**{name: flags})
    attributes, levels = [], []
    for name, column in merge_exclusive(table).items():
        given = said.get(str(name), Column())
        labels = given.levels or (YES_NO if column.isin(YES_NO).all() else {})
        given = given.model_copy(
            update={"label": given.label or readable(str(name)), "levels": labels}
        )
        if column.nunique() > MOST_LEVELS:
            raise InputError(
                f"The attribute {name!r} has over {MOST_LEVELS} levels. Grade it, or leave it "
                "out with --ignore."
            )
        found = category(read_levels(column, given.case), given)
        if found.text.nunique() < 2:
            notes.append(f"The attribute {name!r} is left out: it is the same in every row.")
        elif isinstance(found.feature, Category):
            attributes.append(found.feature)
            levels.append(parse_column(found.feature, found.text).astype(int))
    if not attributes:
        raise InputError(
            "There is no attribute that varies. Name the attribute columns with --attributes."
        )
    return attributes, np.column_stack(levels)


def read_target(
    column: pd.Series, said: Column, decimal: str | None
) -> tuple[Number | Category, np.ndarray]:
    if len(blank := column.index[column == ""]):
        raise InputError(f"The target {column.name!r} has no value on line {blank[0]}.")
    found = infer(column, said, decimal)
    if isinstance(found, str) or found.text.nunique() < 2:
        raise InputError(
            f"Column {column.name!r} can't be the target: "
            f"{found if isinstance(found, str) else 'it never varies'}."
        )
    return found.feature, parse_column(found.feature, found.text)
