"""A bundle's typed tables as frames in which each item has one `content`."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explainers.bundle.columns import AnyColumn, NumberColumn
from explainers.bundle.layout import text_column, value_column
from explainers.bundle.manifest import ITEM_FORMS, Manifest
from explainers.bundle.tables import (
    AID_TYPES,
    EXPLANATION_COLUMNS,
    FILLS,
    ITEM_TYPES,
    OUTPUTS,
    Tables,
    is_one_image,
)

DETAILS = ["prediction", "target", "confidence", "uncertainty", "distance", "gap"]  # for any aid


def items(manifest: Manifest, tables: Tables) -> pd.DataFrame:
    own_columns = [name for name in ITEM_TYPES if name in tables.items.column_names]
    frame = as_frame(tables.items.select(own_columns))
    frame["content"] = contents(tables.items, manifest.columns)
    frame = frame.set_index("item")
    for form in OUTPUTS:
        names = manifest.aids_in(form)
        if names:
            best = aid(manifest, tables.aids, names[0]).drop_duplicates("item")
            frame[form] = best.set_index("item")[form]
            if "confidence" in best:  # the top few bring their own, unless an aid replaces it
                frame["confidence"] = best.set_index("item")["confidence"]
    return frame


def explanations(manifest: Manifest, aids: pa.Table) -> pd.DataFrame:
    rows = rows_of(aids, list(manifest.methods))
    frame = aid_frame(rows, ["aid", "kind", "item", "rank", "scores", "uncertainty"])
    frame["content"] = contents(rows, manifest.columns, is_of(rows, manifest.changing_methods))
    frame = frame.rename(columns={"aid": "method"})
    return frame[[*EXPLANATION_COLUMNS, *frame.columns.difference(EXPLANATION_COLUMNS)]]


def aid(manifest: Manifest, aids: pa.Table, name: str) -> pd.DataFrame:
    form = manifest.aids[name].form
    rows = rows_of(aids, [name])
    if form in ITEM_FORMS:
        frame = aid_frame(rows, ["item", "rank", "kind"])
        frame["content"] = contents(rows, manifest.columns)
    else:
        frame = aid_frame(rows, ["item", "rank", "kind", FILLS[form]])
    if form == "heatmap" and "image" in rows.column_names:  # it refers to an attached file
        frame["heatmap"] = frame["heatmap"].where(
            rows["image"].is_null().to_numpy(), rows["image"].to_numpy()
        )
    return frame.sort_values("rank", kind="stable")


def is_of(aids: pa.Table, names: list[str]) -> np.ndarray:
    """Marks the rows of the aids with these names."""
    return pc.is_in(aids["aid"], pa.array(names, pa.string())).to_numpy()


def rows_of(aids: pa.Table, names: list[str]) -> pa.Table:
    return aids.filter(is_of(aids, names))


def column_or_nulls(table: pa.Table, name: str, arrow_type: pa.DataType) -> pa.ChunkedArray:
    """A table may leave out a column that none of its rows fills."""
    if name in table.column_names:
        return table[name]
    return pa.chunked_array([pa.nulls(len(table), arrow_type)])


def aid_frame(rows: pa.Table, names: list[str]) -> pd.DataFrame:
    """These columns, and any of the details that some row has."""
    arrays = {name: column_or_nulls(rows, name, AID_TYPES[name]) for name in names}
    for name in DETAILS:
        if name in rows.column_names and rows[name].null_count < len(rows):
            arrays[name] = rows[name]
    frame = as_frame(pa.table(arrays))
    frame["item"] = arrays["item"].to_pandas(types_mapper=lambda _: pd.Int64Dtype())
    return frame


def as_frame(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas(ignore_metadata=True)


def contents(
    table: pa.Table, columns: list[AnyColumn], present: np.ndarray | None = None
) -> np.ndarray:
    """Each row's content (n,), or None in the rows that `present` doesn't mark."""
    if present is None:
        present = np.ones(len(table), bool)
    found = np.full(len(table), None, object)
    if not present.any():
        return found
    rows = table.filter(present)
    cells = np.column_stack([shown_cells(rows, column) for column in columns])
    if is_one_image(columns):
        found[present] = cells[:, 0]
    else:
        found[present] = np.fromiter(cells, object, len(cells))
    return found


def shown_cells(table: pa.Table, column: AnyColumn) -> np.ndarray:
    """One column (n,) as people see it: text, or an image's bytes. None where it is empty."""
    stored = table[value_column(column.name)]
    if not isinstance(column, NumberColumn):
        return stored.to_numpy()
    encoded = stored.combine_chunks().dictionary_encode()
    usual = pa.array(column.text(encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)
    written = column_or_nulls(table, text_column(column.name), pa.string())
    return pc.coalesce(written, usual).to_numpy()
