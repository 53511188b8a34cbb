"""Finds columns that determine others: a code and its name, a city and its state, x and log x."""

import numpy as np
import pandas as pd

from explainers.common.errors import listing
from explainers.data.features import Number
from explainers.data.rules.ties import Combinations, States
from explainers.data.rules.training_rows import TrainingRows

GLANCE = 300  # rows, which are enough to dismiss most pairs
FEWEST_STEPS = 10  # distinct values in each of two numbers that rise together
FEWEST_REPEATS = 3  # of a number's values; with fewer it only marks a person who was seen twice
MOST_COMBINATIONS = 600  # of more, a sample is kept for changed rows to choose among


def surprise(groups: np.ndarray, values: np.ndarray, within: np.ndarray | None = None) -> float:
    """-log of the chance that each group's rows agree on their value; zero if they don't.

    By chance, values are drawn as they occur `within` the same part of the rows. All are (n,).
    """
    if not are_agreed(groups, values):
        return 0.0
    _, first = np.unique(groups, return_index=True)
    value_codes, distinct = pd.factorize(values)
    parts = np.zeros_like(value_codes) if within is None else within
    cells, _ = pd.factorize(parts * len(distinct) + value_codes)
    logs = np.log(np.bincount(cells)[cells] / np.bincount(parts)[parts])
    return float(logs[first].sum() - logs.sum())


def are_agreed(groups: np.ndarray, values: np.ndarray) -> bool:
    order = groups.argsort()
    return not (np.diff(values[order])[np.diff(groups[order]) == 0]).any()


def determines(train: TrainingRows, leader: int, follower: int, evidence: float) -> bool:
    rows = train.known([leader, follower])
    if len(rows) < FEWEST_STEPS:
        return False
    is_number = [isinstance(each, Number) for each in train.features([leader, follower])]
    if all(is_number) and move_together(*rows.T):
        return True
    if not are_agreed(*rows[:GLANCE].T) or surprise(*rows.T) <= evidence:
        return False
    return not is_number[0] or len(rows) >= FEWEST_REPEATS * len(np.unique(rows[:, 0]))


def move_together(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether the second never falls as the first rises, or never rises."""
    second = second * np.sign(second[first.argmax()] - second[first.argmin()])
    if not is_sorted_by(first[:GLANCE], second[:GLANCE]):
        return False
    has_steps = min(len(np.unique(first)), len(np.unique(second))) >= FEWEST_STEPS
    return has_steps and is_sorted_by(first, second)


def is_sorted_by(first: np.ndarray, second: np.ndarray) -> bool:
    return bool((np.diff(second[np.lexsort([second, first])]) >= 0).all())


def lookups(train: TrainingRows, followers: dict[int, set[int]]) -> list[Combinations]:
    """For each leader with its followers, the values that occur together."""
    groups: list[list[int]] = []
    for leader in sorted(followers, key=lambda leader: -len(followers[leader])):
        columns = [leader, *sorted(followers[leader])]
        if not any(set(columns) <= set(group) for group in groups):
            groups.append(columns)
    return [lookup(train, columns, followers) for columns in groups]


def lookup(train: TrainingRows, columns: list[int], followers: dict[int, set[int]]) -> Combinations:
    seen = pd.DataFrame(train.columns(columns)).drop_duplicates()
    seen = seen.sort_values(list(seen.columns)).to_numpy()
    kept = np.linspace(0, len(seen) - 1, min(len(seen), MOST_COMBINATIONS)).round().astype(int)
    states = [States.each(column) for column in seen[kept].T]
    allowed = np.column_stack(list(map(States.of, states, seen[kept].T)))

    leader, *others = train.names(columns)
    if all(columns[0] in followers.get(column, ()) for column in columns[1:]):
        sentence = f"{leader!r} goes hand in hand with {listing(others)}."
    else:
        sentence = f"{leader!r} determines {listing(others)}."
    return Combinations(columns, sentence, states, allowed)
