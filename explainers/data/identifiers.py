"""Tells the columns that name a row from those that describe it."""

import re

import numpy as np
import pandas as pd

from explainers.common.cells import Numbers
from explainers.common.sheets import UNNAMED

ID_NAME = re.compile(
    rf"(?i:(^|[\W_])(id|uuid)$|^(index|row|row[._ ]?names|unnamed: 0|{UNNAMED})$)|[a-z]I[dD]$"
)
CODE = r"(?i)[a-z].*[0-9]|[0-9][-/][0-9]+[-/]?[0-9]{3}|^0[0-9]{3,}$"  # B/6 2219, 12-3456, 00417
WORD = r"(?:^| )[A-Za-z][a-z]{2,}(?: |$)"  # as in "see note 1", which is no code
FEWEST_NAMES = 20  # fewer distinct texts are levels, however rare each is
OWN_TEXT = 0.5  # distinct texts for each filled row, from which they are names
FEWEST_CODES = 5  # distinct ones among numbers; fewer may be slips of the finger
CODES_AMONG_NUMBERS = 0.02  # and their least share of the distinct cells
NEARLY_ALL = 0.9


def are_names(distinct: int, rows: int) -> bool:
    """Whether so many texts in so many filled rows are too rare each to learn anything from."""
    return distinct >= FEWEST_NAMES and distinct > OWN_TEXT * rows


def are_codes(filled: pd.Series, numbers: Numbers) -> bool:
    """Whether the distinct cells are codes, such as those of tickets, some all in digits."""
    if numbers.text.isna().all():
        return False
    has_leading_zero = filled.str.startswith("0") & filled.str.isdigit()
    odd = filled[has_leading_zero | filled.index.isin(numbers.strays.index)]
    count = (odd.str.contains(CODE) & ~odd.str.contains(WORD)).sum()
    return bool(count >= max(FEWEST_CODES, CODES_AMONG_NUMBERS * len(filled), len(odd) / 2))


def numbers_the_rows(distinct: np.ndarray, rows: int) -> bool:
    """`distinct` are whole numbers."""
    return bool(len(distinct) == rows > NEARLY_ALL * np.ptp(distinct))
