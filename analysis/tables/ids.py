"""Reads ids of people and items, in which case counts: R_aB and R_Ab are two people."""

import pandas as pd

from analysis.tables.columns import without_zero_decimals
from explainers.common.cells import read_levels
from explainers.common.errors import InputError, listing


def read_ids(column: pd.Series) -> pd.Series:
    return read_levels(without_zero_decimals(column), case="keep")


def twins_in(column: pd.Series) -> list[list[str]]:
    """The groups of ids that differ only in case, spacing or a full stop."""
    names = pd.Series(column.unique(), dtype="str").str.normalize("NFC").drop_duplicates()
    keys = names.str.lower().str.replace(r"[\s\xa0]+", " ", regex=True).str.rstrip(".")
    has_twin = keys.duplicated(keep=False) & (keys != "")
    return [twins.tolist() for _, twins in names[has_twin].groupby(keys, sort=False)]


def notes_on_twins(column: pd.Series) -> list[str]:
    twins = twins_in(column)
    if not twins:
        return []
    return [
        f"Column {column.name!r} has ids that are spelled almost alike, such as "
        f"{listing(twins[0], most=3)}. They count as different."
    ]


def check_no_slips(column: pd.Series, others: pd.DataFrame) -> None:
    """Refuses twins whose rows add up to those of one id, as a slip in typing would leave them.

    `others` has the columns that, with the id, tell one answer from another.
    """
    twins = twins_in(column)
    if not twins:
        return
    ids = read_levels(column, case="keep")
    positions = ids.groupby(ids).indices
    most_rows = max(map(len, positions.values()))
    for names in twins:
        rows = sorted(position for name in names for position in positions[name])
        if len(rows) <= most_rows and not others.iloc[rows].duplicated().any():
            rarest, *_, usual = sorted(names, key=lambda name: len(positions[name]))
            line = column.index[positions[rarest][0]]
            raise InputError(
                f"Column {column.name!r} has {rarest!r} on line {line}, and {usual!r} elsewhere. "
                "Spell them alike if they mean the same, or else make them differ in more than "
                "case."
            )
