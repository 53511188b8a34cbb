"""Finds decisions made with advice in a table of text, whoever collected them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.tables.columns import (
    optional_column,
    read_labels,
    read_optional_numbers,
    read_outcomes,
)
from analysis.tables.decision_measures import ANSWERS, NUMBERS, derived, equal
from analysis.tables.multiple_choice import holds_choices, in_one_order
from explainers.common.cells import read_numbers
from explainers.common.errors import InputError, listing
from explainers.common.sheets import matching_columns

NO_ANSWER = ["", "na", "n/a", "nan", "<na>"]  # "none" may be a class
MOST_CODED_CLASSES = 10
MOST_CONTRADICTED = 0.05  # the share of `correct` that may be scored otherwise than by `truth`
OBSERVED = ["advised", "opened", "opened_after", "timed_out"]
CHANCES = ["probability", "initial_probability"]


def decisions_in(text: pd.DataFrame, decimal: str | None, factors: Sequence[str]) -> pd.DataFrame:
    """For each line that is a decision: its measures, `is_class` and what was observed."""
    if not (matching_columns(text, "advice") and matching_columns(text, "answer")):
        return pd.DataFrame()
    if matching_columns(text, "planned_outcome"):  # an export, whose `advice` may be from an `ask`
        is_ours = matching_columns(text, "advice_confidence")
        return from_export(text, decimal) if is_ours else pd.DataFrame()
    return pd.DataFrame() if names_a_condition(text, factors) else from_elsewhere(text, decimal)


def names_a_condition(text: pd.DataFrame, factors: Sequence[str]) -> bool:
    """Whether `advice` says only which variants had some."""
    advice = optional_column(text, "advice")
    per_variant = advice.groupby([text[factor] for factor in factors]).nunique()
    is_constant = (per_variant <= 1).all() and not matching_columns(text, "initial")
    return advice.name in factors or bool(is_constant)


def cells_of(text: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: optional_column(text, name) for name in ANSWERS})


def facts_in(text: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """The columns of numbers beside the answers."""
    facts = {
        name: read_optional_numbers(optional_column(text, name), decimal)
        for name in [*NUMBERS, "opened_after"]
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


def as_numbers(column: pd.Series, decimal: str | None) -> pd.Series:
    return read_numbers(column, decimal).require().astype(float)


def from_export(text: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    is_scored = optional_column(text, "role").isin(["", "question"])
    text = text[is_scored & (optional_column(text, "advice") != "")]
    if text.empty:
        return pd.DataFrame()
    facts = facts_in(text, decimal)
    cells = cells_of(text)
    is_class = facts["tolerance"].isna()
    numbers = cells.mask(is_class, "", axis=0).apply(as_numbers, decimal=decimal)
    return measured(cells.replace("", np.nan), numbers, facts, is_class)


def from_elsewhere(text: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """Whole numbers with few values are classes, unless a `tolerance` above 0 says otherwise."""
    cells = cells_of(text).apply(lambda column: column.mask(column.str.lower().isin(NO_ANSWER), ""))
    cells = cells[(cells != "").any(axis=1)]
    if (cells["advice"] == "").all():
        return pd.DataFrame()
    facts = facts_in(text.loc[cells.index], decimal)
    spellings = read_labels(cells.stack().rename("answer"))  # one for all four columns
    has_choices = holds_choices(spellings, decimal=None)
    if has_choices:
        spellings = in_one_order(spellings)
    labels = spellings.unstack().reindex(columns=ANSWERS).replace("", np.nan)

    numbers = pd.DataFrame(np.nan, labels.index, ANSWERS)
    is_class = pd.Series(True, labels.index)
    if not has_choices and all(are_numbers(cells[name], decimal) for name in ["answer", "advice"]):
        numbers = cells.apply(as_numbers, decimal=decimal)
        is_class = (facts["tolerance"] == 0) | (facts["tolerance"].isna() & are_codes(numbers))
    require_one_coding(labels[is_class], facts["correct"][is_class])
    return measured(labels, numbers, facts, is_class)


def are_numbers(column: pd.Series, decimal: str | None) -> bool:
    numbers = read_numbers(column, decimal)
    return bool(numbers.text.count() > 10 * len(numbers.strays))


def are_codes(numbers: pd.DataFrame) -> bool:
    values = numbers.stack().dropna().unique()
    return len(values) <= MOST_CODED_CLASSES and bool((values % 1 == 0).all())


def require_one_coding(labels: pd.DataFrame, correct: pd.Series) -> None:
    """Classes of 0 and 1 beside classes of 1 and 2 would make right answers look wrong."""
    classes = {name: set(labels[name].dropna()) for name in ANSWERS if labels[name].notna().any()}
    for first, second in combinations(classes, 2):
        if are_other_codings(classes[first], classes[second]):
            raise InputError(
                f"Column {first!r} has {listing(sorted(classes[first]), 4)}, but {second!r} has "
                f"{listing(sorted(classes[second]), 4)}. Code them alike."
            )
    contradicts = (equal(labels["answer"], labels["truth"]) - correct).abs()
    if contradicts.mean() > MOST_CONTRADICTED:
        raise InputError(
            f"On line {contradicts.idxmax()}, 'correct' contradicts 'answer' and 'truth'."
        )


def are_other_codings(first: set[str], second: set[str]) -> bool:
    is_shifted = 1 < len(first) == len(second) <= MOST_CODED_CLASSES and first != second
    return is_shifted or (first.isdisjoint(second) and len(first | second) > 2)


def measured(
    labels: pd.DataFrame, numbers: pd.DataFrame, facts: pd.DataFrame, is_class: pd.Series
) -> pd.DataFrame:
    measures = derived(labels, numbers.join(facts), is_class)
    return measures.join(facts[[*OBSERVED, *CHANCES, "tolerance"]]).assign(
        is_class=is_class,
        has_advice=labels["advice"].notna(),
        has_both_answers=labels[["initial", "advice", "answer"]].notna().all(axis=1),
        has_answer=labels["answer"].notna(),
    )
