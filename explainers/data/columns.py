"""Infers what one column of a training table is."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from explainers.common.cells import Numbers, per_distinct, read_levels, read_numbers
from explainers.common.errors import InputError
from explainers.common.sheets import UNNAMED
from explainers.data.options import Column
from explainers.data.schema import Category, Number

MOST_LEVELS = 500
MOST_CODES = 10  # with no more distinct whole numbers than this, a column is read as categories
MISSING_LEVEL = "(missing)"
ID_NAME = re.compile(rf"(?i:(^|[\W_])(id|uuid)$|^(index|row|unnamed: 0|{UNNAMED})$)|[a-z]I[dD]$")


@dataclass(frozen=True)
class Inferred:
    feature: Number | Category
    text: pd.Series  # missing where a number is


def infer(column: pd.Series, said: Column, decimal: str | None) -> Inferred | str:
    """The column as a feature, or the reason to leave it out."""
    if said.type is None and ID_NAME.search(str(column.name)):
        return "its name marks it as an identifier"
    if said.type == "category":
        return category(read_levels(column, said.case), said)
    numbers = read_numbers(column, decimal)
    if said.type is None and numbers.text.count() <= len(numbers.strays):
        if column.nunique() > 0.9 * len(column):
            return "nearly every row has its own text, like an identifier"
        return category(read_levels(column, said.case), said)
    if said.type is None and len(numbers.strays) and column.nunique() <= MOST_CODES:
        return category(read_levels(column, said.case), said)  # such as 0, 1, 2 and "3+"

    distinct = np.unique(numbers.require().dropna().astype(float))
    whole = bool((distinct % 1 == 0).all())
    if said.type is None and (len(distinct) <= 2 or (whole and len(distinct) <= MOST_CODES)):
        codes = per_distinct(numbers.text.dropna(), lambda cell: re.sub(r"\.0*$", "", cell))
        return category(codes.reindex(column.index).fillna(column), said)
    if said.type is None and whole and len(distinct) == len(column) > 0.9 * np.ptp(distinct):
        return "it numbers the rows"
    return number(numbers, distinct, said)


def category(column: pd.Series, said: Column) -> Inferred:
    name, text = str(column.name), column.replace("", MISSING_LEVEL)
    levels = sorted(text.unique(), key=lambda level: (level.casefold(), level))
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"Column {name!r} has {len(levels):,} categories; the limit is {MOST_LEVELS}. "
            "Group them, or leave the column out with --ignore."
        )
    if all(level.isdecimal() for level in levels):
        levels.sort(key=int)
    label = said.label or name
    return Inferred(Category(name=name, label=label, levels=levels, level_labels=said.levels), text)


def number(numbers: Numbers, distinct: np.ndarray, said: Column) -> Inferred:
    """Finds the grid that the values lie on, so that changed values look like real ones."""
    name = str(numbers.text.name)
    if not len(distinct):
        raise InputError(f"Column {name!r} has no numbers.")
    # Measurements with endless decimals are cut to a thousandth of their spread.
    finest = max(0, int(np.ceil(3 - np.log10(distinct.std() or 1))))
    exact = (d for d in range(finest + 3) if np.array_equal(distinct.round(d), distinct))
    decimals = next(exact, finest) if said.decimals is None else said.decimals
    ticks = np.round(distinct * 10.0**decimals).clip(-(2**53), 2**53).astype(np.int64)
    feature = Number(
        name=name,
        label=said.label or name,
        unit=said.unit or numbers.unit,
        decimals=decimals,
        step=max(int(np.gcd.reduce(ticks)), 1) / 10**decimals,
    )
    return Inferred(feature, numbers.text)
