"""Gathers pieces into named columns."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from explainers.common.errors import InputError
from explainers.common.sheets.columns import Chunk, Columns, Packed
from explainers.common.sheets.header import Header
from explainers.common.sheets.limits import check_size
from explainers.common.sheets.names import clean_name, distinct_names, numbered_names
from explainers.common.sheets.pieces import Piece, empty


@dataclass
class Body:
    """The rows so far, by the position of each column."""

    header: Header | None  # None where the pieces name their columns
    packs: bool
    names: list[str]
    chunks: list[list[Chunk]] = field(default_factory=list)
    lines: list[np.ndarray] = field(default_factory=list)
    unnamed: dict[int, int] = field(default_factory=dict)  # the first line with a value in each

    def add(self, piece: Piece) -> None:
        self.names = list(self.header.names if self.header else piece.names)
        if not len(piece):
            return
        piece = piece.widened(len(self.chunks))
        height = sum(map(len, self.lines))
        check_size(height + len(piece), 0)
        while len(self.chunks) < len(piece.columns):
            self.chunks.append([self.stored(empty(height))] if height else [])
        for chunks, cells in zip(self.chunks, piece.columns, strict=True):
            chunks.append(self.stored(cells))
        self.lines.append(piece.lines)
        if self.header:
            self.note_unnamed(piece, self.header)

    def stored(self, cells: Chunk) -> Chunk:
        return Packed.of(cells) if self.packs else cells

    def note_unnamed(self, piece: Piece, header: Header) -> None:
        """Only the first column may lack a name: that is how row numbers are saved."""
        named = {position for position, name in enumerate(header.names) if name}
        for position, cells in enumerate(piece.columns):
            if position not in named and position not in self.unnamed:
                filled = Piece([cells], piece.rows, piece.lines).stripped().filled[0]
                if filled.any():
                    self.unnamed[position] = piece.lines[filled.argmax()]
        if header.is_missing:
            beyond = [line for place, line in self.unnamed.items() if place >= len(header.names)]
            if beyond:
                raise InputError(f"Line {min(beyond)} has more cells than the lines above it.")
            return
        first = min(named | self.unnamed.keys())
        beyond = [line for position, line in self.unnamed.items() if position != first]
        if beyond:
            raise InputError(
                f"Line {min(beyond)} has a value beyond the header on line {header.line}. Name "
                "every column, and put quotes around a cell that holds the separator."
            )


def gathered(
    pieces: Iterable[Piece],
    header: Header | None,
    separator: str | None = None,
    packs: bool = False,
    allow_repeats: bool = False,
) -> Columns:
    body = Body(header, packs, names=list(header.names) if header else [])
    distinct_names(list(filter(None, body.names)), allow_repeats)  # before a long read
    for piece in pieces:
        body.add(piece)
    cells = {
        position: name
        for position, name in enumerate(body.names)
        if name or position in body.unnamed or not header
    }
    if header and header.is_missing:
        used = range(min(cells, default=0), max(cells, default=-1) + 1)
        cells = dict(zip(used, numbered_names(len(used)), strict=True))
    names = dict(zip(cells, distinct_names(list(cells.values()), allow_repeats), strict=True))
    chunks = {name: body.chunks[place] if body.chunks else [] for place, name in names.items()}
    descriptions = {}
    for position, name in names.items():
        below = header.descriptions[position] if header and header.descriptions else ""
        descriptions[name] = clean_name(below or cells[position])
    index = pd.Index(np.concatenate(body.lines) if body.lines else [], dtype="int64")
    return Columns(chunks, index, separator, header.notes if header else [], descriptions)
