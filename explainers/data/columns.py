"""Infers what the columns of a table of text are."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from explainers.common.cells import Numbers, decimal_mark, per_distinct, read_levels, read_numbers
from explainers.common.errors import InputError
from explainers.common.sheets import UNNAMED
from explainers.data.features import Category, Number
from explainers.data.options import Column

MOST_LEVELS = 500
MOST_CODES = 10  # with no more distinct whole numbers than this, a column is read as categories
NEARLY_ALL = 0.9
MISSING_LEVEL = "(missing)"
ID_NAME = re.compile(rf"(?i:(^|[\W_])(id|uuid)$|^(index|row|unnamed: 0|{UNNAMED})$)|[a-z]I[dD]$")


@dataclass(frozen=True)
class Inferred:
    feature: Number | Category
    text: pd.Series  # missing where a number is


@dataclass(frozen=True)
class InferredTable:
    columns: dict[str, Inferred]
    notes: list[str]  # why each of the others is left out

    def cells(self, index: pd.Index | None = None) -> pd.DataFrame:
        return pd.DataFrame({name: column.text for name, column in self.columns.items()}, index)

    def features(self, without: str | None = None) -> list[Number | Category]:
        return [column.feature for name, column in self.columns.items() if name != without]


def infer_table(
    text: pd.DataFrame, options: dict[str, Column], target: str | None, decimal: str | None
) -> InferredTable:
    decimal = decimal or decimal_mark(text)
    columns = {}
    notes = []
    for name in text.columns:
        given = options.get(name, Column())
        if name != target and given.type == "ignore":
            continue
        found = infer(text[name], given, decimal)
        if isinstance(found, Inferred) and found.text.nunique() < 2:
            found = "it is the same in every row"
        if isinstance(found, Inferred):
            columns[name] = found
        elif name == target:
            raise InputError(f"Column {name!r} can't be the target: {found}.")
        else:
            notes.append(f"Column {name!r} is left out: {found}.")
    return InferredTable(columns, notes)


def infer(column: pd.Series, given: Column, decimal: str | None) -> Inferred | str:
    """The column as a feature, or the reason to leave it out."""
    if given.type is None:
        return guess(column, given, decimal)
    if given.type == "category":
        return as_category(read_levels(column, given.case), given)
    return as_number(read_numbers(column, decimal), given)


def guess(column: pd.Series, given: Column, decimal: str | None) -> Inferred | str:
    if ID_NAME.search(str(column.name)):
        return "its name marks it as an identifier"
    numbers = read_numbers(column, decimal)
    is_mostly_text = numbers.text.count() <= len(numbers.strays)
    if is_mostly_text and column.nunique() > NEARLY_ALL * len(column):
        return "nearly every row has its own text, like an identifier"
    if is_mostly_text:
        return as_category(read_levels(column, given.case), given)
    if len(numbers.strays) and column.nunique() <= MOST_CODES:  # such as 0, 1, 2 and "3+"
        return as_category(read_levels(column, given.case), given)

    distinct = distinct_values(numbers)
    are_whole = (distinct % 1 == 0).all()
    if len(distinct) <= 2 or (are_whole and len(distinct) <= MOST_CODES):
        codes = per_distinct(numbers.text.dropna(), lambda cell: re.sub(r"\.0*$", "", cell))
        return as_category(codes.reindex(column.index).fillna(column), given)
    if are_whole and len(distinct) == len(column) > NEARLY_ALL * np.ptp(distinct):
        return "it numbers the rows"
    return on_a_grid(numbers, distinct, given)


def as_category(column: pd.Series, given: Column) -> Inferred:
    name = str(column.name)
    text = column.replace("", MISSING_LEVEL)
    levels = sorted(text.unique(), key=lambda level: (level.casefold(), level))
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"Column {name!r} has {len(levels):,} categories; the limit is {MOST_LEVELS}. "
            "Group them, or leave the column out with --ignore."
        )
    if all(level.isdecimal() for level in levels):
        levels.sort(key=int)
    label = given.label or name
    feature = Category(name=name, label=label, levels=levels, level_labels=given.levels)
    return Inferred(feature, text)


def as_number(numbers: Numbers, given: Column) -> Inferred:
    return on_a_grid(numbers, distinct_values(numbers), given)


def distinct_values(numbers: Numbers) -> np.ndarray:
    return np.unique(numbers.require().dropna().astype(float))


def on_a_grid(numbers: Numbers, distinct: np.ndarray, given: Column) -> Inferred:
    """Finds the grid that the values lie on, so that changed values look like real ones."""
    name = str(numbers.text.name)
    if not len(distinct):
        raise InputError(f"Column {name!r} has no numbers.")
    decimals = decimals_of(distinct) if given.decimals is None else given.decimals
    in_last_digits = np.round(distinct * 10.0**decimals).clip(-(2**53), 2**53).astype(np.int64)
    feature = Number(
        name=name,
        label=given.label or name,
        unit=given.unit or numbers.unit,
        decimals=decimals,
        step=max(int(np.gcd.reduce(in_last_digits)), 1) / 10**decimals,
    )
    return Inferred(feature, numbers.text)


def decimals_of(values: np.ndarray) -> int:
    """Measurements with endless decimals are cut to a thousandth of their spread."""
    finest = max(0, int(np.ceil(3 - np.log10(values.std() or 1))))
    for decimals in range(finest + 3):
        if np.array_equal(values.round(decimals), values):
            return decimals
    return finest
