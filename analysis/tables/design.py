"""The design that a table of answers shows: who is in which variant, and the variants' order."""

import numpy as np
import pandas as pd

from explainers.common.errors import InputError, listing


def check_design(table: pd.DataFrame) -> None:
    check_one_per_participant(table, "variant", plural="variants")
    check_one_per_participant(table, "cohort", plural="cohorts")
    check_one_per_participant(table, "excluded", plural="exclusions")
    check_no_repeats(table)


def check_one_per_participant(table: pd.DataFrame, column: str, plural: str) -> None:
    counts = table.groupby("participant")[column].nunique()
    with_several = counts.index[counts > 1]
    if with_several.empty:
        return
    participant = with_several[0]
    values = table.loc[table["participant"] == participant, column].unique()
    raise InputError(
        f"Participant {participant!r} has several {plural}: {listing(values)}. Each participant "
        "must have one. If the same id means different people, make the ids distinct."
    )


def check_no_repeats(table: pd.DataFrame) -> None:
    repeats = table[table.duplicated(["participant", "item"])]
    if repeats.empty:
        return
    first = repeats.iloc[0]
    raise InputError(
        f"Participant {first['participant']!r} answers item {first['item']!r} again on line "
        f"{repeats.index[0]} ({len(repeats):,} repeats in all). Keep one answer to each item."
    )


def ordered_variants(table: pd.DataFrame, declared: list[str], baseline: str | None) -> list[str]:
    """In the declared order, else the study's, else alphabetical. The baseline is first."""
    ranks = table.groupby("variant")["variant_order"].min().fillna(np.inf)
    if set(ranks.index) <= set(declared):
        variants = declared
    else:
        variants = sorted(ranks.index, key=lambda name: (ranks[name], name.casefold()))
    if baseline is None:
        return variants
    if baseline not in variants:
        raise InputError(f"There is no variant {baseline!r}. The variants are {listing(variants)}.")
    others = [name for name in variants if name != baseline]
    return [baseline, *others]


def declared_variants(frame: pd.DataFrame, column: str) -> list[str]:
    """A categorical column gives the variants an order, and may name some that have no answers."""
    if column in frame and isinstance(frame[column].dtype, pd.CategoricalDtype):
        return [str(name) for name in frame[column].cat.categories]
    return []
