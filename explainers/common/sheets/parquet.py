"""Reads Parquet, piece by piece."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from explainers.common.sheets.limits import check_size
from explainers.common.sheets.pieces import MOST_CELLS, TEXT, CellText, Piece, text_array
from explainers.common.sheets.records import plain_text

ITEM_BATCH = 2000  # rows that are held as Python objects at once
IMAGE_BATCH = 64  # the same, where a cell may hold an image


def parquet_pieces(path: Path, cell_text: CellText | None) -> Iterator[Piece]:
    with pq.ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
        schema = file.schema_arrow
        check_size(file.metadata.num_rows, len(schema))
        left_out = {name for name in schema.names if name.startswith("__index_level_")}
        if cell_text is None:  # as `as_text` leaves out a DataFrame's index
            left_out |= set(map(str, (schema.pandas_metadata or {}).get("index_columns", [])))
        names = [name for name in schema.names if name not in left_out]
        height = batch_height(schema, cell_text)
        row = 1
        for batch in file.iter_batches(height, columns=names, use_threads=False):
            columns = [by_cell(each, cell_text) if cell_text else at_once(each) for each in batch]
            rows = row + np.arange(len(batch))
            yield Piece(columns, rows, rows, names)
            row += len(batch)


def batch_height(schema: pa.Schema, cell_text: CellText | None) -> int:
    if any(pa.types.is_nested(kind) or "binary" in str(kind) for kind in schema.types):
        return ITEM_BATCH if cell_text is None else IMAGE_BATCH
    return MOST_CELLS // max(len(schema), 1) if cell_text is None else ITEM_BATCH


def by_cell(column: pa.Array, cell_text: CellText) -> pa.Array:
    if pa.types.is_floating(column.type):  # NumPy knows their precision
        return text_array(list(map(cell_text, column.to_numpy(zero_copy_only=False))))
    return text_array(list(map(cell_text, column.to_pylist())))


def at_once(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind = column.type
    if pa.types.is_floating(kind):
        column = pc.if_else(pc.is_nan(column), None, column)
    elif pa.types.is_boolean(kind):
        column = pc.if_else(column, "True", "False")
    elif pa.types.is_timestamp(kind):
        return by_cell(column, lambda moment: plain_text(moment).removesuffix(" 00:00:00"))
    elif not (pa.types.is_integer(kind) or kind in (pa.string(), TEXT)):
        return by_cell(column, plain_text)
    return column.cast(TEXT).fill_null("")
