"""Finds decisions made with advice in a table of text, whoever collected them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.tables import reliance
from analysis.tables.columns import (
    optional_column,
    read_labels,
    read_optional_numbers,
    read_outcomes,
)
from explainers.common.cells import read_numbers
from explainers.common.errors import InputError
from explainers.common.sheets import matching_columns

NO_ANSWER = ["", "na", "n/a", "nan", "<na>"]  # "none" may be a class
MOST_CODED_CLASSES = 10
OBSERVED = ["advised", "opened", "opened_after", "timed_out"]
CHANCES = ["probability", "initial_probability"]


def decisions_in(text: pd.DataFrame, decimal: str | None, taken: Sequence[str]) -> pd.DataFrame:
    """For each line that is a decision: its measures, `is_class` and what was observed.

    A column `advice` that is `taken` as a factor, or holds other things than `answer`, is none.
    """
    advice = matching_columns(text, "advice")
    if not advice or advice[0] in taken or not matching_columns(text, "answer"):
        return pd.DataFrame()
    is_export = bool(matching_columns(text, "planned_outcome"))
    if is_export:  # in which a column of that name may also be a question after each trial
        has_ours = matching_columns(text, "advice_confidence")
        return of_export(text[text[advice[0]] != ""], decimal) if has_ours else pd.DataFrame()
    return from_elsewhere(text, decimal)


def cells_of(text: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: optional_column(text, name) for name in reliance.ANSWERS})


def facts_in(text: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """The columns of numbers beside the answers."""
    facts = {
        name: read_optional_numbers(optional_column(text, name), decimal)
        for name in [*reliance.NUMBERS, "opened_after"]
    }
    for name in ["correct", "advised", "opened", "timed_out"]:
        facts[name] = read_outcomes(optional_column(text, name), decimal)
    for name in CHANCES:
        facts[name] = as_share(facts[name].rename(name))
    return pd.DataFrame(facts)


def as_share(chances: pd.Series) -> pd.Series:
    impossible = chances[(chances < 0) | (chances > 100)]
    if len(impossible):
        raise InputError(
            f"Column {chances.name!r} must run from 0 to 1, or to 100, but line "
            f"{impossible.index[0]} has {impossible.iloc[0]:g}."
        )
    return chances / 100 if chances.max() > 1 else chances


def of_export(text: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    text = text[optional_column(text, "role").isin(["", "question"])]
    facts = facts_in(text, decimal)
    cells = cells_of(text)
    is_class = facts["tolerance"].isna()
    numbers = cells.mask(is_class, "", axis=0).apply(as_numbers, decimal=decimal)
    return measured(cells.replace("", np.nan), numbers, facts, is_class)


def as_numbers(column: pd.Series, decimal: str | None) -> pd.Series:
    return read_numbers(column, decimal).require().astype(float)


def from_elsewhere(text: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """Whole numbers with few values are classes, unless a `tolerance` above 0 says otherwise."""
    cells = cells_of(text).apply(lambda column: column.mask(column.str.lower().isin(NO_ANSWER), ""))
    cells = cells[(cells != "").any(axis=1)]
    facts = facts_in(text.loc[cells.index], decimal)
    spellings = read_labels(cells.stack().rename("answer"))  # one for all four columns
    labels = spellings.unstack().reindex(columns=reliance.ANSWERS).replace("", np.nan)
    if are_numbers(cells["answer"], decimal) and are_numbers(cells["advice"], decimal):
        numbers = cells.apply(as_numbers, decimal=decimal)
        is_class = (facts["tolerance"] == 0).mask(facts["tolerance"].isna(), are_codes(numbers))
        return measured(labels, numbers, facts, is_class.astype(bool))
    if not labels["advice"].dropna().isin(labels["answer"]).any():
        return pd.DataFrame()
    if labels["truth"].notna().any() and not labels["truth"].dropna().isin(labels["answer"]).any():
        labels["truth"] = np.nan  # it is coded in another way, and would make every answer wrong
    numbers = pd.DataFrame(np.nan, labels.index, reliance.ANSWERS)
    return measured(labels, numbers, facts, pd.Series(True, labels.index))


def are_numbers(column: pd.Series, decimal: str | None) -> bool:
    numbers = read_numbers(column, decimal)
    return bool(numbers.text.count() > 10 * len(numbers.strays))


def are_codes(numbers: pd.DataFrame) -> bool:
    values = numbers.stack().dropna().unique()
    return len(values) <= MOST_CODED_CLASSES and bool((values % 1 == 0).all())


def measured(
    labels: pd.DataFrame, numbers: pd.DataFrame, facts: pd.DataFrame, is_class: pd.Series
) -> pd.DataFrame:
    measures = reliance.derived(labels, numbers.join(facts), is_class)
    observed = facts[[*OBSERVED, *CHANCES]]
    return measures.join(observed).assign(
        is_class=is_class,
        has_advice=labels["advice"].notna(),
        has_both_answers=labels[["initial", "advice", "answer"]].notna().all(axis=1),
        has_answer=labels["answer"].notna(),
    )
