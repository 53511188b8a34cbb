"""Checks a table of answers and brings it into the one form that the rest of analysis reads."""

from dataclasses import dataclass, replace

import pandas as pd

from analysis.stopping import Stopping
from analysis.tables.columns import (
    optional_column,
    read_exclusions,
    read_labels,
    read_optional_numbers,
    read_outcomes,
)
from analysis.tables.design import check_design, declared_variants, ordered_variants
from explainers.common.cells import decimal_mark
from explainers.common.errors import InputError
from explainers.common.sheets import as_text, find_column

LABELS = ["cohort", "block", "answer", "truth", "excluded"]
NUMBERS = ["seconds", "confidence", "chance", "variant_order"]

# A study in which people correct a concept model has all of these, and any other ignores them.
CORRECTION_TEXTS = ["measure", "curve", "oracle_curve"]
CORRECTION_COUNTS = ["checks", "helpful", "harmful", "cannot_tell"]


@dataclass(frozen=True)
class Answers:
    """`table` has participant, variant, item, the outcome as y, and each of LABELS and NUMBERS.

    A label that the source lacks is empty, and such a number is NaN.
    """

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
    def is_accuracy(self) -> bool:
        return self.outcome.lower() == "correct"

    @property
    def mean_label(self) -> str:
        """What headings and axes call the mean of the outcome."""
        return "Accuracy" if self.is_accuracy else f"Mean {self.outcome}"

    @property
    def included(self) -> pd.DataFrame:
        return self.table[self.table["excluded"] == ""]


def answers_from(frame: pd.DataFrame, recruiting: bool = False, **columns: str | None) -> Answers:
    """`tidy` for a caller's options: None is the default, and `recruiting` overrules the table."""
    given = {name: value for name, value in columns.items() if value is not None}
    answers = tidy(frame, **given)
    if recruiting:
        return replace(answers, recruiting=True)
    return answers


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
    planned_outcome = planned_outcome_of(text)
    outcome = find_column(text, outcome or planned_outcome or "correct")
    key_columns = {
        "participant": find_column(text, participant),
        "variant": find_column(text, variant),
        "item": find_column(text, item),
    }
    if len({outcome, *key_columns.values()}) < 4:
        raise InputError(
            "The participant, variant, item and outcome must be four different columns."
        )

    outcomes = read_outcomes(text[outcome], decimal)
    text = text[outcomes.notna()]
    columns = {"y": outcomes.dropna()}
    columns |= required_labels(text, key_columns)
    columns |= optional_labels(text, cohort, taken=list(key_columns.values()))
    for name in NUMBERS:
        columns[name] = read_optional_numbers(optional_column(text, name), decimal)
    columns |= correction_columns(text)

    table = pd.DataFrame(columns)
    table["item"] = distinct_items(table)
    table["cohort"] = cohorts_by_version(table["cohort"], optional_column(text, "version"))
    check_design(table)

    simulated = is_simulated(text, decimal)
    recruiting = is_recruiting(text, decimal)
    declared = declared_variants(frame, key_columns["variant"])
    return Answers(
        table=table,
        outcome=outcome,
        variants=ordered_variants(table, declared, baseline),
        simulated=simulated,
        recruiting=recruiting,
        planned=outcome == planned_outcome,
        stopping=stopping_of(text),
    )


def required_labels(text: pd.DataFrame, key_columns: dict[str, str]) -> dict[str, pd.Series]:
    columns = {}
    for role, name in key_columns.items():
        blank_lines = text.index[text[name] == ""]
        if not blank_lines.empty:
            raise InputError(f"Line {blank_lines[0]} has no value for {name!r}.")
        columns[role] = read_labels(text[name])
    return columns


def optional_labels(
    text: pd.DataFrame, cohort: str | None, taken: list[str]
) -> dict[str, pd.Series]:
    """A column that is `taken` as the participant, variant or item is not read a second time."""
    columns = {}
    for name in LABELS:
        column = optional_column(text, name)
        if column.name in taken:
            columns[name] = pd.Series("", text.index, dtype="str")
        else:
            columns[name] = read_labels(column)
    if cohort:
        columns["cohort"] = read_labels(text[find_column(text, cohort)])
    columns["excluded"] = read_exclusions(columns["excluded"])
    return columns


def correction_columns(text: pd.DataFrame) -> dict[str, pd.Series]:
    """There is always a `curve`. It is empty for an answer that involved no corrections."""
    if not {*CORRECTION_TEXTS, *CORRECTION_COUNTS} <= set(text.columns):
        return {"curve": pd.Series("", text.index, dtype="str")}
    texts = {name: text[name] for name in CORRECTION_TEXTS}
    counts = {name: read_outcomes(text[name], decimal=".") for name in CORRECTION_COUNTS}
    return texts | counts


def distinct_items(table: pd.DataFrame) -> pd.Series:
    """Where blocks reuse ids, the block becomes part of each item's id."""
    blocks_per_item = table.groupby("item")["block"].nunique()
    if (blocks_per_item > 1).any():
        return table["block"] + ": " + table["item"]
    return table["item"]


def cohorts_by_version(cohorts: pd.Series, versions: pd.Series) -> pd.Series:
    """People are compared within one design, so each version has cohorts of its own."""
    if versions.nunique() > 1:
        return cohorts + ", version " + versions
    return cohorts


def planned_outcome_of(text: pd.DataFrame) -> str | None:
    if text.empty:
        return None
    return str(optional_column(text, "planned_outcome").iloc[0])


def is_simulated(text: pd.DataFrame, decimal: str | None) -> bool:
    flags = read_outcomes(optional_column(text, "simulated"), decimal).fillna(0)
    if flags.nunique() > 1:
        raise InputError("The table mixes simulated participants with people. Analyse them apart.")
    return bool(flags.any())


def is_recruiting(text: pd.DataFrame, decimal: str | None) -> bool:
    flags = read_outcomes(optional_column(text, "recruiting"), decimal)
    return bool(flags.any())


def stopping_of(text: pd.DataFrame) -> Stopping | None:
    """Of several exports joined together, the one that allows the least."""
    stated = set(optional_column(text, "stopping").str.lower().unique())
    for stopping in reversed(Stopping):
        if stopping in stated:
            return stopping
    return None
