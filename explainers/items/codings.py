"""Notices where the right answers and the AI's are coded differently."""

import pandas as pd

from explainers.common.cells import per_distinct
from explainers.common.errors import InputError, listing
from explainers.items.classes import Classes, in_order
from explainers.items.plain import PlainTable

FEW_CLASSES = 3
LARGE_SHARE = 0.2  # of the rows
RECURRING = 5  # rows for each class


def require_one_coding(table: PlainTable, classes: Classes, columns: list[pd.Series]) -> None:
    """Otherwise the AI would seem to be wrong where it is right."""
    first, *others = columns
    truths = best_levels(classes, first)
    for cells in others:
        if cells.empty:
            continue
        advice = best_levels(classes, cells)
        found = (
            f"In {table.name}, {first.name!r} has {listing(in_order(list(first.unique())), 4)} "
            f"but {cells.name!r} has {listing(in_order(list(cells.unique())), 4)}."
        )
        if set(truths).isdisjoint(map(classes.level, cells.unique())):
            raise InputError(
                f"{found} Spell the classes alike, or say what each means with the `labels` of "
                f"{first.name!r}."
            )
        never_given = truths[~truths.isin(advice)]
        never_right = advice[~advice.isin(truths)]
        if len(never_given) and len(never_right) and are_two_codings(truths, advice):
            raise InputError(
                f"{found} The AI never gives {listing(never_given.unique(), 4)}, and "
                f"{listing(never_right.unique(), 4)} is never right, so they seem to be coded "
                "differently. Give each class the same code in both columns."
            )


def best_levels(classes: Classes, cells: pd.Series) -> pd.Series:
    """By item: the first of any top few."""
    return per_distinct(cells[~cells.index.duplicated()], lambda cell: classes.level(cell) or "")


def are_two_codings(truths: pd.Series, advice: pd.Series) -> bool:
    """Each has a class that the other lacks. Among many classes, a few rare ones may do so."""
    are_codes = pd.concat([truths, advice]).str.fullmatch("-?[0-9]{1,9}").all()
    if are_codes and are_off_by_one(truths.astype(int), advice.astype(int)):
        return True
    count = truths.nunique()
    recur = len(truths) >= RECURRING * count
    if count == advice.nunique() <= FEW_CLASSES:
        return bool(are_codes or recur)
    unshared = min(1 - truths.isin(advice).mean(), 1 - advice.isin(truths).mean())
    return bool(recur and unshared >= LARGE_SHARE)


def are_off_by_one(truths: pd.Series, advice: pd.Series) -> bool:
    """As where one counts from 0 and the other from 1."""
    gaps = (truths - advice).dropna()
    return any(gaps.eq(shift).mean() > 0.5 for shift in (-1, 1))
