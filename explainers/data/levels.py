"""Reads a column as a category."""

import re

import numpy as np
import pandas as pd

from explainers.common.cells import (
    per_distinct,
    read_numbers,
    says_missing,
    usual_spellings,
)
from explainers.common.errors import InputError
from explainers.data.distinct import Distinct
from explainers.data.features import Category
from explainers.data.gaps import is_missing_level
from explainers.data.inferred import Habits, Inferred
from explainers.data.options import Column

MOST_LEVELS = 500
MISSING_LEVEL = "(missing)"


def as_levels(column: Distinct, given: Column, habits: Habits) -> Inferred:
    if len(column.cells) > 10 * MOST_LEVELS:  # spellings can't account for that many
        raise too_many_levels(column.name, len(column.cells))
    cells = as_codes(column.cells, habits)
    if cells is None:
        column = column.emptied(is_missing_level(column.cells, habits))
        usual = usual_spellings(column.value_counts(), given.case)
        cells = per_distinct(column.cells, usual.__getitem__)
    shown = cells.replace("", MISSING_LEVEL)
    return Inferred(category_of(shown, given), shown, column.codes)


def as_codes(cells: pd.Series, habits: Habits) -> pd.Series | None:
    """If all are bare numbers: each spelled one way, and empty where it is missing."""
    is_missing = says_missing(cells) & (cells.str.lower() != "none")  # which may mean zero
    if not cells[~is_missing].str.fullmatch(r"[+-]?[0-9.,]+").all():
        return None
    try:
        numbers = read_numbers(cells, habits.decimal)
    except InputError:  # as levels, they need no decimal mark
        return None
    if len(numbers.strays):
        return None
    return per_distinct(numbers.text.fillna(""), lambda cell: re.sub(r"\.0*$", "", cell))


def category_of(shown: pd.Series, given: Column) -> Category:
    name = str(shown.name)
    levels = sorted(shown.unique(), key=lambda level: (level.casefold(), level))
    if len(levels) > MOST_LEVELS:
        raise too_many_levels(name, len(levels))
    if all(re.fullmatch(r"-?\d+", level) for level in levels if level != MISSING_LEVEL):
        levels.sort(key=lambda level: np.inf if level == MISSING_LEVEL else int(level))
    return Category(
        name=name,
        label=given.label or name,
        levels=levels,
        level_labels=given.levels,
        missing=MISSING_LEVEL if MISSING_LEVEL in levels else None,
        missing_words=given.missing,
    )


def too_many_levels(name: str, count: int) -> InputError:
    return InputError(
        f"Column {name!r} has {count:,} categories; the limit is {MOST_LEVELS}. "
        "Group them, or leave the column out.",
        option="ignore",
    )
