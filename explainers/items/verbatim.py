"""Reads a table of items into text, with every character of every cell kept.

`read_sheet` tidies cells and drops rows that look like comments. Here that would move highlights,
and lose an item that starts with a Markdown heading.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explainers.common.errors import InputError
from explainers.common.sheets import MOST_COLUMNS
from explainers.common.sheets.formats import streamed
from explainers.common.sheets.gathering import gathered
from explainers.common.sheets.header import Header, with_header
from explainers.common.sheets.names import NO_HEADER
from explainers.common.sheets.pieces import CellText, Piece, from_rows
from explainers.common.sheets.tidy import TOTAL

MOST_ROWS = 200_000
NOTHING = pa.array(["", "-", "```"])


@dataclass(frozen=True)
class Sheet:
    cells: pd.DataFrame  # by row, as a spreadsheet numbers them
    lines: pd.Series  # where each row starts, since cells may span lines


def read_verbatim(path: Path, sheet: str | None, as_text: CellText) -> Sheet:
    with streamed(path, sheet, verbatim=as_text) as stream:
        if stream.is_named:
            return sheet_of(stream.pieces)
        header, below = with_header(stream.pieces)
        check_header(header, path.name)
        items = sheet_of((items_in(piece, header) for piece in below), header, stream.separator)
    check_no_total(items, path.name)
    return items


def from_frame(frame: pd.DataFrame, as_text: CellText) -> Sheet:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    check_size(*frame.shape)
    names = [str(name) for name in frame.columns]
    rows = zip(*(column.array for _, column in frame.items()), strict=True)
    pieces = from_rows(enumerate((list(map(as_text, row)) for row in rows), 1))
    return sheet_of(replace(piece, names=names) for piece in pieces)


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise InputError(
            f"A table of items may have up to {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns."
        )


def check_header(header: Header, name: str) -> None:
    """A table of items has no place for a note, so nothing is left out on a guess."""
    if header.is_missing:
        raise InputError(
            f"{NO_HEADER} from {name}: line {header.line} looks like an item. Add a row above it "
            "that names the columns."
        )
    if header.descriptions:
        raise InputError(
            f"Line {header.description_line} of {name} seems to hold units or descriptions. "
            "Delete it, or move it further down if it is an item."
        )


def items_in(piece: Piece, header: Header) -> Piece:
    """All but repeats of the header, and rows that have at most dashes or a Markdown fence."""
    stripped = piece.stripped()
    is_empty = stripped.rows_where(lambda _, cells: pc.is_in(cells, NOTHING))
    return piece.where(~is_empty & ~stripped.equals(header.names))


def check_no_total(sheet: Sheet, name: str) -> None:
    """An item may be called Total, but it has what every other item has."""
    cells = sheet.cells
    if len(cells) < 2 or not TOTAL.fullmatch(cells.iloc[-1, 0].strip()):
        return
    if ((cells.iloc[-1] == "") & (cells.iloc[:-1] != "").all()).any():
        raise InputError(
            f"Line {sheet.lines.iloc[-1]} of {name} seems to be a total. Delete it, or move it "
            "further up if it is an item."
        )


def sheet_of(
    pieces: Iterable[Piece], header: Header | None = None, separator: str | None = None
) -> Sheet:
    rows: list[int] = []

    def counted() -> Iterator[Piece]:
        for piece in pieces:
            rows.extend(piece.rows.tolist())
            check_size(len(rows), 0)
            yield piece

    table = gathered(counted(), header, separator)
    if not table.columns:
        raise InputError("The table has no rows.")
    return Sheet(table.frame().set_axis(rows), pd.Series(table.index, rows))
