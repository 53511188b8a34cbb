"""Opens a file of any format as a stream of pieces."""

import csv
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pyarrow as pa
from python_calamine import CalamineError

from explainers.common.errors import InputError
from explainers.common.sheets.delimited import csv_pieces, dialect_of
from explainers.common.sheets.excel import excel_pieces
from explainers.common.sheets.limits import MOST_BYTES
from explainers.common.sheets.parquet import parquet_pieces
from explainers.common.sheets.pieces import CellText, Piece
from explainers.common.sheets.records import json_pieces, plain_text

Format = Literal["csv", "excel", "parquet", "json lines"]
FORMATS: dict[str, Format] = {
    **dict.fromkeys([".csv", ".tsv", ".txt"], "csv"),
    **dict.fromkeys([".xlsx", ".xlsm"], "excel"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".jsonl", ".ndjson"], "json lines"),
}


@dataclass(frozen=True)
class Stream:
    pieces: Iterator[Piece]
    is_named: bool  # whether the pieces name their columns, so that no row is a header
    separator: str | None = None


@contextmanager
def streamed(path: Path, sheet: str | None, verbatim: CellText | None = None) -> Iterator[Stream]:
    """With `verbatim`, which writes a typed value as text, no character may be lost."""
    kind = format_of(path)
    try:
        match kind:
            case "parquet":
                yield Stream(parquet_pieces(path, verbatim), is_named=True)
            case "json lines":
                yield Stream(json_pieces(path, verbatim or plain_text), is_named=True)
            case "excel":
                yield Stream(excel_pieces(path, sheet), is_named=False)
            case "csv":
                dialect = dialect_of(path, verbatim is not None)
                yield Stream(csv_pieces(path, dialect), is_named=False, separator=dialect.separator)
    except UnicodeDecodeError as error:
        encoding = '"CSV UTF-8"' if kind == "csv" else "UTF-8"
        raise InputError(f"{path.name} is not UTF-8 text. Save it as {encoding}.") from error
    except RecursionError as error:
        raise InputError(f"{path.name} has a cell whose lists are nested too deeply.") from error
    except (csv.Error, zipfile.BadZipFile, pa.ArrowException, CalamineError) as error:
        raise InputError(f"{path.name} can't be read: {str(error).strip()}") from error


def format_of(path: Path) -> Format:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path.name} is larger than the limit of 2 GiB.")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"Save {path.name} as .xlsx or .csv; that format isn't read.")
    return FORMATS.get(path.suffix.lower(), "csv")
