"""The two typed tables of a bundle, and how they are made from rows with a `content`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from explainers.bundle.columns import AnyColumn, ImageColumn, NumberColumn
from explainers.bundle.layout import text_column, value_column
from explainers.bundle.manifest import Aid, AidForm, Manifest
from explainers.common.errors import InputError
from explainers.common.vocabulary import KINDS
from explainers.data.schema import parse_column

NUMBERS = pa.list_(pa.float64())
SPAN = pa.struct({"start": pa.int64(), "end": pa.int64(), "weight": pa.float64()})
COLUMN_TYPES = {
    "number": pa.float64(),
    "category": pa.string(),
    "text": pa.string(),
    "markdown": pa.string(),
    "image": pa.binary(),
}
# The bundle's own columns. Those of the items follow them in both tables.
ITEM_TYPES = {
    "item": pa.int64(),
    "target": pa.string(),
    "options": pa.list_(pa.string()),
    "row": pa.int64(),
    "line": pa.int64(),
    "tag": pa.string(),
    "gap": pa.float64(),
    **dict.fromkeys(KINDS, pa.float64()),
    "chances": NUMBERS,
    "doubt": NUMBERS,
    "levels": pa.list_(pa.int64()),
}
AID_TYPES = {
    "aid": pa.string(),
    "item": pa.int64(),
    "rank": pa.int64(),
    "kind": pa.string(),
    "prediction": pa.string(),
    "target": pa.string(),
    "confidence": pa.float64(),
    "scores": NUMBERS,
    "spans": pa.list_(SPAN),
    "heatmap": pa.list_(NUMBERS),
    "text": pa.string(),
    "image": pa.binary(),
    "uncertainty": pa.float64(),
    "distance": pa.float64(),
    "gap": pa.float64(),
}
NO_AIDS = pa.table({name: pa.array([], AID_TYPES[name]) for name in ["aid", "item", "rank"]})
# The column of the aids that each form fills. A change or an example fills those of the items.
FILLS = {
    "prediction": "prediction",
    "confidence": "confidence",
    "attribution": "scores",
    "concepts": "scores",
    "spans": "spans",
    "heatmap": "heatmap",
    "text": "text",
    "markdown": "text",
    "image": "image",
}
OUTPUTS: tuple[AidForm, ...] = ("prediction", "confidence")  # a model's, for each item
EXPLANATION_COLUMNS = ["method", "kind", "item", "rank", "content", "scores", "uncertainty"]


@dataclass(frozen=True)
class Tables:
    items: pa.Table
    aids: pa.Table


def is_one_image(columns: list[AnyColumn]) -> bool:
    """Whether an item's content is an image's bytes, and not a list with a cell for each column."""
    return len(columns) == 1 and isinstance(columns[0], ImageColumn)


def aids_with_outputs(manifest: Manifest, items: pd.DataFrame) -> dict[str, Aid]:
    """The manifest's aids, and one for each of the model's outputs that `items` has a column of."""
    aids = dict(manifest.aids)
    for form in OUTPUTS:
        if form in items and not manifest.aids_in(form):
            name: str = form
            while name in aids:  # a method may be called `prediction`
                name = f"model-{name}"
            aids[name] = Aid(form=form)
    return aids


def from_contents(manifest: Manifest, items: pd.DataFrame, explanations: pd.DataFrame) -> Tables:
    """Takes what `Bundle.items` (with `item` as a column) and `Bundle.explanations` give."""
    try:
        aids = [typed(explanations.rename(columns={"method": "aid"}), AID_TYPES, manifest)]
        for form in OUTPUTS:
            if form in items:
                outputs = items[["item", form]].dropna(subset=form)
                outputs = outputs.assign(aid=manifest.aids_in(form)[0], rank=0)
                aids.append(typed(outputs, AID_TYPES, manifest))
        return Tables(
            items=typed(items, ITEM_TYPES, manifest),
            aids=pa.concat_tables(aids, promote_options="permissive"),
        )
    except (ValueError, TypeError, OverflowError, pa.ArrowException) as error:
        raise InputError(f"The bundle's content doesn't fit its manifest: {error}") from error


def typed(frame: pd.DataFrame, own_types: dict[str, pa.DataType], manifest: Manifest) -> pa.Table:
    arrays = {
        name: as_array(frame[name], wanted) for name, wanted in own_types.items() if name in frame
    }
    if "content" in frame:
        arrays |= content_arrays(frame["content"], manifest.columns)
    return pa.table(arrays)


def as_array(cells: pd.Series, wanted: pa.DataType) -> pa.Array:
    if cells.isna().all():
        return pa.nulls(len(cells), wanted)
    if wanted == pa.string():
        return pa.array(cells.astype("str")).cast(wanted)
    if wanted == pa.float64() and cells.dtype == np.float32:  # widening would add false digits
        return pa.array(cells)
    return pa.array(cells).cast(wanted)


def content_arrays(contents: pd.Series, columns: list[AnyColumn]) -> dict[str, pa.Array]:
    """A typed array for each column, null in the rows that have no content."""
    present = contents.notna().to_numpy()
    cells = np.full((len(contents), len(columns)), None, object)
    if is_one_image(columns):
        cells[present, 0] = contents[present].to_numpy()
    else:
        rows = np.array(list(contents[present]), object)
        cells[present] = rows.reshape(present.sum(), len(columns))

    arrays: dict[str, pa.Array] = {}
    for column, column_cells in zip(columns, cells.T, strict=True):
        if isinstance(column, NumberColumn):
            arrays |= number_arrays(column, pd.Series(column_cells, dtype="str"))
        else:
            array = as_array(pd.Series(column_cells, dtype=object), COLUMN_TYPES[column.form])
            arrays[value_column(column.name)] = array
    return arrays


def number_arrays(column: NumberColumn, texts: pd.Series) -> dict[str, pa.Array]:
    """The numbers, and the text of those that are written otherwise than the column would."""
    encoded = pa.array(texts.to_numpy(object, na_value=None), pa.string()).dictionary_encode()
    distinct = encoded.dictionary.to_pandas()
    numbers = parse_column(column, distinct)
    arrays = {value_column(column.name): pa.array(numbers).take(encoded.indices)}
    unusual = distinct.where(distinct != column.text(numbers))
    if unusual.notna().any():
        arrays[text_column(column.name)] = as_array(unusual, pa.string()).take(encoded.indices)
    return arrays
