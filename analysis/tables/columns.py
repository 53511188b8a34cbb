"""Reads one column of text as labels, outcomes, numbers or reasons for exclusion."""

import re

import numpy as np
import pandas as pd

from explainers.common.cells import MISSING, per_distinct, read_levels, read_numbers
from explainers.common.errors import InputError
from explainers.common.sheets import matching_columns

TRUE_WORDS = ["true", "t", "yes", "y", "correct", "right"]
TRUE_WORDS += ["wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "sand", "sann"]
TRUE_WORDS += ["tosi", "prawda", "pravda", "igaz", "истина", "ja", "oui", "sí", "sì", "si", "sim"]
FALSE_WORDS = ["false", "f", "no", "n", "incorrect", "wrong"]
FALSE_WORDS += ["falsch", "faux", "falso", "onwaar", "falskt", "falsk", "usann", "epätosi"]
FALSE_WORDS += ["fałsz", "nepravda", "hamis", "ложь", "nein", "nee", "nej", "nei", "non", "não"]
NUMBER_FOR_WORD = dict.fromkeys(TRUE_WORDS, "1.0") | dict.fromkeys(FALSE_WORDS, "0.0")
WHOLE_NUMBER_WITH_DECIMALS = re.compile(r"^(-?\d+)\.0+$")


def optional_column(text: pd.DataFrame, name: str) -> pd.Series:
    """The column of that name, or one of empty cells."""
    matches = matching_columns(text, name)
    if matches:
        return text[matches[0]]
    return pd.Series("", text.index, dtype="str", name=name)


def required_cells(column: pd.Series) -> pd.Series:
    blank_lines = column.index[column == ""]
    if not blank_lines.empty:
        raise InputError(f"Line {blank_lines[0]} has no value for {column.name!r}.")
    return column


def read_labels(column: pd.Series) -> pd.Series:
    """One spelling for each label: "3.0" is "3", and case doesn't count."""
    return read_levels(without_zero_decimals(column), case="ignore")


def without_zero_decimals(column: pd.Series) -> pd.Series:
    return per_distinct(column, lambda cell: WHOLE_NUMBER_WITH_DECIMALS.sub(r"\1", cell))


def read_exclusions(column: pd.Series) -> pd.Series:
    """Other tools mark exclusions with yes or no, where ours give a reason."""
    marks = column.str.lower().replace(NUMBER_FOR_WORD)
    says_no = marks.isin(["0", "0.0", *MISSING])
    says_yes = marks.isin(["1", "1.0"])
    return column.mask(says_no, "").mask(says_yes, "marked")


def read_outcomes(column: pd.Series, decimal: str | None) -> pd.Series:
    """Numbers, with 1 and 0 for words such as yes and no. An empty cell is NaN."""
    translated = per_distinct(column, word_as_number)
    numbers = read_numbers(translated, decimal)
    values = numbers.text.astype(float)

    has_words = not translated.equals(column)
    if has_words or str(column.name).lower() == "correct":
        wanted = "1/0, true/false or yes/no"
        other_numbers = column[values.notna() & ~values.isin([0, 1])]
        invalid = pd.concat([numbers.strays, other_numbers])
    else:
        wanted = "numbers, true/false or yes/no"
        invalid = numbers.strays
    if not invalid.empty:
        raise InputError(
            f"Column {column.name!r} must hold {wanted}, but line {invalid.index[0]} has "
            f"{invalid.iloc[0]!r}."
        )
    return values


def word_as_number(cell: str) -> str:
    return NUMBER_FOR_WORD.get(cell.lower().rstrip("."), cell)


def read_optional_numbers(column: pd.Series, decimal: str | None) -> pd.Series:
    """A column that is mostly words, such as a confidence of low or high, counts as empty."""
    numbers = read_numbers(column, decimal)
    if numbers.text.count() <= len(numbers.strays):
        return pd.Series(np.nan, column.index)
    return numbers.require().astype(float)
