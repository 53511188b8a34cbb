"""The cells that mean “not known” in one column, although they might not in another."""

import pandas as pd

from explainers.common.cells import (
    is_one_of,
)
from explainers.data.distinct import Distinct
from explainers.data.inferred import Habits

FAR = 3  # times the largest other number, from which 99 or 999 is a code for a gap
NEVER_A_LEVEL = ["", "?", "#n/a", "<na>", "nan"]  # unlike NA and None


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
    rest = column.cells.drop(nines.index)
    others = pd.to_numeric(rest[rest.str.contains("[0-9]")], errors="coerce")
    if len(others) < 2 or others.isna().any():  # such as 1,200, whose size isn't known yet
        return None
    for line, cell in nines.items():
        code = float(cell)
        is_far = others.min() >= 0 if code < 0 else others.abs().max() * FAR < code
        if is_far and column.rows_with(nines.loc[[line]]) > 1:
            return cell.removesuffix(".0")
    return None


def is_missing_level(cells: pd.Series, habits: Habits) -> pd.Series:
    """Among EU and AS, NA is North America, whatever it means in other columns."""
    is_missing = cells.str.lower().isin(NEVER_A_LEVEL) & (cells != "Nan")
    is_na = cells == "NA"
    are_initials = cells[~is_na].str.fullmatch("[A-Z]{2,4}").mean() > 0.5
    return is_missing | (is_na & (habits.says_na and not are_initials))
