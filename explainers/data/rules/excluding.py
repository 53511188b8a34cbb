"""Finds values that exclude each other: no meal and a dessert, a sibling and travelling alone."""

import itertools

import numpy as np
import pandas as pd

from explainers.data.features import Category, Number
from explainers.data.rules.determining import surprise
from explainers.data.rules.limits import UNKNOWN, unknown_value
from explainers.data.rules.ties import Combinations, States
from explainers.data.rules.training_rows import TrainingRows

PILE = 0.05  # the share of the rows from which one value of a number, such as 0, is a state
FADING = 0.15  # of its expected count: a combination this rare shows a slope, and not a wall
MOST_TRIPLES = 2000  # combinations of three columns' states


def piled_states(values: np.ndarray) -> States:
    """A number is not known, or else below, at or above its commonest value."""
    distinct, counts = np.unique(values, return_counts=True)
    is_alone = distinct == UNKNOWN
    counts[is_alone] = 0
    if counts.max() >= PILE * len(values):
        is_alone[counts.argmax()] = True
    starts = np.flatnonzero(is_alone | np.append(True, is_alone[:-1]))
    return States(distinct[starts], distinct[np.append(starts[1:], len(distinct)) - 1])


def cut_states(values: np.ndarray, levels: np.ndarray) -> States | None:
    """The ranges of a number that no level reaches across, if there are several."""
    is_known = values != UNKNOWN
    ranges = pd.Series(values[is_known]).groupby(levels[is_known]).agg(["min", "max"])
    low, high = ranges.sort_values("min").to_numpy().T
    high = np.maximum.accumulate(high)
    starts = np.flatnonzero(np.append(True, low[1:] > high[:-1]))
    if len(starts) < 2:
        return None
    gap = [] if is_known.all() else [UNKNOWN]
    ends = np.append(starts[1:], len(low)) - 1
    return States(np.append(gap, low[starts]), np.append(gap, high[ends]))


def impossible(counts: np.ndarray, evidence: float) -> np.ndarray:
    """Which cells of a table of counts are too empty for chance. `evidence` is a -log chance."""
    by_row = counts.sum(1, keepdims=True)
    by_column = counts.sum(0, keepdims=True)
    shares = by_column / counts.sum()
    expected = by_row * shares
    is_empty = counts == 0
    # Where counts dwindle towards the empty cell from both sides, it is only the end of a tail.
    is_fading = ~is_empty & (counts < FADING * expected)
    is_a_wall = ~(is_fading.any(1, keepdims=True) & is_fading.any(0, keepdims=True))
    is_missed = np.maximum(
        -by_row * np.log1p(-shares), -by_column * np.log1p(-by_row / counts.sum())
    )
    has_one_partner = implies(counts, evidence)[:, None] | implies(counts.T, evidence)
    return is_empty & ((is_a_wall & (is_missed > evidence)) | has_one_partner)


def implies(counts: np.ndarray, evidence: float) -> np.ndarray:
    """Whether (rows,) each row's state always meets the same column's, too often for chance."""
    shares = counts.sum(0) / counts.sum()
    surprises = -(counts.sum(1) - 1) * np.log(shares[counts.argmax(1)])
    return ((counts > 0).sum(1) == 1) & (surprises > evidence)


def exclusion(
    train: TrainingRows, columns: list[int], states: list[States], evidence: float
) -> Combinations | None:
    sizes = [len(each.low) for each in states]
    if min(sizes) < 2:
        return None
    first, second = map(States.of, states, map(train.column, columns))
    counts = np.bincount(first * sizes[1] + second, minlength=np.prod(sizes)).reshape(sizes)
    if counts.all() or not (is_impossible := impossible(counts, evidence)).any():
        return None
    expected = np.outer(counts.sum(1), counts.sum(0))
    example = np.unravel_index((expected * is_impossible).argmax(), sizes)
    one, other = map(described, train.features(columns), states, example)
    count = int(is_impossible.sum())
    which = f"{count:,} combinations, such as " if count > 1 else ""
    names = " and ".join(map(repr, train.names(columns)))
    sentence = f"{names} rule out {which}{one} with {other}."
    return Combinations(columns, sentence, states, np.argwhere(~is_impossible))


def described(feature: Number | Category, states: States, state: int) -> str:
    ends = [states.low[state], states.high[state]]
    if ends[0] == unknown_value(feature):
        return "not known"
    low, high = feature.text(ends)
    if isinstance(feature, Category):
        return repr(low)
    return low if low == high else f"{low} to {high}"


def is_only_of_gaps(pair: Combinations, unknown: np.ndarray) -> bool:
    """Whether all that matters is which of the two is known. `unknown` is (2,)."""
    allowed = np.zeros([len(states.low) for states in pair.states], bool)
    allowed[*pair.allowed.T] = True
    first, second = (
        states.low != value for states, value in zip(pair.states, unknown, strict=True)
    )
    by_first = np.unique(allowed[first], axis=0)
    by_second = np.unique(allowed[:, second], axis=1)
    return len(by_first) <= 1 and by_second.shape[1] <= 1


def triples(train: TrainingRows, pairs: list[Combinations], evidence: float) -> list[Combinations]:
    """Categories that follow from two columns, each of which excludes some of their levels."""
    partners: dict[int, dict[int, States]] = {}
    for pair in pairs:
        for own, other in [(0, 1), (1, 0)]:
            if isinstance(train.space.features[pair.columns[own]], Category):
                partners.setdefault(pair.columns[own], {})[pair.columns[other]] = pair.states[other]
    found: dict[frozenset[int], Combinations] = {}
    for follower, states in partners.items():
        levels = States.each(train.column(follower))
        for first, second in itertools.combinations(states, 2):
            columns = [first, second, follower]
            if tie := triple(train, columns, [states[first], states[second], levels], evidence):
                found.setdefault(frozenset(columns), tie)
    return list(found.values())


def triple(
    train: TrainingRows, columns: list[int], states: list[States], evidence: float
) -> Combinations | None:
    """Of two states that never met, the level may be any that each has been seen with."""
    sizes = [len(each.low) for each in states]
    if np.prod(sizes) > MOST_TRIPLES:
        return None
    first, second, follower = map(States.of, states, map(train.column, columns))
    groups = first * sizes[1] + second
    if any(surprise(groups, follower, within) <= evidence for within in (first, second)):
        return None
    seen = np.zeros(sizes, bool)
    seen[first, second, follower] = True
    seen_apart = seen.any(0, keepdims=True) & seen.any(1, keepdims=True)
    allowed = np.where(seen.any(2, keepdims=True), seen, seen_apart)
    one, other, derived = train.names(columns)
    sentence = f"{one!r} and {other!r} together determine {derived!r}."
    return Combinations(columns, sentence, states, np.argwhere(allowed))
