"""Cells that list several choices, such as "1,2,3": they are no numbers, and have no order."""

import re

import pandas as pd

from explainers.common.cells import decimal_mark, level_key, per_distinct

NUMBERED = re.compile(r"[1-9][0-9]?( ?[,;] ?[1-9][0-9]?)*")
DECIMAL_COMMA = re.compile(r"0,[0-9]+|[0-9]+,0[0-9]*|([0-9]+),\1")  # no list of choices


def choices_in(cell: str) -> list[str]:
    """Qualtrics joins them with commas, and Google Forms with semicolons or commas."""
    return [choice.strip() for choice in re.split("[,;]", cell) if choice.strip()]


def choice_key(cell: str) -> str:
    """What all orders and spellings of the same choices have in common."""
    return ",".join(sorted(map(level_key, choices_in(cell)))) or cell


def in_one_order(column: pd.Series, preferred: str = "") -> pd.Series:
    """Writes the same choices alike: as `preferred` does, or else as they first appear."""
    spellings = {choice_key(preferred): preferred}
    return per_distinct(column, lambda cell: spellings.setdefault(choice_key(cell), cell))


def may_tick_several(column: pd.Series, example: str) -> bool:
    """Whether a cell such as `example` is a set of choices, and no ranking, phrase or number.

    People tick different numbers of boxes. Two numbers with a comma may still be one number.
    """
    counts = {len(choices_in(cell)) for cell in column.unique().tolist() if cell}
    may_be_a_number = re.fullmatch(r"[0-9]+,[0-9]+", example)
    return len(counts) > 1 and not (may_be_a_number and max(counts) == 2)


def longest_list(column: pd.Series) -> int:
    """The most choices in a cell, or 0 unless every cell could be a list of choices' numbers."""
    longest = 0
    for cell in filter(None, column.unique().tolist()):
        if not NUMBERED.fullmatch(cell) or DECIMAL_COMMA.fullmatch(cell):
            return 0
        longest = max(longest, len(choices_in(cell)))
    return longest


def holds_choices(column: pd.Series, decimal: str | None) -> bool:
    """A cell such as "1,2" is a number if the table may have decimal commas."""
    return longest_list(column) > (1 if decimal == "." else 2)


def decimal_beside_choices(text: pd.DataFrame) -> str | None:
    """The table's decimal mark, of which "1,2" among choices is no sign."""
    head = text.head(500)
    return decimal_mark(head.drop(columns=[name for name in head if longest_list(head[name]) > 1]))
