"""What a table knows of its outputs: an automatic judge's verdicts, and the answers of checks."""

import re

import pandas as pd

from explainers.common.errors import InputError, listing
from explainers.items.outputs import Outputs
from explainers.items.plain import PlainTable
from surveys.tasktypes.base.query import Span
from surveys.tasktypes.judging.material import TIE

NUMBER = r"(-?\d+(?:[.,]\d+)?)"
RANGE = re.compile(rf"{NUMBER}(?:\s*(?:to|-|\N{{EN DASH}}|\.\.)\s*{NUMBER})?", re.IGNORECASE)


def table_of(found: Outputs, field: str) -> PlainTable:
    if found.table is None:
        raise InputError(f"{field}: only a plain table has such a column; leave it out.")
    return found.table


def cells_of(found: Outputs, column: str, field: str) -> pd.Series:
    table = table_of(found, field)
    cells = table.filled(table.require(column, field))
    if cells.empty:
        raise InputError(f"{field}: the column {column!r} is empty.")
    return cells


def has_own_rows(found: Outputs) -> bool:
    """Whether a cell beside an output is about that output alone."""
    return found.rows["row"].is_unique


def are_scores(found: Outputs, column: str, field: str) -> bool:
    cells = cells_of(found, column, field)
    return has_own_rows(found) and table_of(found, field).are_numbers(cells)


def scores(found: Outputs, column: str, field: str) -> pd.Series:
    """For each output."""
    numbers = table_of(found, field).numbers(cells_of(found, column, field))
    return found.rows["row"].map(numbers.text.astype(float))


def systems_named(found: Outputs, column: str, field: str) -> pd.Series:
    """For each output, the system that the column names for its prompt, or a tie, or nothing."""
    rows = found.rows
    table = table_of(found, field)
    cells = cells_of(found, column, field)
    cells = cells[cells.index.isin(rows["row"])]
    systems = rows["system"].unique()
    names = cells.str.casefold().map({TIE: TIE} | {name.casefold(): name for name in systems})
    table.refuse(cells, names.isna(), f"{{}} is neither {TIE} nor a system: {listing(systems)}")
    prompts = rows.drop_duplicates("row").set_index("row")["prompt"][cells.index]
    differs = names != names.groupby(prompts).transform("first")
    table.refuse(cells, differs, "{} differs from an earlier row with the same prompt's id")
    return rows["prompt"].map(names.groupby(prompts).first()).fillna("")


def accepted_ratings(found: Outputs, column: str, field: str) -> pd.Series:
    """For each output, the ratings that pass as a span, or nothing."""
    table = table_of(found, field)
    cells = cells_of(found, column, field)
    if not has_own_rows(found):
        raise InputError(f"{field}: to know an output's rating, give each output its own row.")
    spans = dict(zip(cells.index, table.each(cells, lambda _, cell: span_in(cell)), strict=True))
    return pd.Series([spans.get(row) for row in found.rows["row"]], found.rows.index, object)


def span_in(cell: str) -> Span:
    if not (match := RANGE.fullmatch(cell)):
        raise InputError(f"{cell[:40]!r} is no rating, such as 1, nor a range, such as 4 to 5")
    ends = [float(end.replace(",", ".")) for end in match.groups() if end]
    return Span(min(ends), max(ends))
