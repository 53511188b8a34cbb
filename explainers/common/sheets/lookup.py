"""Finds the column that a user names."""

import pandas as pd

from explainers.common.errors import InputError, listing
from explainers.common.sheets.columns import Columns
from explainers.common.sheets.names import NO_HEADER, numbered_names
from explainers.common.vocabulary import simplified


def matching_columns(table: pd.DataFrame | Columns, name: str) -> list[str]:
    """The column with this very name, or else those that differ only in case and spacing."""
    if name in table:
        return [name]
    return [column for column in table.columns if simplified(column) == simplified(name)]


def find_column(table: pd.DataFrame | Columns, name: str) -> str:
    matches = matching_columns(table, name)
    if len(matches) == 1:
        return matches[0]
    names = list(table.columns)
    if names[:2] == numbered_names(2):
        raise InputError(
            f"There is no column {name!r}. {NO_HEADER}: the first row looks like data. Add a row "
            "of names above it, or name a column by its place, as in 'column 1'."
        )
    raise InputError(f"There is no column {name!r}. The columns are {listing(names)}.")
