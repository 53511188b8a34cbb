"""Comparisons and ratings of systems' outputs, in the one form that the rest of analysis reads."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.tables.columns import (
    read_exclusions,
    read_labels,
    read_optional_numbers,
    required_cells,
)
from analysis.tables.judgement_columns import NEEDED, JudgementColumns, Kind
from analysis.tables.winners import NO_VERDICT, read_winners
from explainers.common.cells import MISSING, per_distinct, read_levels, read_numbers
from explainers.common.errors import InputError, listing

MOST_SYSTEMS = 200
MOST_CRITERIA = 200  # counting each block and variant apart
APART = ["block", "variant", "criterion"]


@dataclass(frozen=True)
class Judgements:
    """Those that count, on one criterion in one block and variant.

    `table` has participant, item, value and judge. Comparisons add a, b, length_a and length_b,
    and their value is a's score. Ratings add system and length. A system is its position among
    `systems`.
    """

    kind: Kind
    block: str
    variant: str
    criterion: str
    label: str  # what tells them from the table's other judgements; empty if there are none
    level: str  # of measurement
    systems: list[str]
    table: pd.DataFrame


@dataclass(frozen=True)
class Judged:
    criteria: list[Judgements]
    people: pd.DataFrame  # participant and excluded, for each judgement
    is_from_a_study: bool


def judged_in(columns: JudgementColumns) -> Judged:
    text = columns.text
    keys = {role: columns.required(role) for role in ["participant", "item"]}
    is_given = {kind: columns.rows & has_verdict(columns, kind) for kind in columns.kinds}
    lines = pd.DataFrame({role: text[name] for role, name in keys.items()})
    for role in [*APART, "excluded"]:
        lines[role] = labels(columns, role)
    lines["excluded"] = read_exclusions(lines["excluded"]) if columns.name_of("excluded") else ""

    counts = lines["excluded"] == ""
    groups = [
        (kind, group)
        for kind, rows in is_given.items()
        for _, group in lines[rows & counts].groupby(APART, sort=False)
    ]
    if len(groups) > MOST_CRITERIA:
        raise InputError(
            f"The blocks, variants and criteria make {len(groups):,} rankings. The most is "
            f"{MOST_CRITERIA}."
        )
    groups.sort(key=lambda each: each[1].index[0])
    firsts = pd.DataFrame([group.iloc[0] for _, group in groups], columns=APART)
    telling = [role for role in APART if firsts[role].nunique() > 1]
    is_alike = firsts.duplicated(keep=False)
    criteria = []
    for (kind, group), needs_kind in zip(groups, is_alike, strict=True):
        parts = [*group[telling].iloc[0], kind if needs_kind else ""]
        criteria.append(judgements_of(columns, kind, group, ", ".join(filter(None, parts))))
    people = lines.loc[pd.DataFrame(is_given).any(axis=1), ["participant", "excluded"]]
    return Judged(criteria, people, columns.is_export)


def has_verdict(columns: JudgementColumns, kind: Kind) -> pd.Series:
    column = columns.text[columns.required(NEEDED[kind][-1])]
    return ~column.str.lower().isin(NO_VERDICT if kind == "comparisons" else MISSING)


def labels(columns: JudgementColumns, role: str) -> pd.Series | str:
    return read_labels(columns.optional(role)) if columns.name_of(role) else ""


def judgements_of(
    columns: JudgementColumns, kind: Kind, lines: pd.DataFrame, label: str
) -> Judgements:
    def cells(role: str) -> pd.Series:
        column = columns.optional(role)
        return column if len(lines) == len(column) else column.loc[lines.index]

    def numbers(role: str) -> pd.Series | float:
        if not columns.name_of(role):
            return np.nan
        return read_optional_numbers(cells(role), columns.decimal)

    *sides, verdict = NEEDED[kind]
    names = [columns.required(role) for role in ["participant", "item", *sides, verdict]]
    if len(set(names)) < len(names):
        raise InputError(f"One column can't serve twice, as among {listing(names)}.")
    table = pd.DataFrame({role: required_cells(cells(role)) for role in ["participant", "item"]})
    systems, positions = read_systems([cells(side) for side in sides], columns.is_export)
    table[sides] = positions.T

    if kind == "comparisons":
        a, b = positions
        if (a == b).any():
            row = (a == b).argmax()
            raise InputError(
                f"Line {lines.index[row]} compares {systems[a[row]]!r} with itself. Remove it, or "
                "give the two outputs different names."
            )
        for name, role in {"value": "winner", "judge": "judge"}.items():
            table[name] = read_winners(cells(role), a, b, systems, columns.is_export)
        table["length_a"] = numbers("length_a")
        table["length_b"] = numbers("length_b")
    else:
        for name, role in {"value": "rating", "judge": "judge"}.items():
            table[name] = read_scores(cells(role), columns.decimal)
        table["length"] = numbers("length")
    block, variant, criterion = lines[APART].iloc[0]
    level = "ordinal" if kind == "comparisons" else read_level(cells("level"))
    return Judgements(kind, block, variant, criterion, label, level, systems, table)


def read_systems(sides: list[pd.Series], is_exact: bool) -> tuple[list[str], np.ndarray]:
    """The names in order, and their positions (sides, judgements)."""
    cells = pd.concat(map(required_cells, sides))
    positions, names = pd.factorize(read_levels(cells, "keep" if is_exact else "ignore"), sort=True)
    if len(names) > MOST_SYSTEMS:
        raise InputError(
            f"Column {sides[0].name!r} leads to {len(names):,} systems. The most is "
            f"{MOST_SYSTEMS}. It must hold the systems' names, not their outputs."
        )
    return names.tolist(), positions.reshape(len(sides), -1)


def read_scores(column: pd.Series, decimal: str | None) -> pd.Series:
    numbers = read_numbers(column, decimal)
    if len(numbers.strays):
        raise InputError(
            f"Column {column.name!r} must hold numbers, but line {numbers.strays.index[0]} has "
            f"{numbers.strays.iloc[0]!r}."
        )
    return numbers.text.astype(float)


def read_level(column: pd.Series) -> str:
    """Ratings are ordinal unless the table says otherwise. A `level` may mean something else."""
    stated = set(per_distinct(column, str.lower).unique())
    return "interval" if stated - {""} == {"interval"} else "ordinal"
