"""The rules of a table: those that its recipe states, and those that all its training rows keep.

A tie counts as found only if chance would hardly give it. So a combination that is merely rare,
or whose parts are, stays possible: that is where a model has most to learn.
"""

import itertools
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from explainers.data.features import Category, Number
from explainers.data.matrices import Matrix
from explainers.data.options import Column
from explainers.data.rules import arithmetic, determining, excluding
from explainers.data.rules.keeping import Rules
from explainers.data.rules.limits import UNKNOWN, Limits
from explainers.data.rules.stated import stated_ties
from explainers.data.rules.ties import Combinations, Order, States, Tie
from explainers.data.rules.training_rows import TrainingRows
from explainers.data.schema import Table

FALSE_ALARM = 0.01  # the chance of finding any tie in a table that has none
SAMPLE_ROWS = 10_000  # in which ties are looked for, before all rows must confirm them
SAMPLE_CELLS = 13_000_000  # enough rows for a formula among the most columns that a table may have
PARTNERS = 20  # in a wider table, each column is tried with so many that resemble it most
COMMON_LEVELS = 6  # of a category, by which resemblance is judged


def rules_of(
    space: Table, values: Matrix, given: dict[str, Column], never: list[dict[str, str]]
) -> Rules:
    limits = Limits.of(space, values, given)
    train = TrainingRows.of(space, values)
    sample = train.sample(min(SAMPLE_ROWS, SAMPLE_CELLS // len(space.features)))
    stated = stated_ties(sample, given, never)
    free = [
        position
        for position, name in enumerate(space.columns)
        if not given.get(name, Column()).independent
    ]
    found = [tie for tie in found_ties(train, sample, free, limits) if not is_among(tie, stated)]
    return Rules(space, limits, stated + found, len(stated), per_deviation(sample))


def is_among(tie: Tie, others: list[Tie]) -> bool:
    """Whether one of them is of the same kind, and about the same columns."""
    alike = [other for other in others if type(other) is type(tie)]
    return not isinstance(tie, Combinations) and any(
        set(tie.columns) == set(other.columns) for other in alike
    )


def per_deviation(train: TrainingRows) -> np.ndarray:
    scales = np.zeros(len(train.space.features))
    for position, feature in enumerate(train.space.features):
        known = train.known([position])
        if isinstance(feature, Number) and len(known):
            scales[position] = 1 / (known.std() or 1)
    return scales


def found_ties(
    train: TrainingRows, sample: TrainingRows, columns: list[int], limits: Limits
) -> list[Tie]:
    pairs = likely_pairs(sample, columns)
    if not pairs:
        return []
    widths = [max(width, 2) for width in train.space.widths]
    tests = sum(widths[first] * widths[second] for first, second in pairs)
    evidence = float(np.log(tests / FALSE_ALARM))

    search = PairSearch(sample, evidence)
    pairs = [pair for pair in pairs if search.examine(*pair)]
    if len(sample) < len(train):
        search = PairSearch(train, evidence)
        for pair in pairs:
            search.examine(*pair)
    lookups = determining.lookups(train, search.followers)
    breakable = [pair for pair in search.exclusions if can_be_broken(pair, limits[pair.columns])]
    exclusions = [
        pair
        for pair in breakable
        if not any(set(pair.columns) <= set(lookup.columns) for lookup in lookups)
    ]
    triples = excluding.triples(train, breakable, evidence)
    formulas = arithmetic.formulas(train, sample, columns)
    return [*lookups, *exclusions, *triples, *search.orders, *formulas]


def can_be_broken(pair: Combinations, limits: Limits) -> bool:
    gaps_may_change = (limits.may_fill | limits.may_erase).any()
    return bool(gaps_may_change or not excluding.is_only_of_gaps(pair, limits.unknown))


@dataclass
class PairSearch:
    """Gathers what ties pairs of columns."""

    train: TrainingRows
    evidence: float  # the -log chance that a tie must have by luck
    followers: dict[int, set[int]] = field(default_factory=dict)  # of each column that has any
    exclusions: list[Combinations] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    states: dict[int, States] = field(default_factory=dict)

    def examine(self, first: int, second: int) -> bool:
        """Whether anything ties the two."""
        for number, category in [(first, second), (second, first)]:
            cut = self.cut(number, category)
            if cut and not determining.determines(self.train, category, number, self.evidence):
                self.exclusions.append(cut)
                return True
        leads = [self.leads(first, second), self.leads(second, first)]
        if any(leads):
            return True
        states = [self.states_of(first), self.states_of(second)]
        exclusion = excluding.exclusion(self.train, [first, second], states, self.evidence)
        order = arithmetic.order(self.train, [first, second], self.evidence)
        self.exclusions += filter(None, [exclusion])
        self.orders += filter(None, [order])
        return bool(exclusion or order)

    def cut(self, number: int, category: int) -> Combinations | None:
        """Where levels are ranges of a number, as age groups are."""
        match self.train.features([number, category]):
            case [Number(), Category()]:
                ranges = excluding.cut_states(
                    self.train.column(number), self.train.column(category)
                )
                if ranges:
                    states = [ranges, self.states_of(category)]
                    return excluding.exclusion(
                        self.train, [number, category], states, self.evidence
                    )
        return None

    def leads(self, leader: int, follower: int) -> bool:
        is_so = determining.determines(self.train, leader, follower, self.evidence)
        if is_so:
            self.followers.setdefault(leader, set()).add(follower)
        return is_so

    def states_of(self, column: int) -> States:
        if column not in self.states:
            is_number = isinstance(self.train.space.features[column], Number)
            part = excluding.piled_states if is_number else States.each
            self.states[column] = part(self.train.column(column))
        return self.states[column]


def likely_pairs(train: TrainingRows, columns: list[int]) -> list[tuple[int, int]]:
    if len(columns) <= PARTNERS + 1:
        return list(itertools.combinations(columns, 2))
    signals = [signals_of(train, column) for column in columns]
    starts = np.cumsum([0, *(len(each) for each in signals[:-1])])
    with np.errstate(invalid="ignore"):  # a signal that never varies
        strengths = np.abs(np.nan_to_num(np.corrcoef(np.vstack(signals), dtype=np.float32)))
    for axis in (0, 1):
        strengths = np.maximum.reduceat(strengths, starts, axis)
    np.fill_diagonal(strengths, -1)
    closest = np.array(columns)[np.argsort(-strengths, axis=1)[:, :PARTNERS]].tolist()
    pairs = {
        (min(column, other), max(column, other))
        for column, others in zip(columns, closest, strict=True)
        for other in others
    }
    return sorted(pairs)


def signals_of(train: TrainingRows, position: int) -> np.ndarray:
    """(signals, n): a number's ranks, and marks for a column's commonest values."""
    column = pd.Series(train.column(position))
    common = column.value_counts().index
    if isinstance(train.space.features[position], Category):
        return np.array([column == level for level in common[:COMMON_LEVELS]], np.float32)
    return np.array([column.rank(), column == common[0], column == UNKNOWN], np.float32)
