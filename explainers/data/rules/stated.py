"""The ties that a recipe states. Each must fit the training data, or it is probably mistyped."""

import itertools
import re

import numpy as np
import pandas as pd

from explainers.common.cells import PLAIN, level_key
from explainers.common.errors import InputError, listing
from explainers.common.sheets import matching_columns
from explainers.data.features import Category
from explainers.data.options import Column
from explainers.data.rules import expressions
from explainers.data.rules.quantities import is_quantity, last_digit
from explainers.data.rules.ties import Combinations, Formula, Order, States, Tie
from explainers.data.rules.training_rows import TrainingRows
from explainers.data.schema import Table

MOST_EXCEPTIONS = 0.05  # of the training rows, which may be slips in the data
LEEWAY = 0.02  # of a derived column's deviation: its inputs were rounded after it was computed
MOST_TOGETHER = 5  # columns in one `never`


def stated_ties(
    train: TrainingRows, given: dict[str, Column], never: list[dict[str, str]]
) -> list[Tie]:
    ties: list[Tie] = [never_together(train.space, levels) for levels in never]
    for name, column in given.items():
        if column.at_most:
            if re.fullmatch(PLAIN, column.at_most) and column.at_most not in train.space.columns:
                raise InputError(
                    f"{name!r} is to stay under {column.at_most}, which is no column. "
                    f"Give that as its highest value.",
                    option="max",
                )
            columns = quantities_named(train.space, [name, column.at_most])
            ties.append(Order(columns, train.features(columns)))
    for tie in ties:
        require_fit(tie, tie.holds(train.columns(tie.columns)))
    formulas = {name: column.formula for name, column in given.items() if column.formula}
    return ties + [formula(train, name, text) for name, text in formulas.items()]


def require_fit(tie: Tie, holds: np.ndarray) -> None:
    if (~holds).mean() > MOST_EXCEPTIONS:
        raise InputError(
            f"{(~holds).mean():.0%} of the training rows break this rule: {tie.sentence} "
            "Mend or remove it."
        )


def position_of(space: Table, name: str) -> int:
    matches = matching_columns(pd.DataFrame(columns=space.columns), name)
    if len(matches) != 1:
        raise InputError(
            f"A rule names {name!r}, which is no feature. They are {listing(space.columns)}."
        )
    return space.columns.index(matches[0])


def quantities_named(space: Table, names: list[str]) -> list[int]:
    columns = [position_of(space, name) for name in names]
    if len(set(columns)) < max(len(columns), 2):
        raise InputError(f"The rule for {names[0]!r} must name other columns, and not itself.")
    for column in columns:
        if not is_quantity(space.features[column]):
            raise InputError(f"A rule counts with {space.columns[column]!r}, which holds words.")
    return columns


def formula(train: TrainingRows, name: str, text: str) -> Formula:
    expression = expressions.parse(text)
    columns = quantities_named(train.space, [name, *expression.names])
    features = train.features(columns)
    tolerance = 0.501 * last_digit(features[0])
    tie = Formula(columns, f"{name!r} is {text}.", features, expression.compute, tolerance)
    quantities = tie.quantities(train.columns(columns))
    quantities = quantities[~np.isnan(quantities).any(1)]
    if len(quantities):
        errors = np.abs(tie.computed(quantities) - quantities[:, 0])
        require_fit(tie, errors <= tolerance + LEEWAY * quantities[:, 0].std())
    return tie


def never_together(space: Table, levels: dict[str, str]) -> Combinations:
    """Each column has three states: the levels before the named one, it, and those after it."""
    if not 2 <= len(levels) <= MOST_TOGETHER:
        raise InputError(f"Each entry of `never` must name 2 to {MOST_TOGETHER} columns.")
    columns = [position_of(space, name) for name in levels]
    states = []
    for column, level in zip(columns, levels.values(), strict=True):
        at = level_position(space, column, level)
        states.append(States(np.array([-np.inf, at, at + 1]), np.array([at - 1, at, np.inf])))
    combinations = np.array(list(itertools.product(range(3), repeat=len(columns))))
    conditions = " and ".join(f"{name!r} {level!r}" for name, level in levels.items())
    allowed = combinations[(combinations != 1).any(1)]
    return Combinations(columns, f"No row has {conditions}.", states, allowed)


def level_position(space: Table, column: int, level: str) -> int:
    feature = space.features[column]
    if not isinstance(feature, Category):
        raise InputError(f"`never` takes categories, and {feature.name!r} is none.")
    if level in feature.levels:
        return feature.levels.index(level)
    keys = [level_key(each) for each in feature.levels]
    if level_key(level) not in keys:
        raise InputError(
            f"Column {feature.name!r} has no level {level!r}. It has {listing(feature.levels)}."
        )
    return keys.index(level_key(level))
