"""Infers what one column of text is: numbers, dates, a category, or nothing to learn from."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explainers.common.cells import (
    Numbers,
    is_one_of,
    per_distinct,
    read_numbers,
    refuse_strays,
    says_missing,
    usual_spellings,
)
from explainers.common.dates import counted, may_be_dates, read_dates
from explainers.common.errors import InputError
from explainers.data import identifiers
from explainers.data.distinct import Distinct
from explainers.data.features import Category, Number
from explainers.data.options import Column
from explainers.data.schema import as_cells, parse_column

MOST_LEVELS = 500
MOST_CODES = 10  # with no more distinct whole numbers than this, a column is read as categories
FAR = 3  # times the largest other number, from which 99 or 999 is a code for a gap
MOST_SLIPS = 2  # rows, or one in a hundred
MISSING_LEVEL = "(missing)"
NEVER_A_LEVEL = ["", "?", "#n/a", "<na>", "nan"]  # unlike NA and None


@dataclass(frozen=True)
class Habits:
    """How a file writes things, where one column may not show it."""

    decimal: str | None
    day_first: bool | None = None
    says_na: bool = False  # for a missing value, as R does


@dataclass(frozen=True)
class Inferred:
    feature: Number | Category
    shown: pd.Series  # each distinct cell as people will read it; missing where a number is
    codes: np.ndarray  # (n,) which of those each row has
    example: str = ""  # by which a reader can check how it was read
    notes: tuple[str, ...] = ()

    def text(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(n,) with None for a missing number."""
        return self.shown.take(self.codes[rows]).to_numpy(object, na_value=None)

    def values(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(n,) with NaN for a missing number."""
        known = self.shown.dropna()
        values = np.full(len(self.shown), np.nan)
        values[self.shown.notna()] = parse_column(self.feature, known)
        return values[self.codes[rows]]

    @property
    def is_known(self) -> np.ndarray:
        """(n,)"""
        is_gap = self.shown.isna()
        if isinstance(self.feature, Category):
            is_gap |= self.shown == self.feature.missing
        return ~is_gap.to_numpy()[self.codes]

    @property
    def varies(self) -> bool:
        cells = self.shown.fillna("")
        return bool((cells != cells.iloc[0]).any())

    def without_gaps(self) -> "Inferred":
        """For a target, of which "not known" is no value."""
        feature = self.feature
        if isinstance(feature, Number):
            return replace(self, feature=feature.model_copy(update={"may_be_missing": False}))
        levels = [level for level in feature.levels if level != feature.missing]
        known = feature.model_copy(update={"levels": levels, "missing": None})
        return replace(self, feature=known, shown=self.shown.mask(self.shown == feature.missing))

    @property
    def summary(self) -> str:
        gaps = int((~self.is_known).sum())
        rows = "row" if gaps == 1 else "rows"
        unknown = f"; not known in {gaps:,} {rows}" if gaps else ""
        return self.feature.summary + self.example + unknown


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


def unused_word_notes(column: Distinct, words: list[str], habits: Habits) -> list[str]:
    return [
        f"Column {column.name!r} has no cell {word!r}, which was said to mean “not known”."
        for word in words
        if not is_one_of(column.cells, [word], habits.decimal).any()
    ]


def missing_code(column: Distinct) -> str | None:
    """A number such as -999 or 99 that stands far from all the column's other numbers."""
    nines = column.cells[column.cells.str.fullmatch(r"-?9{2,}(\.0)?")]
    if nines.empty:
        return None
    others = pd.to_numeric(column.cells.drop(nines.index), errors="coerce").dropna()
    if len(others) < 2:
        return None
    for line, cell in nines.items():
        code = float(cell)
        is_far = others.min() >= 0 if code < 0 else others.abs().max() * FAR < code
        if is_far and column.rows_with(nines.loc[[line]]) > 1:
            return cell.removesuffix(".0")
    return None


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


def is_missing_level(cells: pd.Series, habits: Habits) -> pd.Series:
    """Among EU and AS, NA is North America, whatever it means in other columns."""
    is_missing = cells.str.lower().isin(NEVER_A_LEVEL) & (cells != "Nan")
    is_na = cells == "NA"
    are_initials = cells[~is_na].str.fullmatch("[A-Z]{2,4}").mean() > 0.5
    return is_missing | (is_na & (habits.says_na and not are_initials))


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


def as_dates(column: Distinct, given: Column, habits: Habits) -> Inferred | None:
    """None unless most of its cells are dates."""
    filled = column.cells[~says_missing(column.cells)]
    dates = read_dates(filled, habits.day_first)
    if 2 * dates.moments.count() <= len(filled):
        return None
    refuse_strays(filled[dates.moments.isna()], "dates")
    counts = counted(dates.moments.reindex(column.cells.index), dates.precision)
    feature = Number(
        name=column.name,
        label=given.label or column.name,
        decimals=0,
        step=1,
        date=dates.precision,
        day_first=dates.day_first,
        missing_words=given.missing,
        may_be_missing=len(filled) < len(column.cells),
    )
    shown = pd.Series(as_cells(feature, counts), column.cells.index, dtype="str")
    typed = filled.iloc[0]
    read = shown[filled.index[0]]
    example = "" if typed.startswith(read) else f" ({typed!r} is {read})"
    return Inferred(feature, shown, column.codes, example)


def as_numbers(column: Distinct, numbers: Numbers, given: Column) -> Inferred:
    gaps = {"may_be_missing": bool(numbers.text.isna().any()), "missing_words": given.missing}
    feature = number_of(numbers, given).model_copy(update=gaps)
    return Inferred(feature, numbers.text, column.codes, number_example(column, numbers))


def number_example(column: Distinct, numbers: Numbers) -> str:
    """Its range, and how a comma or a point for thousands was read."""
    values = numbers.text.dropna().astype("float64[pyarrow]")
    example = f", from {values.min():.12g} to {values.max():.12g}"
    typed = column.cells[values.index]
    respelled = typed[typed.str.contains("[.,]") & (typed != numbers.text[values.index])]
    if len(respelled):
        example += f" ({respelled.iloc[0]!r} is {values[respelled.index[0]]:.12g})"
    return example


def distinct_values(numbers: Numbers) -> np.ndarray:
    return np.unique(numbers.require().dropna().astype("float64[pyarrow]").to_numpy(float))


def number_of(numbers: Numbers, given: Column) -> Number:
    """Finds the grid that the values lie on, so that changed values look like real ones."""
    name = str(numbers.text.name)
    distinct = distinct_values(numbers)
    if not len(distinct):
        raise InputError(f"Column {name!r} has no numbers.")
    decimals = decimals_of(distinct) if given.decimals is None else given.decimals
    in_last_digits = np.round(distinct * 10.0**decimals).clip(-(2**53), 2**53).astype(np.int64)
    return Number(
        name=name,
        label=given.label or name,
        unit=given.unit or numbers.unit,
        decimals=decimals,
        step=max(int(np.gcd.reduce(in_last_digits)), 1) / 10**decimals,
    )


def decimals_of(values: np.ndarray) -> int:
    """Measurements with endless decimals are cut to a thousandth of their spread."""
    finest = max(0, int(np.ceil(3 - np.log10(values.std() or 1))))
    for decimals in range(finest + 3):
        if np.array_equal(values.round(decimals), values):
            return decimals
    return finest
