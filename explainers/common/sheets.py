"""Reads CSV, Excel, Parquet and JSON Lines files, as people save them, into a table of text.

Every cell is stripped text, empty where the file has nothing. The index is the line (or row)
number in the file, for messages. Training tables and tables of answers are both read here.
"""

import csv
import itertools
import json
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import simplified

MOST_BYTES = 2 * 2**30
MOST_ROWS = 5_000_000
MOST_COLUMNS = 2_000
HEAD = 200  # rows in which the separator and the header are looked for
UNNAMED = "unnamed column"
TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
Format = Literal["csv", "excel", "parquet", "json lines"]
FORMATS: dict[str, Format] = {
    **dict.fromkeys([".csv", ".tsv", ".txt"], "csv"),
    **dict.fromkeys([".xlsx", ".xlsm"], "excel"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".jsonl", ".ndjson"], "json lines"),
}

csv.field_size_limit(MOST_BYTES - 1)


def read_sheet(path: Path, sheet: str | None = None) -> pd.DataFrame:
    with reading_errors(path):
        match format_of(path):
            case "parquet":
                stored = pq.read_metadata(path)
                check_size(stored.num_rows, stored.num_columns)
                return as_text(pd.read_parquet(path, dtype_backend="numpy_nullable"))
            case "excel":
                return below_header(stripped(excel_cells(path, sheet)))
            case "json lines":
                records = dict(itertools.islice(json_lines(path), MOST_ROWS + 1))
                table = as_text(pd.DataFrame(list(records.values()), dtype=object))
                return table.set_axis(list(records))
            case "csv":
                return read_csv(path)


def format_of(path: Path) -> Format:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path.name} is larger than the limit of 2 GiB.")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"Save {path.name} as .xlsx or .csv; that format isn't read.")
    return FORMATS.get(path.suffix.lower(), "csv")


@contextmanager
def reading_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        kind = '"CSV UTF-8"' if format_of(path) == "csv" else "UTF-8"
        raise InputError(f"{path.name} is not UTF-8 text. Save it as {kind}.") from error
    except RecursionError as error:
        raise InputError(f"{path.name} has a cell whose lists are nested too deeply.") from error
    except (pd.errors.ParserError, csv.Error, zipfile.BadZipFile, pa.ArrowException) as error:
        raise InputError(f"{path.name} can't be read: {str(error).strip()}") from error


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with the number of its line."""
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise InputError(f"Line {number} of {path.name} is not one whole JSON object.")
            yield number, record


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise InputError(
            f"The table is past the limit of {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns."
        )


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """A typed table in the form that `read_sheet` returns."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Pass a DataFrame, not a {type(frame).__name__}. Read any file first.")
    check_size(*frame.shape)
    if frame.attrs.get("text") and all(frame.dtypes == "str"):  # from `read_sheet`: keep its lines
        return frame.fillna("")
    text = stripped(frame).set_axis(pd.RangeIndex(1, len(frame) + 1))
    return named(text, [str(name).strip() for name in frame.columns])


def stripped(frame: pd.DataFrame) -> pd.DataFrame:
    """Every cell as stripped text, under its column's position."""
    columns = [column.astype("str").fillna("").str.strip() for _, column in frame.items()]
    return pd.DataFrame(dict(enumerate(columns)))


def read_csv(path: Path) -> pd.DataFrame:
    separator = separator_of(path)
    width = max(map(len, first_rows(path, separator)))
    check_size(0, width)
    cells = pd.read_csv(
        path,
        sep=separator,
        names=range(width),
        dtype="str",
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        encoding="utf-8-sig",
        nrows=MOST_ROWS + HEAD,
    )
    table = below_header(stripped(cells))
    table.attrs["separator"] = separator
    return table


def separator_of(path: Path) -> str:
    with path.open(encoding="utf-8-sig", newline="") as file:
        head = list(itertools.islice(file, HEAD))
    if not any(line.strip() for line in head):
        raise InputError(f"{path.name} is empty.")
    if any("\0" in line for line in head):
        raise InputError(f'{path.name} holds NUL characters. Save it as "CSV UTF-8".')
    return max(";\t|,", key=lambda mark: regularity(first_rows(path, mark, padded=True)))


def first_rows(path: Path, separator: str, padded: bool = False) -> list[list[str]]:
    """Those that aren't empty. A row may span many lines. `padded` skips spaces before a cell."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file, delimiter=separator, skipinitialspace=padded)
        return list(itertools.islice(filter(None, rows), HEAD))


def regularity(rows: list[list[str]]) -> float:
    """The largest share of the rows that are split into the same number of cells."""
    widths = Counter(map(len, rows))
    return max((count for width, count in widths.items() if width > 1), default=0) / len(rows)


def excel_cells(path: Path, sheet: str | None, how: str = "with --sheet") -> pd.DataFrame:
    """`how` says how a sheet is chosen."""
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise InputError(f"{path.name} unpacks to more than the limit of 2 GiB.")
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{path.name} is not an Excel workbook.")
    sheets = pd.read_excel(
        path, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
    )
    tables = [name for name, cells in sheets.items() if min(cells.shape) > 1]
    if sheet is None and len(tables) == 1:
        sheet = tables[0]
    if sheet not in tables:
        raise InputError(
            f"Choose a sheet of {path.name} {how}. Tables are on: {listing(tables) or 'none'}."
        )
    return sheets[sheet]


def below_header(cells: pd.DataFrame) -> pd.DataFrame:
    """Finds the header under any titles, and drops empty rows, comments, rules and a total."""
    cells = without_decoration(cells.set_axis(cells.index + 1))
    line = header_line(cells)
    header = cells.loc[line]
    body = cells.loc[line + 1 :]
    repeats_header = body.eq(header).all(axis=1)
    body = body[~repeats_header]
    if len(body) and TOTAL.fullmatch(body.iloc[-1, 0]):
        body = body.iloc[:-1]
    check_size(*body.shape)
    return under(header, body)


def under(header: pd.Series, body: pd.DataFrame) -> pd.DataFrame:
    """The body with the names in the header, whose own name is its line."""
    for column in header.index[1:][header.iloc[1:] == ""]:
        filled_lines = body.index[body[column] != ""]
        if len(filled_lines):
            raise InputError(
                f"Line {filled_lines[0]} has a value beyond the header on line {header.name}."
            )
    keep = (header != "") | (body != "").any()
    return named(body.loc[:, keep], header[keep].tolist())


def without_decoration(cells: pd.DataFrame) -> pd.DataFrame:
    """Drops comments, ruled lines, and empty rows and columns."""
    filled = cells != ""
    is_comment = cells[0].str.startswith("#") & (filled.sum(axis=1) == 1)
    is_rule = cells.apply(lambda column: column.str.fullmatch(r"([-=_*]{3,})?")).all(axis=1)
    return cells.loc[~(is_comment | is_rule), filled.any()]


def header_line(cells: pd.DataFrame) -> int:
    """The first line that is as wide as the usual one."""
    counts = (cells.head(HEAD) != "").sum(axis=1)
    if len(cells) < 2 or counts.max() < 2:
        raise InputError("The file needs a header row with two or more columns, and rows below it.")
    usual = counts.quantile(0.75, interpolation="higher")
    # A header may leave one cell empty, but only the first: that is how row numbers are saved.
    widths = counts.mask(cells.iloc[:HEAD, 0] == "", counts + 1)
    return counts.index[(widths >= usual) & (counts > 1)][0]


def named(body: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    names = [unicodedata.normalize("NFC", name) or UNNAMED for name in header]
    twice = [name for name, count in Counter(names).items() if count > 1]
    if twice:
        raise InputError(f"More than one column is called {listing(twice)}.")
    table = body.set_axis(names, axis=1)
    table.attrs["text"] = True
    return table


def matching_columns(table: pd.DataFrame, name: str) -> list[str]:
    """The column with this very name, or else those that differ only in case and spacing."""
    if name in table:
        return [name]
    return [column for column in table.columns if simplified(column) == simplified(name)]


def find_column(table: pd.DataFrame, name: str) -> str:
    matches = matching_columns(table, name)
    if len(matches) != 1:
        raise InputError(f"There is no column {name!r}. The columns are {listing(table.columns)}.")
    return matches[0]
