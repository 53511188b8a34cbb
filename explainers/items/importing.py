"""From a researcher's table to the bundle that stores it: all text, with its files attached."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from explainers.bundle.cell_checks import MOST_CHARACTERS
from explainers.bundle.columns import TextColumn
from explainers.bundle.layout import value_column
from explainers.bundle.manifest import Manifest, Plain
from explainers.bundle.reader import MOST_FILES, Bundle
from explainers.bundle.tables import NO_AIDS, Tables
from explainers.bundle.writer import assemble_tables, check_destination, save
from explainers.common.cells import decimal_mark
from explainers.common.errors import InputError
from explainers.common.files import scratch
from explainers.common.sheets import MOST_BYTES
from explainers.items import sources, verbatim
from explainers.items.attaching import Beside, Gatherer
from explainers.items.plain import LONGEST_NUMBER, fault_in
from explainers.items.verbatim import Sheet

LONGEST_NAME = 180  # leaves room for the id in name@id
LONGEST_COLUMN_NAME = 200


def write_table(
    out: str | Path,
    table: pd.DataFrame | str | Path,
    *,
    images: str | Path | None = None,
    sheet: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Writes a folder that a study file can name as its `items`.

    A frame's cells may hold lists, dicts, arrays and PIL images, or the names of files under the
    folder `images`. A path may be a table's, or that of a folder or zip with one and its images.
    """
    out = Path(out)
    check_destination(out, overwrite)
    source = table if isinstance(table, pd.DataFrame) else Path(table)
    folder = Path(images) if images else None
    with imported(source, out.resolve().name, sheet, folder) as bundle:
        save(bundle, out, overwrite)
    return out


@contextmanager
def imported(
    source: pd.DataFrame | Path, name: str, sheet: str | None = None, images: Path | None = None
) -> Iterator[Bundle]:
    """Its attached files are read from the source, so it must be stored within the block."""
    with ExitStack() as stack:
        folder = stack.enter_context(scratch())
        if isinstance(source, pd.DataFrame):
            gatherer = Gatherer(Beside(images), folder)
            read = verbatim.from_frame(source, gatherer.text)
        else:
            found = stack.enter_context(sources.opened(source, folder))
            gatherer = Gatherer(Beside(images) if images else found.beside, folder)
            read = verbatim.read_verbatim(found.table, sheet, gatherer.text)
        bundle = assembled(read, name[-LONGEST_NAME:], gatherer)
        del read
        yield bundle


def assembled(sheet: Sheet, name: str, gatherer: Gatherer) -> Bundle:
    cells = sheet.cells
    verbatim.check_size(*cells.shape)
    if cells.empty:
        raise InputError(f"{name} has no rows below its header.")
    rows = cells.index.to_series()
    lines = rows if sheet.lines is None else sheet.lines
    arrays = {"item": np.arange(len(cells)), "row": rows.to_numpy(), "line": lines.to_numpy()}
    for column in cells.columns:
        texts = storable(cells[column], name, lines, gatherer)
        gatherer.gather(texts)
        arrays[value_column(column)] = pa.array(texts).cast(pa.string())
    manifest = Manifest(
        name=name,
        about="",
        noun="Case",
        columns=[TextColumn(form="text", name=column, label=column) for column in cells.columns],
        table=Plain.model_validate({"decimal": decimal_of(cells)}),
    )
    tables = Tables(pa.table(arrays).combine_chunks(), NO_AIDS)
    bundle = assemble_tables(manifest, tables, attached=gatherer.attachments())
    if bundle.size > MOST_BYTES or len(bundle.files) + len(gatherer.places) > MOST_FILES:
        raise InputError(f"{name} is past the limit of {MOST_FILES:,} files and 2 GiB.")
    return bundle


def storable(cells: pd.Series, table: str, lines: pd.Series, gatherer: Gatherer) -> pd.Series:
    column = str(cells.name)
    if len(column) > LONGEST_COLUMN_NAME:
        raise InputError(
            f"{table} needs a header row. The name {column[:40]!r}… has over "
            f"{LONGEST_COLUMN_NAME} characters."
        )
    if cells.str.len().max() > MOST_CHARACTERS:
        cells = cells.map(gatherer.shortened)
    faults = {
        f"it has over {MOST_CHARACTERS:,} characters": cells.str.len() > MOST_CHARACTERS,
        "it holds a NUL character": cells.str.contains("\0", regex=False),
    }
    for fault, is_faulty in faults.items():
        if is_faulty.any():
            row = int(is_faulty.idxmax())
            raise fault_in(table, column, row, lines[row], fault)
    return cells


def decimal_of(cells: pd.DataFrame) -> str | None:
    head = cells.head(500)
    short = head.apply(lambda column: column.where(column.str.len() <= LONGEST_NUMBER, ""))
    short.attrs = cells.attrs
    return decimal_mark(short)
