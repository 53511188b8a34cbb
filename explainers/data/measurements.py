"""Reads a column as numbers or as dates."""

import numpy as np
import pandas as pd

from explainers.common.cells import (
    Numbers,
    refuse_strays,
    says_missing,
)
from explainers.common.dates import counted, read_dates
from explainers.common.errors import InputError
from explainers.data.distinct import Distinct
from explainers.data.features import Number
from explainers.data.inferred import Habits, Inferred
from explainers.data.options import Column
from explainers.data.schema import as_cells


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
