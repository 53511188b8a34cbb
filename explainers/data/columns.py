"""Infers what one column of text is: numbers, dates, a category, or nothing to learn from."""

from dataclasses import replace

import pandas as pd

from explainers.common.cells import (
    is_one_of,
    read_numbers,
    says_missing,
)
from explainers.common.dates import may_be_dates
from explainers.common.errors import InputError
from explainers.data import identifiers
from explainers.data.distinct import Distinct
from explainers.data.gaps import missing_code, unused_word_notes
from explainers.data.inferred import Habits, Inferred
from explainers.data.levels import MOST_LEVELS, as_levels
from explainers.data.measurements import as_dates, as_numbers, distinct_values
from explainers.data.options import Column

MOST_CODES = 10  # with no more distinct whole numbers than this, a column is read as categories
MOST_SLIPS = 2  # rows, or one in a hundred


def infer(column: pd.Series, given: Column, habits: Habits) -> Inferred | str:
    """The column as a feature, or the reason to leave it out."""
    distinct = Distinct.of(column)
    notes = unused_word_notes(distinct, given.missing, habits)
    if not given.missing and not given.type and (code := missing_code(distinct)):
        given = given.model_copy(update={"missing": [code]})
        notes.append(f"In column {column.name!r}, {code} is read as not known.")
    if given.missing:
        distinct = distinct.emptied(is_one_of(distinct.cells, given.missing, habits.decimal))
    if (distinct.cells == "").all():
        return "it is empty"
    found: Inferred | str | None
    match given.type:
        case "category":
            found = as_levels(distinct, given, habits)
        case "number":
            found = as_numbers(distinct, read_numbers(distinct.cells, habits.decimal), given)
        case "date":
            found = as_dates(distinct, given, habits)
        case _:
            found = guess(distinct, given, habits)
    if found is None:
        raise InputError(f"Column {column.name!r} has no dates. Write them like 2024-12-31.")
    if isinstance(found, str):
        return found
    return replace(found, notes=tuple(notes)) if found.varies else "it is the same in every row"


def guess(column: Distinct, given: Column, habits: Habits) -> Inferred | str:
    if identifiers.ID_NAME.search(column.name):
        return "its name marks it as an identifier"
    filled = column.cells[~says_missing(column.cells)]
    if may_be_dates(filled) and (dates := as_dates(column, given, habits)):
        return dates
    numbers = read_numbers(column.cells, habits.decimal)
    are_codes = identifiers.are_codes(filled, numbers)
    is_text = column.rows_with(numbers.text.dropna()) <= column.rows_with(numbers.strays)
    if are_codes or is_text:
        rows = column.rows_with(filled)
        if identifiers.are_names(len(filled), rows) or (are_codes and len(filled) > MOST_LEVELS):
            return f"it has {len(filled):,} different texts in {rows:,} rows, like an identifier"
        return as_levels(column, given, habits)
    if len(filled) <= MOST_CODES and are_levels(numbers.strays, column):
        return as_levels(column, given, habits)

    distinct = distinct_values(numbers)
    are_whole = (distinct % 1 == 0).all()
    if len(distinct) <= 2 or (are_whole and len(distinct) <= MOST_CODES):
        return as_levels(column, given, habits)
    if are_whole and identifiers.numbers_the_rows(distinct, len(column.codes)):
        return "it numbers the rows"
    return as_numbers(column, numbers, given)


def are_levels(strays: pd.Series, column: Distinct) -> bool:
    """Among a few numbers, "3+" is one, and so is a word that is too common for a slip."""
    is_common = column.rows_with(strays) > max(MOST_SLIPS, len(column.codes) / 100)
    return is_common or bool(strays.str.contains("[0-9]").any())
