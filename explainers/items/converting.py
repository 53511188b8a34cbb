"""From a stored plain table to the bundle that one block shows."""

import hashlib
import json
import threading
from collections.abc import Sequence

import pyarrow as pa
from cachetools import LRUCache, cached

from explainers.bundle.attachments import Attachments
from explainers.bundle.columns import AnyColumn, CategoryColumn
from explainers.bundle.layout import value_column
from explainers.bundle.reader import Bundle
from explainers.bundle.spaces import OpenedManifest
from explainers.bundle.tables import ITEM_TYPES, NO_AIDS, Tables
from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import simplified
from explainers.items.aids import read_aid
from explainers.items.answers import Answers, read_answers
from explainers.items.classes import Options
from explainers.items.reading import OutputReading, Reading
from explainers.items.roles import Roles, assign
from explainers.items.shown import shown_column, stored_cells

CACHED_BYTES = 2**28


def read_as(bundle: Bundle, reading: Reading) -> Bundle:
    """Every row is checked. The result has its own id, and refers to the table's files."""
    if bundle.manifest.table:
        return converted(bundle, reading)
    refuse_other_readings(bundle, reading)
    return bundle


def id_of(bundle: Bundle, reading: Reading | OutputReading) -> str:
    text = json.dumps([bundle.id, reading.model_dump()], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def weight_in_cache(bundle: Bundle) -> int:
    """However large or small they are, from 2 to 16 are kept."""
    size = bundle.tables.items.nbytes + bundle.tables.aids.nbytes
    return min(max(size, CACHED_BYTES // 16), CACHED_BYTES // 2)


def key_in_cache(bundle: Bundle, reading: Reading) -> tuple[str, Attachments]:
    """Another copy of the table has its files in another place."""
    return id_of(bundle, reading), bundle.attached


@cached(LRUCache(CACHED_BYTES, weight_in_cache), key=key_in_cache, lock=threading.Lock())
def converted(bundle: Bundle, reading: Reading) -> Bundle:
    return assembled(assign(bundle, reading), id_of(bundle, reading))


def assembled(roles: Roles, identity: str) -> Bundle:
    table = roles.table
    for column, role in [(roles.truth, "right answer"), (roles.advice, "AI's answer")]:
        if column:
            cells = table.cells[column]
            table.refuse(cells, cells.str.strip() == "", f"the {role} is missing")
    predictions = [name for name in roles.aids.values() if roles.forms[name] == "prediction"]
    answers = read_answers(table, roles.truth, list(dict.fromkeys(predictions)), roles.options)
    shown = [shown_column(table, name, form) for name, form in roles.shown.items()]
    items = item_rows(roles, shown, answers)

    read = {column: read_aid(roles, column, shown, answers) for column in roles.forms}
    parts = [named(read[column].rows, name) for name, column in roles.aids.items()]
    aids = pa.concat_tables([NO_AIDS, *parts], promote_options="default")
    manifest = OpenedManifest(
        name=table.name,
        about="",
        noun="Case",
        columns=[with_levels_in(aids, column) for column in shown],
        target=answers.target if answers else None,
        aids={name: read[column].aid for name, column in roles.aids.items()},
        spare=roles.spare,
    )
    return Bundle(identity, manifest, Tables(items, aids), {}, table.bundle.attached)


def item_rows(roles: Roles, shown: list[AnyColumn], answers: Answers | None) -> pa.Table:
    table = roles.table
    arrays = {"item": table.bundle.tables.items["item"]}
    if answers and roles.truth:
        arrays["target"] = answers.truths(roles.truth)
    if roles.options:
        options = answers.options if answers and answers.options else Options(table, roles.options)
        arrays["options"] = pa.array(options.lists(), ITEM_TYPES["options"])
    for column in shown:
        arrays |= stored_cells(table, column, table.cells[column.name])
    return pa.table(arrays)


def named(rows: pa.Table, name: str) -> pa.Table:
    return rows.append_column("aid", pa.repeat(name, len(rows)))


def with_levels_in(aids: pa.Table, column: AnyColumn) -> AnyColumn:
    """An example or a change may have a level that no item has."""
    key = value_column(column.name)
    if not isinstance(column, CategoryColumn) or key not in aids.column_names:
        return column
    levels = {*column.levels, *aids[key].drop_null().unique().to_pylist()}
    return column.model_copy(update={"levels": sorted(levels)})


def refuse_other_readings(bundle: Bundle, reading: Reading) -> None:
    """A bundle that is no plain table says itself what its columns are."""
    manifest = bundle.manifest
    fixed = f"{manifest.name!r} is a bundle, not a plain table"
    if reading.columns:
        raise InputError(
            f"columns: {fixed}, so leave this out. Set forms and labels where it is written, as "
            'in write_bundle(..., columns={"target": {"labels": {0: "Benign"}}}). Or replace its '
            "words in this study, as in `wording: {terms: {0: Benign}}`."
        )
    has_truth = manifest.target and "target" in bundle.tables.items.column_names
    own = {
        "truth": [manifest.target.name, "target"] if manifest.target and has_truth else [],
        "advice": manifest.aids_in("prediction")[:1],
        "options": ["options"] if "options" in bundle.tables.items.column_names else [],
    }
    given: dict[str, Sequence[str | None]] = {
        "truth": [reading.truth],
        "advice": [reading.advice],
        "options": reading.options,
    }
    for field, names in own.items():
        if any(name and simplified(name) not in map(simplified, names) for name in given[field]):
            hint = f"It has {names[0]!r}, so" if names else "It has none, so"
            raise InputError(f"{field}: {fixed}. {hint} leave this out.")
    columns = [column.name for column in manifest.columns]
    shown = {simplified(name) for name in reading.show if name not in manifest.aids}
    if shown and shown != set(map(simplified, columns)):
        raise InputError(
            f"show: {fixed}, so all its columns are shown: {listing(columns)}. Beside them, this "
            f"may name its aids: {listing(manifest.aids) or 'none'}."
        )
