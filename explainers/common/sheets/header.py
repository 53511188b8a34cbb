"""Finds a table's header under any titles, and the line on which its data starts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from explainers.common.errors import InputError, listing
from explainers.common.sheets.likeness import Fit, Row, describes, fits, is_data, is_import_row
from explainers.common.sheets.limits import HEAD
from explainers.common.sheets.names import NO_HEADER
from explainers.common.sheets.pieces import Piece

NO_CONTENT = r"^(-*|[=_*-]{3,}|```\w*)$"  # nothing, a dash, a rule or a Markdown fence
NAME_OF_IDS = re.compile(r"(.*[\W_])?(id|name|participant|subject|item)", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    names: Row  # by position, and "" where there is none
    line: int
    data_line: int  # no row above it is data
    is_missing: bool = False
    descriptions: Row = ()  # the row under the names, if it is no data
    description_line: int = 0
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Head:
    """The first rows that aren't decoration: stripped, and equally long."""

    rows: list[Row]
    lines: list[int]


def with_header(pieces: Iterator[Piece]) -> tuple[Header, Iterator[Piece]]:
    """The header, and the pieces below it."""
    seen = []
    found: dict[int, Row] = {}
    for piece in pieces:
        seen.append(piece)
        found |= first_rows(piece.stripped(), HEAD - len(found))
        if len(found) == HEAD:
            break
    width = max(map(len, found.values()), default=0)
    rows: list[Row] = [[*row, *[""] * (width - len(row))] for row in found.values()]
    header = header_of(Head(rows, list(found)))
    below = (piece.where(piece.lines >= header.data_line) for piece in chain(seen, pieces))
    return header, (piece.widened(width) for piece in below)


def first_rows(piece: Piece, count: int) -> dict[int, Row]:
    positions = np.flatnonzero(~is_decoration(piece))[:count]
    columns = [column.take(positions).to_pylist() for column in piece.columns]
    return dict(zip(piece.lines[positions].tolist(), zip(*columns, strict=True), strict=True))


def is_decoration(piece: Piece) -> np.ndarray:
    """Marks the comments, ruled lines and empty rows of a stripped piece."""
    has_hash = np.asarray(pc.starts_with(piece.columns[0], "#"))
    is_comment = has_hash & (piece.filled.sum(axis=0) == 1)
    is_rule = piece.rows_where(lambda _, cells: pc.match_substring_regex(cells, NO_CONTENT))
    return is_comment | is_rule


def filled(row: Row) -> int:
    return sum(map(bool, row))


def header_of(head: Head) -> Header:
    rows = head.rows
    top = first_full_row(rows)
    if is_data(rows[top], rows[top + 1 :]):
        while top and is_data(rows[top - 1], rows[top:]):
            top -= 1
        if top and 2 * filled(rows[top - 1]) > filled(rows[top]):
            return short_header(head, top - 1)
        return missing_header(head, top)
    is_nearly_full = top and filled(rows[top - 1]) >= 0.75 * filled(rows[top])
    if is_nearly_full and is_unclear(rows[top], rows[top + 1 :]):
        return short_header(head, top - 1)
    return full_header(head, top)


def is_unclear(row: Row, below: list[Row]) -> bool:
    return not {Fit.WORD, Fit.STRANGER} & set(fits(row, below))


def first_full_row(rows: list[Row]) -> int:
    """The first that is as wide as the usual one."""
    counts = list(map(filled, rows))
    if len(rows) < 2 or max(counts) < 2:
        raise InputError(
            "The file needs a header row with two or more columns, and rows below it. Cells may "
            "be separated by commas, semicolons or tabs."
        )
    usual = np.quantile(counts, 0.75, method="higher")
    left = min(next(place for place, cell in enumerate(row) if cell) for row in rows)
    # A header may leave one cell empty, but only the first: that is how row numbers are saved.
    widths = [count + (not row[left]) for row, count in zip(rows, counts, strict=True)]
    return next(top for top, width in enumerate(widths) if width >= usual and counts[top] > 1)


def missing_header(head: Head, top: int) -> Header:
    line = head.lines[top]
    note = (
        f"{NO_HEADER}: line {line} looks like data, so it is kept, and the columns are called "
        "'column 1', 'column 2' and so on."
    )
    return Header([""] * len(head.rows[top]), line, line, is_missing=True, notes=[note])


def short_header(head: Head, top: int) -> Header:
    """R's write.table has no name for its first column. Any other gap is refused later."""
    names = head.rows[top]
    line = head.lines[top]
    body = head.rows[top + 1 :]
    lacks_last = filled(names) == len(names) - 1 and not names[-1]
    has_row_names = len({row[0] for row in body}) == len(body)
    is_last_used = 2 * filled([row[-1] for row in body]) > len(body)
    names_them = NAME_OF_IDS.fullmatch(names[0]) and len({row[1] for row in body}) < len(body)
    if lacks_last and has_row_names and is_last_used and not names_them:
        note = (
            f"The header on line {line} is one name short, as R writes it, so the first column is "
            "read as the rows' names."
        )
        return Header(["", *names[:-1]], line, line + 1, notes=[note])
    return Header(names, line, line + 1)


def full_header(head: Head, top: int) -> Header:
    names = head.rows[top]
    line = head.lines[top]
    below = head.rows[top + 1 :]
    imports = [depth for depth, row in enumerate(below[:2], 1) if is_import_row(row)]
    if imports:
        depth = imports[0]
    elif below and describes(below[0], names, below[1:]):
        depth = 1
    else:
        return Header(names, line, line + 1)
    second_line = head.lines[top + 1]
    examples = listing(filter(None, below[0]), most=3)
    note = f"Line {second_line} is not read as data: it holds units or descriptions ({examples})."
    return Header(
        names,
        line,
        data_line=head.lines[top + depth] + 1,
        descriptions=below[0],
        description_line=second_line,
        notes=[note],
    )
