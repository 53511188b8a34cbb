"""Writes tables piece by piece, so that memory doesn't grow with the number of answers."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from explainers.common.cells import PLAIN
from explainers.common.errors import InputError, listing
from explainers.common.files import scratch

EXCEL_ROWS = 1_048_575
EXCEL_CELL = 32_767  # characters; XlsxWriter would cut the rest off
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
FORMULA_START = r"^(?:\s*[=+\-@]|[\t\r])"

Pieces = Iterable[pd.DataFrame]  # at least one, all with the same columns and types
Writer = Callable[[Pieces, IO[bytes], pd.DataFrame], None]


def write_csv(pieces: Pieces, file: IO[bytes], codebook: pd.DataFrame) -> None:
    """A CSV file has no room for the codebook, which is a file of its own."""
    for number, piece in enumerate(pieces):
        text_columns = piece.select_dtypes("str").columns
        escaped = piece.assign(**{name: escape_formulas(piece[name]) for name in text_columns})
        names = escape_formulas(piece.columns.to_series().astype("str"))
        header = names.tolist() if number == 0 else False
        lines = escaped.to_csv(index=False, header=header, lineterminator="\r\n")
        file.write(lines.encode())


def escape_formulas(text: pd.Series) -> pd.Series:
    """An apostrophe in front keeps a spreadsheet from running text as a formula."""
    is_formula = text.str.contains(FORMULA_START) & ~text.str.fullmatch(PLAIN)
    if not is_formula.any():
        return text
    return text.mask(is_formula, "'" + text)


def write_parquet(pieces: Pieces, file: IO[bytes], codebook: pd.DataFrame) -> None:
    tables = (pa.Table.from_pandas(piece, preserve_index=False) for piece in pieces)
    first = next(tables)
    metadata = first.schema.metadata | {b"codebook": codebook.to_json(orient="records").encode()}
    with pq.ParquetWriter(file, first.schema.with_metadata(metadata)) as writer:
        for table in itertools.chain([first], tables):
            writer.write_table(table)


def write_excel(pieces: Pieces, file: IO[bytes], codebook: pd.DataFrame) -> None:
    with scratch() as folder:  # the rows wait there until the book is closed
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        fill_sheet(book.add_worksheet("answers"), pieces)
        fill_sheet(book.add_worksheet("codebook"), [codebook])
        book.close()


def fill_sheet(sheet: Worksheet, pieces: Pieces) -> None:
    for row, cells in enumerate(header_and_rows(pieces)):
        if row > EXCEL_ROWS:
            raise InputError(f"Excel holds only {EXCEL_ROWS:,} rows. Export as CSV or Parquet.")
        for column, value in enumerate(cells):
            if isinstance(value, str):
                write_text(sheet, row, column, value)
            elif value is not None:
                sheet.write_number(row, column, value)


def header_and_rows(pieces: Pieces) -> Iterator[list[object]]:
    """A missing value is None."""
    for number, piece in enumerate(pieces):
        if number == 0:
            yield list(piece.columns)
        yield from piece.astype(object).where(piece.notna(), None).to_numpy().tolist()


def write_text(sheet: Worksheet, row: int, column: int, text: str) -> None:
    """Always as text, never as a formula or a link."""
    if len(text) > EXCEL_CELL:
        raise InputError(f"Excel holds {EXCEL_CELL:,} characters a cell. Export as CSV or Parquet.")
    text = NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", text)
    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup, unless it is in parts
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)


WRITERS = {"csv": write_csv, "xlsx": write_excel, "parquet": write_parquet}


def writer_for(form: str) -> Writer:
    if form not in WRITERS:
        raise InputError(f"An export ends in one of {listing(WRITERS)}, not {form!r}.")
    return WRITERS[form]
