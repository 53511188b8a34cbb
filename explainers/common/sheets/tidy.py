"""Reads training tables and answers: every cell is stripped text, and decoration is dropped."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from explainers.common.errors import InputError
from explainers.common.sheets.columns import Columns
from explainers.common.sheets.formats import streamed
from explainers.common.sheets.gathering import gathered
from explainers.common.sheets.header import Header, is_decoration, with_header
from explainers.common.sheets.limits import check_size
from explainers.common.sheets.names import distinct_names
from explainers.common.sheets.pieces import Piece

TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


def read_sheet(path: Path, sheet: str | None = None) -> pd.DataFrame:
    """The index is the line (or row) number in the file, for messages."""
    return read_columns(path, sheet, packs=False).frame()


def read_columns(
    path: Path, sheet: str | None = None, *, packs: bool = True, allow_repeats: bool = False
) -> Columns:
    """`allow_repeats` lets columns share a name, as the questions of a form may."""
    with streamed(path, sheet) as stream:
        if stream.is_named:
            return gathered(map(Piece.stripped, stream.pieces), None, packs=packs)
        header, below = with_header(stream.pieces)
        data = without_total(tidied(piece.stripped(), header) for piece in below)
        return gathered(data, header, stream.separator, packs, allow_repeats)


def tidied(piece: Piece, header: Header) -> Piece:
    """Without comments, rules, empty rows and repeats of the header."""
    is_dropped = is_decoration(piece) | piece.equals(header.names)
    if header.descriptions:
        is_dropped |= piece.equals(header.descriptions)
    return piece.where(~is_dropped)


def without_total(pieces: Iterator[Piece]) -> Iterator[Piece]:
    last = None
    for piece in filter(len, pieces):
        if last:
            yield last
        last = piece
    if last:
        first_column = last.columns[last.filled.any(axis=1).argmax()]
        label = first_column[-1]
        is_a_level = label in first_column[:-1]
        has_total = bool(TOTAL.fullmatch(label.as_py())) and not is_a_level
        yield last.where(np.arange(len(last)) < len(last) - has_total)


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """A typed table in the form that `read_sheet` returns."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Pass a DataFrame, not a {type(frame).__name__}. Read any file first.")
    check_size(*frame.shape)
    if frame.attrs.get("text") and all(frame.dtypes == "str"):  # from `read_sheet`: keep its lines
        return frame.fillna("")
    names = distinct_names([str(name) for name in frame.columns])
    columns = [column.astype("str").fillna("").str.strip().array for _, column in frame.items()]
    text = pd.DataFrame(dict(zip(names, columns, strict=True)), pd.RangeIndex(1, len(frame) + 1))
    text.attrs["text"] = True
    return text
