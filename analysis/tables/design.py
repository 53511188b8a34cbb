"""The design that a table of answers shows: its factors, and which vary within a participant."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from analysis.layout import EVERY_LEVEL, MOST_VARIANTS, ONLY_FACTOR, Layout, name_of
from analysis.tables.columns import read_labels
from analysis.tables.source import Source
from explainers.common.errors import InputError, listing

DISTINCT_IDS = "If the same id means different people, make the ids distinct."


def layout_of(
    source: Source, table: pd.DataFrame, frame: pd.DataFrame, within: bool | Sequence[str]
) -> Layout:
    """For a table that doesn't state its design. `within` may leave it to the data to say which."""
    levels = pd.DataFrame(
        {factor: read_labels(source.text.loc[table.index, factor]) for factor in source.factors}
    )
    factors = {
        factor: ordered_levels(levels[factor], table["variant_order"], declared_in(frame, factor))
        for factor in source.factors
    }
    variants = math.prod(map(len, factors.values()))
    if len(factors) > 1 and variants > MOST_VARIANTS:
        raise InputError(f"These factors make {variants:,} variants. The most is {MOST_VARIANTS}.")
    if within is True:
        within = varying_factors(levels, table["participant"])
    within = list(within or [])
    if unknown := [name for name in within if name not in factors]:
        raise InputError(f"within: {listing(unknown)} is not among {listing(factors)}.")
    if len(factors) > 1:
        return Layout(factors=factors, within=within)
    (only_levels,) = factors.values()
    return Layout(factors={ONLY_FACTOR: only_levels}, within=[ONLY_FACTOR] if within else [])


def ordered_levels(levels: pd.Series, orders: pd.Series, declared: list[str]) -> list[str]:
    """In the declared order, else the study's, else alphabetical."""
    ranks = orders.groupby(levels).min().fillna(np.inf)
    if set(ranks.index) <= set(declared):
        return declared
    return sorted(ranks.index, key=lambda name: (ranks[name], name.casefold()))


def declared_in(frame: pd.DataFrame, column: str) -> list[str]:
    """A categorical column gives its levels an order, and may name some that have no answers."""
    if column in frame and isinstance(frame[column].dtype, pd.CategoricalDtype):
        return [str(name) for name in frame[column].cat.categories]
    return []


def varying_factors(levels: pd.DataFrame, people: pd.Series) -> list[str]:
    """Those of which most people have several levels. If only a few do, that is a slip."""
    has_several = levels.groupby(people).nunique() > 1
    for factor in levels:
        slips = has_several.index[has_several[factor]]
        if 0 < len(slips) < len(has_several) / 2:
            raise InputError(
                f"Only {len(slips):,} of {len(has_several):,} participants have several values "
                f"for {factor!r}: {listing(slips)}. That is no within-subject design. "
                f"{DISTINCT_IDS}"
            )
    varying = [factor for factor in levels if has_several[factor].any()]
    if not varying and not levels.empty:
        raise InputError("No participant has several variants, so nothing is within subjects.")
    return varying


def with_baseline(layout: Layout, baseline: str) -> Layout:
    """With this variant's levels, or this level, first."""
    wanted = baseline.casefold()
    chosen = {name.casefold(): levels for name, levels in layout.variants.items()}.get(wanted) or {
        factor: level
        for factor, levels in layout.factors.items()
        for level in levels
        if level.casefold() == wanted
    }
    if not chosen:
        known = listing(layout.variants)
        raise InputError(f"There is no variant {baseline!r}. The variants are {known}.")
    factors = {
        factor: sorted(levels, key=lambda level: level != chosen.get(factor))
        for factor, levels in layout.factors.items()
    }
    return Layout(factors=factors, within=layout.within)


def restricted(layout: Layout, variants: Iterable[str]) -> Layout:
    """With only the levels that these variants have."""
    kept = [layout.variants[variant] for variant in variants]
    factors = {
        factor: [level for level in levels if any(each[factor] == level for each in kept)]
        for factor, levels in layout.factors.items()
    }
    return Layout(factors=factors, within=layout.within)


def between_only(layout: Layout) -> Layout:
    """What can be compared on something that each person answers just once."""
    factors = {name: levels for name, levels in layout.factors.items() if name not in layout.within}
    return Layout(factors=factors or {ONLY_FACTOR: [EVERY_LEVEL]})


def between_names(layout: Layout) -> dict[str, str]:
    """For each arm, its variant in `between_only`."""
    return {
        layout.arm_of(variant): name_of(layout.between_levels(variant)) or EVERY_LEVEL
        for variant in layout.variants
    }


def check_design(table: pd.DataFrame, layout: Layout) -> None:
    if unknown := [name for name in table["variant"].unique() if name not in layout.variants]:
        raise InputError(
            f"The design has no variant {listing(unknown)}, only {listing(layout.variants)}."
        )
    arms = table["variant"].map({name: layout.arm_of(name) for name in layout.variants})
    try:
        check_one_per_participant(table, arms, "variant", "variants")
    except InputError as error:
        if layout.within:
            raise
        advice = "If everyone had several, say that the design is within subjects."
        raise InputError(f"{error} {advice}", option="within") from error
    check_one_per_participant(table, table["cohort"], "cohort", "cohorts")
    check_one_per_participant(table, table["excluded"], "excluded", "exclusions")


def check_one_per_participant(
    table: pd.DataFrame, values: pd.Series, column: str, plural: str
) -> None:
    """The message lists what that participant has in `column`."""
    counts = values.groupby(table["participant"]).nunique()
    with_several = counts.index[counts > 1]
    if with_several.empty:
        return
    participant = with_several[0]
    found = table.loc[table["participant"] == participant, column].unique()
    raise InputError(
        f"Participant {participant!r} has several {plural}: {listing(found)}. Each participant "
        f"must have one. {DISTINCT_IDS}"
    )


def check_no_repeats(table: pd.DataFrame, has_items: bool) -> None:
    repeats = table[
        table.duplicated(["participant", "variant", "item" if has_items else "question"])
    ]
    if repeats.empty:
        return
    first = repeats.iloc[0]
    where = f"on line {repeats.index[0]} ({len(repeats):,} repeats in all)"
    if has_items:
        raise InputError(
            f"Participant {first['participant']!r} answers item {first['item']!r} again {where}. "
            "Keep one answer to each item."
        )
    cause = f"Participant {first['participant']!r} has another answer {where}."
    if table["block"].nunique() > 1:
        blocks = listing(table["block"].unique())
        raise InputError(f"{cause} Choose one of the blocks {blocks}.", option="block")
    raise InputError(
        f"{cause} There is no column 'item': average each participant's repeats first, or name "
        "the column of questions.",
        option="item",
    )
