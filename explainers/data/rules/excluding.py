"""Finds values that exclude each other: no meal and a dessert, a sibling and travelling alone."""

import itertools

import numpy as np

from explainers.data.features import Category, Number
from explainers.data.rules.determining import surprise
from explainers.data.rules.limits import unknown_value
from explainers.data.rules.ties import Combinations, States
from explainers.data.rules.training_rows import TrainingRows

FADING = 0.15  # of its expected count: a combination this rare shows a slope, and not a wall
MOST_TRIPLES = 2000  # combinations of three columns' states


def impossible(counts: np.ndarray, evidence: float) -> np.ndarray:
    """Which cells of a table of counts are too empty for chance. `evidence` is a -log chance."""
    is_empty = counts == 0
    is_unlikely = np.maximum(surprise_if_empty(counts), surprise_if_empty(counts.T).T) > evidence
    # Where counts dwindle towards an empty cell from both sides, it is only the end of a tail.
    expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
    is_fading = ~is_empty & (counts < FADING * expected)
    is_in_a_tail = np.outer(is_fading.any(1), is_fading.any(0))
    is_implied = implies(counts, evidence)[:, None] | implies(counts.T, evidence)
    return is_empty & ((is_unlikely & ~is_in_a_tail) | is_implied)


def surprise_if_empty(counts: np.ndarray) -> np.ndarray:
    """For each cell, -log of the chance that all of its row would miss its column."""
    shares = counts.sum(0) / counts.sum()
    return -np.outer(counts.sum(1), np.log1p(-shares))


def implies(counts: np.ndarray, evidence: float) -> np.ndarray:
    """Whether (rows,) each row's state always meets the same column's, too often for chance."""
    has_one_partner = (counts > 0).sum(1) == 1
    shares = counts.sum(0) / counts.sum()
    partner_shares = shares[counts.argmax(1)]
    repeats = counts.sum(1) - 1
    return has_one_partner & (-repeats * np.log(partner_shares) > evidence)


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


def allowed_cells(pair: Combinations) -> np.ndarray:
    """(states, states)"""
    allowed = np.zeros([len(states.low) for states in pair.states], bool)
    allowed[*pair.allowed.T] = True
    return allowed


def goes_further(pair: Combinations, other: Combinations) -> bool:
    """Whether it rules out any values that another tie of the same columns allows."""
    ruled_out = np.nonzero(~allowed_cells(pair))
    examples = [states.low[each] for states, each in zip(pair.states, ruled_out, strict=True)]
    return bool(other.holds(np.column_stack(examples)).any())


def is_only_of_gaps(pair: Combinations, unknown: np.ndarray) -> bool:
    """Whether all that matters is which of the two is known. `unknown` is (2,)."""
    allowed = allowed_cells(pair)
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
                states_by_column = partners.setdefault(pair.columns[own], {})
                states_by_column.setdefault(pair.columns[other], pair.states[other])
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
