"""Reads CSV and its relatives, piece by piece."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from explainers.common.errors import InputError
from explainers.common.sheets.limits import check_size
from explainers.common.sheets.pieces import MOST_CHARACTERS, TEXT, Piece, from_cells, text_array
from explainers.common.sheets.separators import SPACE, best_split, is_padded, single_spaced

HEAD_CHARACTERS = 2**21


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int  # of the usual row
    skips_spaces: bool  # before a cell
    strict: bool  # whether text after a closing quote is refused


@dataclass(frozen=True)
class Rows:
    cells: pa.Array  # row after row
    widths: np.ndarray
    starts: np.ndarray  # of each row, in lines from the first
    height: int  # in lines


def dialect_of(path: Path, verbatim: bool) -> Dialect:
    with path.open(encoding="utf-8-sig", newline="") as file:
        head = file.readlines(HEAD_CHARACTERS)
        is_whole = not file.read(1)
    if not any(line.strip() for line in head):
        raise InputError(f"{path.name} is empty.")
    if any("\0" in line for line in head):
        raise InputError(f'{path.name} holds NUL characters. Save it as "CSV UTF-8".')
    split = best_split(head, is_whole)
    check_size(0, split.width)
    skips_spaces = not verbatim or split.separator == SPACE or is_padded(head, split.separator)
    return Dialect(split.separator, split.width, skips_spaces, strict=verbatim)


def csv_pieces(path: Path, dialect: Dialect) -> Iterator[Piece]:
    row = 1
    line = 1
    with path.open(encoding="utf-8-sig", newline="") as file:
        while lines := file.readlines(MOST_CHARACTERS):
            if columns := plain_columns(lines, dialect):
                offsets = np.arange(len(lines))
                yield Piece(columns, row + offsets, line + offsets)
                row += len(lines)
                line += len(lines)
                continue
            rows = parsed(lines, file, dialect, path.name, line)
            if dialect.separator == SPACE:
                check_spacing(rows, dialect.width, path.name, line)
            numbers = row + np.arange(len(rows.widths))
            yield from from_cells(rows.cells, rows.widths, numbers, line + rows.starts)
            row += len(numbers)
            line += rows.height


def plain_columns(lines: list[str], dialect: Dialect) -> list[pa.Array] | None:
    """What `parsed` would give, several times faster, if each line is a row of usual width."""
    text = "".join(lines)
    if dialect.separator == SPACE or ('"' in text and has_delicate_quotes(text, dialect)):
        return None
    names = list(map(str, range(dialect.width)))
    data = text.encode()
    try:
        next(csv.reader(lines[-1:], delimiter=dialect.separator, strict=True))  # it doesn't go on
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, block_size=len(data), use_threads=False),
            arrow_csv.ParseOptions(delimiter=dialect.separator, newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
    except (csv.Error, pa.ArrowInvalid):
        return None
    if len(table) != len(lines):
        return None
    columns = [column.combine_chunks() for column in table.columns]
    if dialect.skips_spaces and dialect.strict:
        return [pc.ascii_ltrim(column, SPACE) for column in columns]
    return columns


def has_delicate_quotes(text: str, dialect: Dialect) -> bool:
    """Arrow neither refuses text after a closing quote, nor skips spaces before an opening one."""
    if dialect.strict:
        return True
    return ' "' in text and bool(re.search(f'(^|[{dialect.separator}]) +"', text, re.MULTILINE))


def parsed(lines: list[str], rest: Iterator[str], dialect: Dialect, name: str, line: int) -> Rows:
    """The rows that start in `lines`. The last may go on in the `rest` of the file."""
    if dialect.separator == SPACE:
        lines = list(map(single_spaced, lines))
    reader = csv.reader(
        chain(lines, rest),
        delimiter=dialect.separator,
        skipinitialspace=dialect.skips_spaces,
        strict=True,
    )
    cells: list[str] = []
    widths = []
    starts = []
    while (start := reader.line_num) < len(lines):
        try:
            row = next(reader)
        except csv.Error as error:
            is_one_line = reader.line_num == start + 1 and lines[start].count('"') % 2 == 0
            if dialect.strict or not is_one_line:
                raise InputError(
                    f"{name} has a stray quotation mark in the row that starts on line "
                    f'{line + start}. Put the whole cell in quotes, and write each " inside it '
                    'as "".'
                ) from error
            row = next(csv.reader([lines[start]], reader.dialect, strict=False))
        cells += row
        widths.append(len(row))
        starts.append(start)
    return Rows(text_array(cells), np.array(widths), np.array(starts), reader.line_num)


def check_spacing(rows: Rows, width: int, name: str, line: int) -> None:
    """Spaces can't show which cell is empty, or which has two words. Titles may come first."""
    is_usual = rows.widths == width
    is_in_table = np.logical_or.accumulate(is_usual) | (line > 1)
    for position in np.flatnonzero(is_in_table & ~is_usual & (rows.widths > 0)):
        first_cell = rows.cells[rows.widths[:position].sum()].as_py()
        if not first_cell.startswith(("#", "---")):
            raise InputError(
                f"{name} is separated by spaces, and line {line + rows.starts[position]} has "
                f"{rows.widths[position]} cells where others have {width}. Separate the cells "
                "with commas or tabs."
            )
