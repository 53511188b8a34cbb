"""Several systems' outputs for the same prompts: from a plain table, or from a bundle's aids."""

from dataclasses import dataclass, replace
from typing import cast

import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import Kind
from explainers.items.converting import assembled, id_of
from explainers.items.inference import form_of, item_form
from explainers.items.plain import PlainTable
from explainers.items.reading import ColumnForm, ItemForm, OutputReading, usual_column
from explainers.items.roles import ITEM_FORMS, Roles, under_spans, with_settings

MOST_SYSTEMS = 100
LONGEST_NAME = 100  # characters, of a system or a prompt's id
LONE_SYSTEM = "output"  # where a table has one system, and doesn't name it


@dataclass(frozen=True)
class Outputs:
    """`rows` has one for each output: its `prompt` and `system`, and where the bundle holds it.

    That is the aid `aid` of the item `row`. The item `prompt_row` shows its prompt.
    """

    bundle: Bundle  # with no labels on its aids, since those may name a system
    rows: pd.DataFrame
    table: PlainTable | None = None
    empty: int = 0  # cells in which a system has no output
    has_prompts: bool = True  # whether anything is shown above the outputs


def read_outputs(bundle: Bundle, reading: OutputReading, kind: Kind | None = None) -> Outputs:
    found = of_table(bundle, reading) if bundle.manifest.table else of_aids(bundle, reading, kind)
    if (count := found.rows["system"].nunique()) > MOST_SYSTEMS:
        raise InputError(
            f"system: there are {count:,} systems, and the most is {MOST_SYSTEMS}. Check that "
            "column, or name some in `systems`."
        )
    manifest = found.bundle.manifest
    blind = {
        name: manifest.aids[name].model_copy(update={"label": ""})
        for name in found.rows["aid"].unique()
    }
    manifest = manifest.model_copy(update={"aids": manifest.aids | blind})
    return replace(found, bundle=replace(found.bundle, manifest=manifest))


def of_aids(bundle: Bundle, reading: OutputReading, kind: Kind | None) -> Outputs:
    manifest = bundle.manifest
    offer = f"{manifest.name} has {listing(manifest.aids) or 'none'}"
    for field in ["item", "system", "output", "columns"]:
        if getattr(reading, field):
            raise InputError(f"{field}: {manifest.name!r} is no plain table; leave it out.")
    if not reading.systems:
        raise InputError(f"systems: name the methods that are judged. {offer}.")
    for field, names in {"systems": reading.systems, "show": reading.show}.items():
        if unknown := [name for name in names if name not in manifest.aids]:
            raise InputError(f"{field}: there is no method {listing(unknown)}. {offer}.")
    kind = kind or next(iter(manifest.thresholds), None)
    parts = []
    for name in dict.fromkeys(reading.systems):
        aid = bundle.aid(name)
        items = aid["item"][aid["kind"].isna() | (aid["kind"] == kind)].dropna().unique()
        if not len(items):
            raise InputError(f"systems: {name!r} explains no single item here.")
        parts.append(pd.DataFrame({"row": items.astype(int), "system": name, "aid": name}))
    rows = pd.concat(parts, ignore_index=True)
    return Outputs(bundle, rows.assign(prompt=rows["row"].astype("str"), prompt_row=rows["row"]))


def of_table(bundle: Bundle, reading: OutputReading) -> Outputs:
    table = with_settings(bundle, reading.columns)
    shown = [table.require(name, "show") for name in reading.show]
    system = named_column(table, reading, "system")
    is_wide = bool(reading.systems) and not system
    rows = in_columns(table, reading) if is_wide else in_rows(table, reading, system)
    columns = rows["aid"].unique().tolist()
    if telling := [name for name in shown if name in (system, *columns)]:
        raise InputError(f"show: {listing(telling)} names or holds an output; leave it out.")

    prompts = prompt_ids(table, named_column(table, reading, "item"), shown, is_long=bool(system))
    rows["prompt"] = prompts[rows["row"]].to_numpy()
    require_one_each(table, rows)
    rows["prompt_row"] = rows["prompt"].map(prompt_rows(table, prompts, shown))
    is_filled = pd.Series(False, rows.index)
    for column in columns:
        is_filled |= (rows["aid"] == column) & rows["row"].isin(table.filled(column).index)

    forms = output_forms(table, columns, is_wide)
    shown_forms = under_spans(table, {name: shown_form(table, name) for name in shown}, forms)
    shown_forms = shown_forms or {columns[0]: "text"}  # a bundle has a column, shown or not
    roles = Roles(table, None, None, [], shown_forms, {column: column for column in columns}, forms)
    converted = assembled(roles, id_of(bundle, reading))
    return Outputs(converted, rows[is_filled], table, int((~is_filled).sum()), bool(shown))


def named_column(table: PlainTable, reading: OutputReading, field: str) -> str | None:
    if name := getattr(reading, field):
        return table.require(name, field)
    return usual_column(field, table.cells.columns)


def in_columns(table: PlainTable, reading: OutputReading) -> pd.DataFrame:
    """Each system has a column of its own."""
    columns = dict.fromkeys(table.require(name, "systems") for name in reading.systems)
    parts = [
        pd.DataFrame({"row": table.cells.index, "system": name, "aid": name}) for name in columns
    ]
    return pd.concat(parts, ignore_index=True)


def in_rows(table: PlainTable, reading: OutputReading, system: str | None) -> pd.DataFrame:
    output = named_column(table, reading, "output")
    if output is None:
        raise InputError(
            "output: name the column with the outputs or, if each system has a column, list "
            f"those in `systems`. {table.offer}"
        )
    systems = names_in(table, system, "system") if system else LONE_SYSTEM
    rows = pd.DataFrame({"row": table.cells.index, "system": systems, "aid": output})
    if not reading.systems:
        return rows
    spellings = {name.casefold(): name for name in rows["system"].unique()}
    if unknown := [name for name in reading.systems if name.casefold() not in spellings]:
        known = listing(spellings.values())
        raise InputError(f"systems: there is no {listing(unknown)}, only {known}.")
    return rows[rows["system"].isin([spellings[name.casefold()] for name in reading.systems])]


def names_in(table: PlainTable, column: str, what: str) -> pd.Series:
    """With one spelling for each, whatever its case."""
    cells = table.cells[column].str.strip()
    table.refuse(cells, cells == "", f"the {what} is missing")
    table.refuse(cells, cells.str.len() > LONGEST_NAME, f"{{}} is too long to name a {what}")
    return cells.groupby(cells.str.casefold()).transform("first")


def prompt_ids(table: PlainTable, item: str | None, shown: list[str], is_long: bool) -> pd.Series:
    """With no column of ids, rows that show the same are one prompt. They count from 1."""
    if item:
        return names_in(table, item, "prompt's id")
    if is_long and shown:
        numbers = table.cells.groupby([table.cells[name].str.strip() for name in shown], sort=False)
        return (numbers.ngroup() + 1).astype("str")
    return pd.Series(table.cells.index + 1).astype("str")


def require_one_each(table: PlainTable, rows: pd.DataFrame) -> None:
    for again in rows[rows.duplicated(["prompt", "system"])].head(1).itertuples():
        raise table.fault(
            again.aid,
            cast(int, again.row),
            f"{again.system!r} has another output for the same prompt. Give each prompt its own "
            "id in the column that `item` names",
        )


def prompt_rows(table: PlainTable, prompts: pd.Series, shown: list[str]) -> pd.Series:
    """By prompt. It may be written out only once, as in a spreadsheet's merged cells."""
    filled = pd.Series(0, prompts.index)
    for name in shown:
        cells = table.filled(name)
        differs = cells != cells.groupby(prompts).transform("first")
        table.refuse(cells, differs, "{} differs from an earlier row with the same prompt's id")
        filled[cells.index] += 1
    return filled.groupby(prompts).idxmax()


def shown_form(table: PlainTable, name: str) -> ItemForm:
    """A short prompt is still a prompt, and no category."""
    inferred = item_form(table, name)
    form = table.setting(name).form or ("text" if inferred == "category" else inferred)
    if form not in ITEM_FORMS:
        raise InputError(f"columns.{name}.form: a prompt's is one of {listing(ITEM_FORMS)}.")
    return cast(ItemForm, form)


def output_forms(table: PlainTable, columns: list[str], is_wide: bool) -> dict[str, ColumnForm]:
    """If one system writes Markdown, all are shown so, or their looks would tell them apart."""
    forms = {column: output_form(table, column, is_wide) for column in columns}
    if "markdown" in forms.values():
        inferred = [name for name in columns if not table.setting(name).form]
        forms |= {name: "markdown" for name in inferred if forms[name] == "text"}
    return forms


def output_form(table: PlainTable, name: str, is_wide: bool) -> ColumnForm:
    """In one column for all systems, JSON is what a model wrote, and no explanation."""
    form = form_of(table, name) if is_wide or table.setting(name).form else item_form(table, name)
    return "text" if form in ("number", "category", "prediction", "confidence") else form
