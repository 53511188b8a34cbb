"""Reads one sheet of an Excel workbook."""

import datetime
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum

from explainers.common.errors import InputError, listing
from explainers.common.sheets.limits import MOST_BYTES
from explainers.common.sheets.pieces import Piece, from_rows


def excel_pieces(path: Path, sheet: str | None) -> Iterator[Piece]:
    check_archive(path)
    with CalamineWorkbook.from_path(path) as workbook:
        rows = chosen_sheet(workbook, sheet, path.name).iter_rows(preserve_errors=True)
        yield from from_rows(enumerate((list(map(cell_text, row)) for row in rows), 1))


def check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise InputError(f"{path.name} unpacks to more than the limit of 2 GiB.")
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{path.name} is not an Excel workbook.")


def chosen_sheet(workbook: CalamineWorkbook, name: str | None, file_name: str) -> CalamineSheet:
    names = [each.name for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if name is not None and name in names:
        return load(name)
    tables = []
    for sheet in map(load, names):
        if min(sheet.height, sheet.width) > 1:
            tables.append(sheet.name)
            last = sheet
    if not tables:
        raise InputError(f"No sheet of {file_name} has a table of two or more rows and columns.")
    if name is None and len(tables) == 1:
        return last
    cause = "has several tables" if name is None else f"has no sheet {name!r}"
    raise InputError(
        f"{file_name} {cause}. Tables are on: {listing(tables)}. Choose a sheet.", option="sheet"
    )


def cell_text(cell: object) -> str:
    """Dates are written as in ISO 8601, and errors as Excel shows them."""
    match cell:
        case str():
            return cell
        case float() if cell.is_integer():
            return str(int(cell))
        case datetime.datetime():
            return str(cell).removesuffix(" 00:00:00")
        case CellError():
            return cell.value
    return str(cell)
