"""Signed scores for features: in one cell, or in a family of columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from explainers.bundle.columns import AnyColumn, CategoryColumn
from explainers.common.errors import InputError
from explainers.common.sheets import MOST_COLUMNS
from explainers.common.vocabulary import simplified
from explainers.items.nested import is_number, required, scored, unlike
from explainers.items.plain import BATCH, PlainTable, aid_rows

EXAMPLE = '{"age": 0.4, "income": -0.1}'
MOST_SCORES = 20_000_000  # items times features


@dataclass(frozen=True)
class Attribution:
    rows: pa.Table
    features: list[str]  # their labels; none if they are just the shown columns


def read_attribution(table: PlainTable, name: str, shown: list[AnyColumn]) -> Attribution:
    names = [column.name for column in shown]
    scores = in_cells(table, name, names) if name in table.cells else in_a_family(table, name)
    scores = with_levels_added_up(scores, shown)
    columns = [table.find(key) or key for key in scores.columns]
    if len(set(columns)) == len(columns):
        scores.columns = pd.Index(columns)
    if set(scores.columns) == set(names):
        scores = scores[names]
        features = []
    else:
        features = [table.label(key) if key in table.cells else key for key in scores.columns]
    offsets = np.arange(len(scores) + 1, dtype=np.int32) * scores.shape[1]
    lists = pa.ListArray.from_arrays(offsets, scores.to_numpy(float).ravel())
    return Attribution(aid_rows(scores.index, scores=lists), features)


def with_levels_added_up(scores: pd.DataFrame, shown: list[AnyColumn]) -> pd.DataFrame:
    """One-hot features become their column: `town_Bath` would read as if the item were in Bath."""
    owners = {
        simplified(f"{column.name} {level}"): column.name
        for column in shown
        if isinstance(column, CategoryColumn)
        for level in column.levels
    }
    names = {column.name for column in shown}
    wholes = [key if key in names else owners.get(simplified(key), key) for key in scores.columns]
    return (
        scores if wholes == list(scores.columns) else scores.T.groupby(wholes, sort=False).sum().T
    )


def in_a_family(table: PlainTable, name: str) -> pd.DataFrame:
    members = table.family(name)
    scores = pd.DataFrame(
        {
            key: table.numbers(table.cells[column]).text.astype(float)
            for key, column in members.items()
        }
    ).dropna(how="all")
    for key, column in members.items():
        table.refuse(scores[key].rename(column), scores[key].isna(), "its score is missing")
    return scores


def in_cells(table: PlainTable, name: str, shown: list[str]) -> pd.DataFrame:
    """A feature that a cell leaves out, as LIME does with the least important, scores zero."""
    cells = table.filled(name)
    features: set[str] = set()

    def read(_: int, cell: str) -> dict[str, float]:
        scores = scores_in(cell, shown)
        features.update(scores)
        if len(features) > min(MOST_COLUMNS, MOST_SCORES // len(cells)):
            raise InputError(
                f"the column names {len(features):,} features by here, which is past the limit of "
                f"{MOST_COLUMNS:,}, or {MOST_SCORES:,} scores in all"
            )
        return scores

    batches = [cells.iloc[start : start + BATCH] for start in range(0, len(cells), BATCH)]
    frames = [pd.DataFrame(list(table.each(some, read)), some.index) for some in batches]
    return pd.concat(frames).dropna(how="all").fillna(0) if frames else pd.DataFrame(columns=shown)


def scores_in(cell: str, shown: list[str]) -> dict[str, float]:
    value = required(cell, EXAMPLE)
    if value and isinstance(value, list) and all(map(is_number, value)):
        if len(value) != len(shown):
            raise InputError(
                f"it has {len(value)} scores, but {len(shown)} columns are shown. Give one for "
                f"each, in the order of `show`, or name them as in {EXAMPLE}"
            )
        return dict(zip(shown, value, strict=True))
    pairs = scored(value)
    if pairs is None:
        raise unlike(cell, EXAMPLE)
    if len(dict(pairs)) < len(pairs):
        raise InputError("it scores a feature twice")
    return dict(pairs)
