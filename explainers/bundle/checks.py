"""Refuses a bundle that can't be shown, or that would make a survey say something unfounded."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explainers.bundle.cell_checks import (
    Rows,
    check_contents,
    check_images,
    check_length,
    content_types,
    image_shape,
    with_types,
)
from explainers.bundle.columns import ImageColumn
from explainers.bundle.layout import AIDS, ITEMS, WEIGHTS, value_column
from explainers.bundle.manifest import ITEM_FORMS, Aid, Concepts, Manifest
from explainers.bundle.spaces import space_of
from explainers.bundle.tables import AID_TYPES, FILLS, ITEM_TYPES, Tables
from explainers.bundle.views import column_or_nulls, is_of
from explainers.common.errors import InputError, listing
from explainers.data.features import Category, Number


def require(names: list[str], present: list[str], file: str) -> None:
    missing = [name for name in names if name not in present]
    if missing:
        raise InputError(f"The bundle's {file} has no column {listing(missing)}.")


def capability_columns(manifest: Manifest) -> list[str]:
    """The columns of the items that the bundle's capabilities need."""
    for_concepts = ["target", "chances", "levels"] if manifest.concepts else []
    for_a_table = ["row", "line"] if manifest.table else []
    return [*manifest.thresholds, *for_concepts, *for_a_table]


def typed_tables(manifest: Manifest, items: pa.Table, aids: pa.Table) -> Tables:
    """The stored tables of format 2, if they have the right columns with the right types."""
    contents = [value_column(column.name) for column in manifest.columns]
    require(["item", *contents, *capability_columns(manifest)], items.column_names, ITEMS)
    require(["aid", "item", "rank"], aids.column_names, AIDS)
    types = content_types(manifest.columns)
    tables = Tables(
        items=with_types(items, ITEMS, ITEM_TYPES | types),
        aids=with_types(aids, AIDS, AID_TYPES | types),
    )
    if is_of(tables.aids, manifest.changing_methods).any():
        require(contents, aids.column_names, AIDS)
    return tables


def aid_column(rows: Rows, name: str) -> pa.ChunkedArray:
    return column_or_nulls(rows.table, name, AID_TYPES[name])


def check_references(manifest: Manifest, tables: Tables) -> None:
    """What holds in both formats: the tables agree with each other and with the manifest."""
    items = Rows(tables.items)
    if not len(items):
        raise InputError("The bundle has no items.")
    if manifest.concepts and WEIGHTS not in manifest.files:
        raise InputError("The bundle has attributes but no head.")
    ids = tables.items["item"]
    items.refuse(ids.is_null(), "an item without an id")
    items.refuse(ids.to_pandas().duplicated().to_numpy(), "an item twice")
    for kind in manifest.thresholds:
        items.refuse(tables.items[kind].is_null(), f"an item with no {kind} uncertainty")

    aids = Rows(tables.aids)
    aids.refuse(~is_of(tables.aids, list(manifest.aids)), "an aid that the manifest doesn't list")
    for_an_item = aids.where(tables.aids["item"].is_valid())
    known = pc.is_in(for_an_item.table["item"], ids.combine_chunks())
    for_an_item.refuse(pc.invert(known), "an aid for an unknown item")
    for name, aid in manifest.aids.items():
        rows = aids.where(is_of(tables.aids, [name]))
        if aid.form in ITEM_FORMS:
            rows.refuse(rows.table["item"].is_null(), "an aid that needs an item")
            of_a_kind = rows.where(aid_column(rows, "kind").is_valid())
            of_a_kind.refuse(
                aid_column(of_a_kind, "uncertainty").is_null(),
                "a changed item without the model's uncertainty about it",
            )
        elif FILLS[aid.form] == "scores":
            count = score_count(manifest, aid)
            fault = f"an attribution without a score for each of its {count:,} features"
            check_lists(rows, aid_column(rows, "scores"), count, fault)


def score_count(manifest: Manifest, aid: Aid) -> int:
    if aid.form == "concepts" and manifest.concepts:
        return len(manifest.concepts.attributes)
    if aid.features:
        return len(aid.features)
    space = space_of(manifest.columns)
    return len(space.columns if space else manifest.columns)


def check_lists(rows: Rows, lists: pa.ChunkedArray, length: int, fault: str) -> None:
    """Each row must have a list of so many finite numbers."""
    rows.refuse(pc.not_equal(pc.list_value_length(lists).fill_null(-1), length), fault)
    numbers = pc.list_flatten(lists).to_numpy().reshape(len(rows), length)
    rows.refuse(~np.isfinite(numbers).all(axis=1), fault)


def check_cells(manifest: Manifest, tables: Tables) -> None:
    """What format 2 asks of each cell."""
    items = Rows(tables.items)
    is_model_input = bool(manifest.capabilities)
    check_contents(items, manifest.columns, complete=is_model_input)
    if "target" in tables.items.column_names:
        check_outcomes(items, "target", manifest.require_target())
    for kind in manifest.thresholds:
        items.refuse(
            pc.invert(pc.is_finite(tables.items[kind])), "an uncertainty that isn't finite"
        )
    if manifest.table:
        items.refuse(tables.items["item"].to_numpy() != np.arange(len(items)), "a row out of order")
    if manifest.concepts:
        check_attributes(items, manifest.concepts)

    aids = Rows(tables.aids)
    check_details(aids, manifest)
    for name, aid in manifest.aids.items():
        rows = aids.where(is_of(tables.aids, [name]))
        if not len(rows):
            continue
        if aid.form in ITEM_FORMS:
            check_contents(rows, manifest.columns, complete=is_model_input)
            continue
        rows.refuse(aid_column(rows, FILLS[aid.form]).is_null(), f"an empty {FILLS[aid.form]!r}")
        if aid.form != "attribution":  # which may be of the model as a whole
            rows.refuse(rows.table["item"].is_null(), "an aid that needs an item")
        if aid.form == "spans":
            check_spans(rows, aid, tables.items)
        elif aid.form == "heatmap":
            check_heatmaps(rows, aid, tables.items)
        elif aid.form == "image":
            check_images(rows, rows.table["image"], ImageColumn())
        elif FILLS[aid.form] == "text":
            check_length(rows, rows.table["text"], "text")


def check_outcomes(rows: Rows, name: str, target: Number | Category) -> None:
    """A true or predicted value must be one that the target can take."""
    cells = column_or_nulls(rows.table, name, pa.string()).to_pandas()
    if isinstance(target, Category):
        possible = cells.isin(target.levels)
    else:
        possible = np.isfinite(pd.to_numeric(cells, errors="coerce").astype(float))
    fault = f"a {name} that is no value of {target.name!r}"
    rows.refuse((cells.notna() & ~possible).to_numpy(), fault)


def check_attributes(items: Rows, concepts: Concepts) -> None:
    sizes = [len(attribute.levels) for attribute in concepts.attributes]
    items.refuse(items.table["target"].is_null(), "an item with no target")
    check_lists(items, items.table["chances"], sum(sizes), "an item without each level's chance")
    fault = "an item without a true level for each attribute"
    check_lists(items, items.table["levels"], len(sizes), fault)
    levels = pc.list_flatten(items.table["levels"]).to_numpy().reshape(len(items), len(sizes))
    items.refuse(((levels < 0) | (levels >= sizes)).any(axis=1), fault)


def check_details(aids: Rows, manifest: Manifest) -> None:
    """The columns that an aid of any form may fill."""
    aids.refuse(pc.less(aids.table["rank"].fill_null(-1), 0), "a missing or negative rank")
    kinds = aid_column(aids, "kind")
    known = pc.is_in(kinds, pa.array([*manifest.thresholds, None], pa.string()))
    aids.refuse(pc.invert(known), "an aid for a kind of uncertainty that has no threshold")
    keys = aids.table.select(["aid", "item", "rank"]).append_column("kind", kinds)
    aids.refuse(keys.to_pandas().duplicated().to_numpy(), "two aids of the same rank")

    confidence = aid_column(aids, "confidence")
    is_probability = pc.and_(pc.greater_equal(confidence, 0), pc.less_equal(confidence, 1))
    aids.refuse(pc.invert(is_probability), "a confidence outside 0 to 1")
    uncertainty = aid_column(aids, "uncertainty")
    aids.refuse(pc.invert(pc.is_finite(uncertainty)), "an uncertainty that isn't finite")
    if manifest.target:
        check_outcomes(aids, "prediction", manifest.target)
        check_outcomes(aids, "target", manifest.target)


def cells_under(rows: Rows, aid: Aid, items: pa.Table) -> pa.ChunkedArray:
    """For each row of spans or heatmaps, the cell of its item that it is laid over."""
    positions = pc.index_in(rows.table["item"], items["item"].combine_chunks())
    return items[value_column(str(aid.of))].take(positions)


def check_spans(rows: Rows, aid: Aid, items: pa.Table) -> None:
    lists = rows.table["spans"].combine_chunks()
    row_of_span = pc.list_parent_indices(lists).to_numpy()
    spans = pc.list_flatten(lists)
    start, end, weight = (
        pc.struct_field(spans, name).to_numpy(zero_copy_only=False)
        for name in ["start", "end", "weight"]
    )
    lengths = pc.utf8_length(cells_under(rows, aid, items)).fill_null(0).to_numpy()[row_of_span]
    outside = np.flatnonzero(~((start >= 0) & (start < end) & (end <= lengths)))
    if len(outside):
        first = outside[0]
        raise rows.fault_at(
            row_of_span[first],
            f"a span from {start[first]:.0f} to {end[first]:.0f} that is empty or outside its "
            f"text of {lengths[first]:,} characters",
        )
    unweighted = row_of_span[~np.isfinite(weight)]
    if len(unweighted):
        raise rows.fault_at(unweighted[0], "a span without a finite weight")


def check_heatmaps(rows: Rows, aid: Aid, items: pa.Table) -> None:
    images = cells_under(rows, aid, items)
    for position, heatmap in enumerate(rows.table["heatmap"]):
        wanted = aid.grid or image_shape(images[position].as_py())
        lines = heatmap.values
        widths = pc.list_value_length(lines).fill_null(0).unique().to_pylist()
        if wanted and (len(lines), widths) != (wanted.height, [wanted.width]):
            found = f"{' or '.join(map(str, widths)) or 0} x {len(lines)}"
            fault = f"a heatmap of {found} cells, not {wanted.width} x {wanted.height}"
            raise rows.fault_at(position, fault)
        if not np.isfinite(lines.flatten().to_numpy(zero_copy_only=False)).all():
            raise rows.fault_at(position, "a heatmap with a cell that isn't finite")
