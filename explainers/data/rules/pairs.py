"""Chooses pairs of columns, and puts each through the tests for a tie."""

import itertools
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from explainers.data.features import Category
from explainers.data.rules import arithmetic, determining, excluding, parting
from explainers.data.rules.limits import UNKNOWN
from explainers.data.rules.ties import Combinations, Order, States
from explainers.data.rules.training_rows import TrainingRows

PARTNERS = 20  # in a wider table, each column is tried with so many that resemble it most
COMMON_LEVELS = 6  # of a category, by which resemblance is judged


@dataclass
class PairSearch:
    """Gathers what ties pairs of columns."""

    train: TrainingRows
    evidence: float  # the -log chance that a tie must have by luck
    followers: dict[int, set[int]] = field(default_factory=dict)  # of each column that has any
    exclusions: list[Combinations] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)

    def examine(self, first: int, second: int) -> bool:
        """Whether anything ties the two."""
        cut = self.cut(first, second) or self.cut(second, first)
        if not cut and any([self.leads(first, second), self.leads(second, first)]):
            return True
        columns = cut.columns if cut else [first, second]
        exclusion = excluding.exclusion(self.train, columns, self.states_of(columns), self.evidence)
        if cut and exclusion and not excluding.goes_further(exclusion, cut):
            exclusion = None
        order = None if cut else arithmetic.order(self.train, columns, self.evidence)
        self.exclusions += filter(None, [cut, exclusion])
        self.orders += filter(None, [order])
        return bool(cut or exclusion or order)

    def cut(self, number: int, category: int) -> Combinations | None:
        """Where levels are ranges of a number, as age groups are, and not just its names."""
        columns = [number, category]
        if [feature.type for feature in self.train.features(columns)] != ["number", "category"]:
            return None
        ranges = parting.cut_states(self.train.column(number), self.train.column(category))
        if not ranges or determining.determines(self.train, category, number, self.evidence):
            return None
        states = [ranges, States.each(self.train.tally(category).distinct)]
        return excluding.exclusion(self.train, columns, states, self.evidence)

    def leads(self, leader: int, follower: int) -> bool:
        is_so = determining.determines(self.train, leader, follower, self.evidence)
        if is_so:
            self.followers.setdefault(leader, set()).add(follower)
        return is_so

    def states_of(self, columns: list[int]) -> list[States]:
        """Of a pair."""
        values = [self.train.column(column) for column in columns]
        tallies = [self.train.tally(column) for column in columns]
        is_number = [feature.type == "number" for feature in self.train.features(columns)]
        is_telling = np.zeros(len(self.train), bool)
        for own, other in [(0, 1), (1, 0)]:
            if is_number[own]:
                is_telling |= tallies[own].telling_rows(values[other])
        return [
            tally.states(apart=own[is_telling] if is_parted else tally.distinct)
            for tally, own, is_parted in zip(tallies, values, is_number, strict=True)
        ]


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
