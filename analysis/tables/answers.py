"""Checks a table of answers and brings it into the one form that the rest of analysis reads."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.stopping import Stopping
from explainers.common.cells import MISSING, decimal_mark, per_distinct, read_levels, read_numbers
from explainers.common.errors import InputError, listing
from explainers.common.sheets import as_text, find_column, matching_columns

TRUTHS = {
    1.0: ["true", "t", "yes", "y", "correct", "right"],
    0.0: ["false", "f", "no", "n", "incorrect", "wrong"],
}
TRUTH = {word: str(value) for value, words in TRUTHS.items() for word in words}
LABELS = ["cohort", "block", "answer", "truth", "excluded"]
NUMBERS = ["seconds", "confidence", "chance", "variant_order"]
CORRECTIONS = ["measure", "curve", "oracle_curve"], ["checks", "helpful", "harmful", "cannot_tell"]


@dataclass(frozen=True)
class Answers:
    """`table` has participant, variant, item, y, and each of LABELS and NUMBERS (maybe empty)."""

    table: pd.DataFrame
    outcome: str
    variants: list[str]
    simulated: bool
    recruiting: bool
    planned: bool  # whether the outcome is the one that a study's frozen plan names
    stopping: Stopping | None = None

    @property
    def sequential(self) -> bool:
        """Whether the results may be looked at more than once, which rules out p-values."""
        return self.recruiting or self.stopping == Stopping.EXTENDED

    @property
    def binary(self) -> bool:
        return bool(self.table["y"].isin([0, 1]).all())

    @property
    def measure(self) -> str:
        return "Accuracy" if self.outcome.lower() == "correct" else f"Mean {self.outcome}"

    @property
    def included(self) -> pd.DataFrame:
        return self.table[self.table["excluded"] == ""]


def tidy(
    frame: pd.DataFrame,
    participant: str = "participant",
    variant: str = "variant",
    item: str = "item",
    outcome: str | None = None,
    cohort: str | None = None,
    baseline: str | None = None,
    decimal: str | None = None,
) -> Answers:
    """The arguments name the columns. Rows with no outcome are questions that went unanswered."""
    text = as_text(frame)
    decimal = decimal or decimal_mark(text)
    plan = optional(text, "planned_outcome").iloc[:1].tolist()
    outcome = find_column(text, outcome or "".join(plan) or "correct")
    roles = {"participant": participant, "variant": variant, "item": item}
    roles = {role: find_column(text, name) for role, name in roles.items()}
    if len({outcome, *roles.values()}) < 4:
        raise InputError(
            "The participant, variant, item and outcome must be four different columns."
        )

    table = pd.DataFrame({"y": outcomes(text[outcome], decimal)})
    text, table = text[table["y"].notna()], table.dropna()
    for role, name in roles.items():
        if len(blank := text.index[text[name] == ""]):
            raise InputError(f"Line {blank[0]} has no value for {name!r}.")
        table[role] = labels(text[name])
    for name in LABELS:
        column = optional(text, name)
        table[name] = labels(column[:0] if column.name in roles.values() else column)
    if cohort:
        table["cohort"] = labels(text[find_column(text, cohort)])
    table[LABELS] = table[LABELS].fillna("")
    table["excluded"] = reasons(table["excluded"])
    for name in NUMBERS:
        numbers = read_numbers(optional(text, name), decimal)
        worded = numbers.text.count() <= len(
            numbers.strays
        )  # such as low and high: not ours to read
        table[name] = np.nan if worded else numbers.require().astype(float)
    table["curve"] = ""
    if {*CORRECTIONS[0], *CORRECTIONS[1]} <= set(text):
        table[CORRECTIONS[0]] = text[CORRECTIONS[0]]
        table[CORRECTIONS[1]] = text[CORRECTIONS[1]].apply(lambda column: outcomes(column, "."))
    if (table.groupby("item")["block"].nunique() > 1).any():
        table["item"] = table["block"] + ": " + table["item"]
    if (
        version := optional(text, "version")
    ).nunique() > 1:  # people are compared within one design
        table["cohort"] += ", version " + version
    check_design(table)

    simulated = outcomes(optional(text, "simulated"), decimal).fillna(0)
    if simulated.nunique() > 1:
        raise InputError("The table mixes simulated participants with people. Analyse them apart.")
    recruiting = bool(outcomes(optional(text, "recruiting"), decimal).any())
    listed = frame[roles["variant"]] if roles["variant"] in frame else table["variant"]
    variants = ordered(table, listed, baseline)
    planned = plan == [outcome]
    return Answers(
        table, outcome, variants, bool(simulated.any()), recruiting, planned, stopping_of(text)
    )


def stopping_of(text: pd.DataFrame) -> Stopping | None:
    """Of several exports joined together, the one that allows the least."""
    stated = set(optional(text, "stopping").str.lower())
    return next((stopping for stopping in reversed(Stopping) if stopping in stated), None)


def optional(text: pd.DataFrame, name: str) -> pd.Series:
    found = matching_columns(text, name)
    return text[found[0]] if found else pd.Series("", text.index, dtype="str", name=name)


def labels(column: pd.Series) -> pd.Series:
    whole = per_distinct(column, lambda cell: re.sub(r"^(-?\d+)\.0+$", r"\1", cell))
    return read_levels(whole, case="ignore")


def reasons(column: pd.Series) -> pd.Series:
    """Other tools mark exclusions with yes or no, where ours give a reason."""
    marks = column.str.lower().replace(TRUTH)
    return column.mask(marks.isin(["0", "0.0", *MISSING]), "").mask(
        marks.isin(["1", "1.0"]), "marked"
    )


def outcomes(column: pd.Series, decimal: str | None) -> pd.Series:
    words = per_distinct(column, lambda cell: TRUTH.get(cell.lower().rstrip("."), cell))
    numbers = read_numbers(words, decimal)
    values = numbers.text.astype(float)
    right_or_wrong = str(column.name).lower() == "correct" or not words.equals(column)
    odd = pd.concat(
        [numbers.strays, column[values.notna() & ~values.isin([0, 1]) & right_or_wrong]]
    )
    if len(odd):
        wanted = "1/0, true/false or yes/no" if right_or_wrong else "numbers, true/false or yes/no"
        raise InputError(
            f"Column {column.name!r} must hold {wanted}, but line {odd.index[0]} has "
            f"{odd.iloc[0]!r}."
        )
    return values


def check_design(table: pd.DataFrame) -> None:
    for name, plural in [
        ("variant", "variants"),
        ("cohort", "cohorts"),
        ("excluded", "exclusions"),
    ]:
        counts = table.groupby("participant")[name].nunique()
        if len(torn := counts.index[counts > 1]):
            found = table.loc[table["participant"] == torn[0], name].unique()
            raise InputError(
                f"Participant {torn[0]!r} has several {plural}: {listing(found)}. Each participant "
                "must have one. If the same id means different people, make the ids distinct."
            )
    if len(again := table[table.duplicated(["participant", "item"])]):
        row = again.iloc[0]
        raise InputError(
            f"Participant {row['participant']!r} answers item {row['item']!r} again on line "
            f"{again.index[0]} ({len(again):,} repeats in all). Keep one answer to each item."
        )


def ordered(table: pd.DataFrame, listed: pd.Series, baseline: str | None) -> list[str]:
    """A categorical's order, else the study's, else alphabetical. The baseline is first."""
    ranks = table.groupby("variant")["variant_order"].min().fillna(np.inf)
    variants = sorted(ranks.index, key=lambda name: (ranks[name], name.casefold()))
    if isinstance(listed.dtype, pd.CategoricalDtype):
        declared = [str(name) for name in listed.cat.categories]
        variants = declared if set(variants) <= set(declared) else variants
    if baseline is not None and baseline not in variants:
        raise InputError(f"There is no variant {baseline!r}. The variants are {listing(variants)}.")
    return sorted(variants, key=lambda name: name != baseline)
