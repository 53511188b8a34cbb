"""Reads a table of items into text, with every character of every cell kept.

`read_sheet` tidies cells and drops rows that look like comments. Here that would move highlights,
and lose an item that starts with a Markdown heading.
"""

import csv
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl.utils.escape import unescape

from explainers.common import sheets
from explainers.common.errors import InputError

MOST_ROWS = 200_000
BATCH = 2000  # rows that are held as Python objects at once
IMAGE_BATCH = 64  # the same, where a cell may hold an image
AsText = Callable[[Any], str]


@dataclass(frozen=True)
class Sheet:
    cells: pd.DataFrame  # by row, as a spreadsheet numbers them
    lines: pd.Series | None = None  # where each row starts, if cells may span lines


def read_verbatim(path: Path, sheet: str | None, as_text: AsText) -> Sheet:
    with sheets.reading_errors(path):
        match sheets.format_of(path):
            case "parquet":
                return from_parquet(path, as_text)
            case "excel":
                cells = sheets.excel_cells(path, sheet, "when you upload it, or keep only one")
                texts = cells.map(lambda cell: unescape(as_text(cell))).astype("str")
                return Sheet(below_header(texts.set_axis(texts.index + 1)))
            case "json lines":
                return from_json_lines(path, as_text)
            case "csv":
                return from_csv(path)


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > sheets.MOST_COLUMNS:
        raise InputError(
            f"A table of items may have up to {MOST_ROWS:,} rows and "
            f"{sheets.MOST_COLUMNS:,} columns."
        )


def framed(rows: Iterable[tuple[int, Any]]) -> pd.DataFrame:
    """From numbered rows, each a list or a mapping of texts."""
    rows = iter(rows)
    frames = []
    count = 0
    while batch := dict(islice(rows, BATCH)):
        try:
            frames.append(pd.DataFrame(list(batch.values()), list(batch), dtype="str"))
        except UnicodeEncodeError as error:
            half = error.object[max(0, error.start - 30) : error.end]
            raise InputError(f"A cell has half of a character, at the end of {half!r}.") from error
        count += len(batch)
        check_size(count - sheets.HEAD, len({name for frame in frames for name in frame}))
    if not frames:
        raise InputError("The table has no rows.")
    return pd.concat(frames).astype("str").fillna("")


def from_csv(path: Path) -> Sheet:
    separator = sheets.separator_of(path)
    lines: list[int] = []

    def rows() -> Iterator[tuple[int, list[str]]]:
        with path.open(encoding="utf-8-sig", newline="") as file:
            padded = is_padded(sheets.first_rows(path, separator))
            reader = csv.reader(file, delimiter=separator, skipinitialspace=padded, strict=True)
            line = 1
            try:
                for row in reader:
                    check_size(0, len(row))
                    lines.append(line)
                    line = reader.line_num + 1
                    yield len(lines), row
            except csv.Error as error:
                raise InputError(
                    f"{path.name} has a stray quotation mark in the row that starts on line "
                    f'{line}. Put the whole cell in quotes, and write each " inside it as "".'
                ) from error

    cells = framed(rows())
    table = below_header(cells)
    table.attrs["separator"] = separator
    return Sheet(table, pd.Series(lines, cells.index)[table.index])


def is_padded(rows: list[list[str]]) -> bool:
    """Whether the header has a space after each separator, which is then no part of any cell."""
    header = next((row for row in rows if len(row) > 1 and all(row[1:])), [])
    return bool(header) and all(name.startswith(" ") for name in header[1:])


def below_header(cells: pd.DataFrame) -> pd.DataFrame:
    """Titles and comments may stand above the header. Below it, all but empty rows are items."""
    head = sheets.stripped(cells.head(sheets.HEAD))
    row = sheets.header_line(sheets.without_decoration(head))
    header = cells.loc[row].str.strip()
    body = cells.loc[row + 1 :]
    is_blank = body.apply(lambda column: column.str.fullmatch(r"\s*"))
    repeats_header = body.eq(cells.loc[row]).all(axis=1)
    is_used = (header != "") | ~is_blank.all()
    body = body.loc[~(is_blank.all(axis=1) | repeats_header), is_used]
    return sheets.under(header[is_used], body)


def from_json_lines(path: Path, as_text: AsText) -> Sheet:
    cells = framed(
        (line, {name: as_text(value) for name, value in record.items()})
        for line, record in sheets.json_lines(path)
    )
    return Sheet(sheets.named(cells, [name.strip() for name in cells.columns]))


def from_parquet(path: Path, as_text: AsText) -> Sheet:
    with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
        schema = file.schema_arrow
        check_size(file.metadata.num_rows, len(schema))
        names = [name for name in schema.names if not name.startswith("__index_level_")]
        is_heavy = any(pa.types.is_nested(kind) or "binary" in str(kind) for kind in schema.types)
        batches = file.iter_batches(IMAGE_BATCH if is_heavy else BATCH, columns=names)
        rows = (row for batch in batches for row in zip(*map(values_of, batch), strict=True))
        return numbered(rows, names, as_text)


def values_of(column: pa.Array) -> Iterable[Any]:
    if pa.types.is_floating(column.type):  # NumPy knows their precision
        return column.to_numpy(zero_copy_only=False)
    return column.to_pylist()


def from_frame(frame: pd.DataFrame, as_text: AsText) -> Sheet:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    check_size(*frame.shape)
    columns = [column.array for _, column in frame.items()]
    return numbered(zip(*columns, strict=True), list(frame.columns), as_text)


def numbered(rows: Iterable[Iterable[Any]], names: list[Any], as_text: AsText) -> Sheet:
    """With no header among them, rows count from 1."""
    cells = framed(enumerate((list(map(as_text, row)) for row in rows), 1))
    return Sheet(sheets.named(cells, [str(name).strip() for name in names]))
