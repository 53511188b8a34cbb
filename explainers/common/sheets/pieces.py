"""Some rows of a file as text: what every format is read into."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explainers.common.errors import InputError
from explainers.common.sheets.limits import check_size

TEXT = pa.large_string()  # as pandas keeps it
MOST_CELLS = 2**20  # in a piece
MOST_CHARACTERS = 2**23  # likewise, give or take a row
CellText = Callable[[Any], str]


@dataclass(frozen=True)
class Piece:
    columns: list[pa.Array]  # "" where a row has no such cell
    rows: np.ndarray  # as a spreadsheet numbers them
    lines: np.ndarray  # where each row starts in the file
    names: Sequence[str] = ()  # in formats that name their columns

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, keep: np.ndarray) -> "Piece":
        if keep.all():
            return self
        mask = pa.array(keep)
        columns = [column.filter(mask) for column in self.columns]
        return Piece(columns, self.rows[keep], self.lines[keep], self.names)

    def stripped(self) -> "Piece":
        return replace(self, columns=[pc.utf8_trim_whitespace(each) for each in self.columns])

    def widened(self, width: int) -> "Piece":
        if width <= len(self.columns):
            return self
        return replace(
            self, columns=self.columns + [empty(len(self))] * (width - len(self.columns))
        )

    @cached_property
    def filled(self) -> np.ndarray:
        """Whether each cell has any text: (columns, rows)."""
        return np.array([pc.binary_length(each).to_numpy() > 0 for each in self.columns])

    def rows_where(self, test: Callable[[int, pa.Array], pa.Array]) -> np.ndarray:
        """Marks rows whose every cell passes, testing no more cells than it takes to tell."""
        passing = np.arange(len(self))
        for position, column in enumerate(self.columns):
            if not len(passing):
                break
            passing = passing[np.asarray(test(position, column.take(passing)))]
        marks = np.zeros(len(self), dtype=bool)
        marks[passing] = True
        return marks

    def equals(self, row: Sequence[str]) -> np.ndarray:
        cells = dict(enumerate(row))
        return self.rows_where(lambda position, column: pc.equal(column, cells.get(position, "")))


def empty(length: int) -> pa.Array:
    return pa.repeat(pa.scalar("", TEXT), length)


def text_array(cells: list[str]) -> pa.Array:
    try:
        return pa.array(cells, TEXT)
    except UnicodeEncodeError as error:
        half = error.object[max(0, error.start - 30) : error.end]
        raise InputError(f"A cell has half of a character, at the end of {half!r}.") from error


def from_cells(
    cells: pa.Array, widths: np.ndarray, rows: np.ndarray, lines: np.ndarray
) -> Iterator[Piece]:
    """From cells that stand row after row, with `widths` of them in each."""
    width = max(int(widths.max()), 1)
    check_size(0, width)
    starts = np.cumsum(widths) - widths
    padded = pa.concat_arrays([cells, empty(1)])
    height = MOST_CELLS // width
    for top in range(0, len(rows), height):
        part = slice(top, top + height)
        columns = [
            padded.take(np.where(position < widths[part], starts[part] + position, len(cells)))
            for position in range(width)
        ]
        yield Piece(columns, rows[part], lines[part])


def from_rows(rows: Iterable[tuple[int, list[str]]]) -> Iterator[Piece]:
    """From numbered rows of any width."""
    rows = iter(rows)
    while True:
        cells: list[str] = []
        widths = {}
        characters = 0
        for number, row in rows:
            cells += row
            widths[number] = len(row)
            characters += sum(map(len, row))
            if len(cells) >= MOST_CELLS or characters >= MOST_CHARACTERS:
                break
        if not widths:
            return
        numbers = np.array(list(widths))
        yield from from_cells(text_array(cells), np.array(list(widths.values())), numbers, numbers)
