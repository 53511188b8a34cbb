"""Finds what separates the cells of a text file, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from explainers.common.sheets.limits import HEAD, MOST_BYTES

MARKS = "\t;|,"  # the rarer in a cell, the earlier
SPACE = " "
MARK = re.compile(f"[{MARKS}]")
NUMBERS_WITH_COMMAS = re.compile(r"[-+0-9.,]+")
NUMBERS_WITH_SPACES = re.compile(r"[-+0-9.?]+( +[-+0-9.?]+){2,}")

csv.field_size_limit(MOST_BYTES - 1)


@dataclass(frozen=True)
class Split:
    """The first rows as one separator would split them."""

    separator: str
    width: int  # of the usual row
    regularity: float  # the share of lines that are in such rows
    purity: float  # the share of their cells that don't look like several


def best_split(lines: list[str], is_whole: bool) -> Split:
    splits = [split_by(mark, lines, is_whole) for mark in MARKS]
    best = max(splits, key=lambda split: (split.regularity, split.purity))
    spaced = split_by(SPACE, list(map(single_spaced, lines)), is_whole)
    is_regular = spaced.regularity >= max(best.regularity, 0.6)
    is_better = best.regularity < 0.3 or spaced.purity > best.purity + 0.25
    return spaced if is_regular and is_better else best


def single_spaced(line: str) -> str:
    """A line as the csv module needs it to split it at any white space."""
    return line.replace("\t", SPACE).strip() + "\n"


def split_by(separator: str, lines: list[str], is_whole: bool) -> Split:
    rows = list(islice(rows_with_heights(separator, lines, is_whole), HEAD))
    heights: Counter[int] = Counter()
    for row, height in rows:
        heights[len(row)] += height
    width = max((width for width in heights if width > 1), key=heights.__getitem__, default=0)
    if not width:
        return Split(separator, width=1, regularity=0, purity=0)
    usual_rows = [row for row, _ in rows if len(row) == width]
    cells = [cell for row in usual_rows[:20] for cell in row]
    purity = sum(map(is_one_cell, cells)) / len(cells)
    return Split(separator, width, heights[width] / heights.total(), purity)


def rows_with_heights(
    separator: str, lines: list[str], is_whole: bool
) -> Iterator[tuple[list[str], int]]:
    """Each row, and how many lines it spans. One with a misplaced quote has no cells."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while (start := reader.line_num) < len(lines):
        try:
            row = next(reader)
        except csv.Error:
            if reader.line_num > start + 1:
                is_cut_off = reader.line_num == len(lines) and not is_whole
                yield [], 0 if is_cut_off else reader.line_num - start
            else:
                yield without_quoted_marks(lines[start], separator), 1
        else:
            if any(cell.strip() for cell in row) and not is_comment(row):
                yield row, reader.line_num - start


def without_quoted_marks(line: str, separator: str) -> list[str]:
    """The cells of a line that has text after a closing quote, unless that is another separator."""
    others = MARKS.replace(separator, "")
    if re.search(f'"[{others}]', line):
        return []
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def is_comment(row: list[str]) -> bool:
    return row[0].startswith("#") and (len(row) == 1 or row[0] == "#" or row[0][1] == SPACE)


def is_one_cell(cell: str) -> bool:
    cell = cell.strip()
    if cell.count('"') % 2:
        return False
    if MARK.search(cell):
        return bool(NUMBERS_WITH_COMMAS.fullmatch(cell)) and not cell.endswith(",")
    return not NUMBERS_WITH_SPACES.fullmatch(cell)


def is_padded(lines: Iterable[str], separator: str) -> bool:
    """Whether the header has a space after each separator, which is then no part of any cell."""
    rows = islice(csv.reader(lines, delimiter=separator), HEAD)
    header = next((row for row in rows if len(row) > 1 and all(row[1:])), [])
    return bool(header) and all(name.startswith(SPACE) for name in header[1:])
