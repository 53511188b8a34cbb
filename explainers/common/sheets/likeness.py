"""Whether a row is like those below it: that tells data from names and units."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from explainers.common.cells import MISSING
from explainers.common.vocabulary import simplified

Row = Sequence[str]
NUMBER = re.compile(r"[-+\u2212]?[$€£]?[.,]?[0-9][0-9.,]*([eE][-+]?[0-9]+)?( ?[%€])?")
DATE = re.compile(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}([ T].*)?|[0-9]{1,2}(:[0-9]{2}){1,2}")
LONGEST_NAME = 6  # in words
YEARS = range(1800, 2101)
NO_ANSWER = re.compile(r"unknown|missing|refused|not known|no answer|do ?n.?t know", re.IGNORECASE)
BRACKETED = re.compile(r"\(.+\)|\[.+\]")


class Fit(Enum):
    """How a cell compares with the column below it."""

    NUMBER = auto()  # among numbers like it
    ODD_NUMBER = auto()  # among numbers of quite another size or precision
    DATE = auto()  # among dates
    WORD = auto()  # above numbers or dates
    RECURS = auto()  # text that the column has again
    STRANGER = auto()  # text that is unlike the column's
    UNKNOWN = auto()


NUMERIC = (Fit.NUMBER, Fit.ODD_NUMBER)


def kind_of(cell: str) -> Fit:
    if DATE.fullmatch(cell):
        return Fit.DATE
    return Fit.NUMBER if NUMBER.fullmatch(cell) else Fit.WORD


def is_stated(cell: str) -> bool:
    return cell.lower() not in MISSING


def fits(row: Row, below: Sequence[Row]) -> list[Fit]:
    """All rows are equally long. A header may be repeated further down."""
    others = [other for other in below if other != row]
    columns = [[other[position] for other in others] for position in range(len(row))]
    return [fit(cell, column) for cell, column in zip(row, columns, strict=True)]


def fit(cell: str, column: list[str]) -> Fit:
    column = list(filter(is_stated, column))
    if not column or not is_stated(cell):
        return Fit.UNKNOWN
    kinds = list(map(kind_of, column))
    for kind in (Fit.NUMBER, Fit.DATE):
        if kinds.count(kind) < 0.9 * len(column):
            continue
        if kind_of(cell) != kind:
            return Fit.WORD
        return Fit.ODD_NUMBER if kind == Fit.NUMBER and is_odd(cell, column) else kind
    levels = set(column)
    if cell in levels:
        # A column of tick boxes holds nothing but its own name.
        is_tick_box = len(levels) == 1 and len(column) > 1
        return Fit.UNKNOWN if is_tick_box else Fit.RECURS
    has_few_levels = len(levels) <= len(column) / 2
    is_name_of_codes = all(map(has_digit, column)) and not has_digit(cell)
    return Fit.STRANGER if has_few_levels or is_name_of_codes else Fit.UNKNOWN


def has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def values_of(cells: Row) -> list[float]:
    """Near enough to compare sizes."""
    found = (re.search(r"-?[0-9]*[.,]?[0-9]+", cell) for cell in cells if NUMBER.fullmatch(cell))
    return [float(match[0].replace(",", ".")) for match in found if match]


def is_odd(cell: str, column: list[str]) -> bool:
    (value,) = values_of([cell])
    values = values_of(column)
    if len(values) > 3 and all(map(float.is_integer, values)) and not value.is_integer():
        return True
    margin = 3 * max(map(abs, values)) + 1
    return not min(values) - margin <= value <= max(values) + margin


def are_headings(numbers: list[float]) -> bool:
    """Years, positions, question numbers, or steps on a scale."""
    steps = {round(second - first, 6) for first, second in pairwise(numbers)}
    if not steps or min(steps) <= 0 <= max(steps):
        return False
    if all(number in YEARS for number in numbers):
        return True
    if len(numbers) == 2:
        return numbers in ([0, 1], [1, 2])
    are_questions = numbers[0] == 1 and steps <= {1, 2, 3}
    rises_throughout = len(numbers) > 7 and min(steps) > 0
    return len(steps) == 1 or are_questions or rises_throughout


def is_data(row: Row, below: Sequence[Row]) -> bool:
    """In doubt it is not: a real header must never become data."""
    found = fits(row, below)
    recurring = found.count(Fit.RECURS)
    strangers = found.count(Fit.STRANGER)
    if Fit.WORD in found or (strangers and recurring <= 2 * strangers):
        return False
    has_sentence = any(len(cell.split()) > LONGEST_NAME for cell in row)
    if recurring >= max(1 if has_sentence else 2, len(row) / 2):
        return True
    numbers = [cell for cell, how in zip(row, found, strict=True) if how in NUMERIC]
    if are_headings(values_of(numbers)) and not recurring:
        return False
    return found.count(Fit.NUMBER) + found.count(Fit.DATE) > found.count(Fit.ODD_NUMBER)


def is_import_row(row: Row) -> bool:
    """The last of the header rows that Qualtrics writes."""
    return any(re.match(r"""\{\s*["']ImportId["']""", cell) for cell in row)


def heads_response_ids(row: Row, below: Sequence[Row]) -> bool:
    """Whether it has a heading, in whatever language, above the ids that Qualtrics gives."""
    for position, cell in enumerate(row):
        are_ids = bool(below) and all(other[position].startswith("R_") for other in below)
        is_heading = bool(cell) and not cell.startswith("R_") and not has_digit(cell)
        if are_ids and is_heading:
            return True
    return False


def has_a_sign_of_data(row: Row, below: Sequence[Row]) -> bool:
    """A cell that its column has again, a code like the others, or a word for no answer."""
    others = [other for other in below if other != row]
    for position, cell in enumerate(row):
        column = [other[position] for other in others]
        are_codes = all(has_digit(each) and kind_of(each) == Fit.WORD for each in [cell, *column])
        if is_stated(cell) and (cell in column or are_codes or NO_ANSWER.fullmatch(cell)):
            return True
    return False


def describes(row: Row, names: Row, below: Sequence[Row]) -> bool:
    """Whether the row under a header holds units, or its questions' texts."""
    if row == names:
        return False
    if any(simplified(cell) == "responseid" for cell in row):
        return True
    found = fits(row, below)
    if {Fit.NUMBER, Fit.ODD_NUMBER, Fit.DATE} & set(found):
        return False
    if heads_response_ids(row, below):
        return True
    if len(below) < 3 or has_a_sign_of_data(row, below):
        return False
    echoes = [cell for cell, name in zip(row, names, strict=True) if cell and cell == name]
    words = [cell for cell, how in zip(row, found, strict=True) if how == Fit.WORD]
    if len(words) + len(echoes) > 1:
        return True
    # A lone word above numbers may as well be a slip in the first row of data.
    stands_alone = sum(map(is_stated, row)) == 1 and len(row) > 2
    return bool(words) and (stands_alone or bool(BRACKETED.fullmatch(words[0])))
