"""The one estimator: a contrast over cells, taken item by item within cohorts.

A cell is a variant, or a variant at one time or in one kind of person. Items weigh equally, and a
cohort weighs by its precision. The estimator doesn't need telling what varies within people.
"""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csgraph

from analysis.inference import crossed
from analysis.inference.codes import codes, combined, distinct_per, mean_of_means, summing_matrix
from analysis.plan import STRATUM


@dataclass(frozen=True)
class Trials:
    """Where each answer belongs. All are (answers,) codes from 0."""

    person: np.ndarray
    item: np.ndarray
    cohort: np.ndarray
    cell: np.ndarray
    stratum: np.ndarray  # of the item

    @classmethod
    def alike(cls, person: np.ndarray, item: np.ndarray, cell: np.ndarray) -> "Trials":
        """In one cohort, on one kind of item."""
        return cls(person, item, np.zeros_like(person), cell, np.zeros_like(item))

    @classmethod
    def of(cls, table: pd.DataFrame, cells: list[str]) -> "Trials":
        """Each row's `variant` is one of the cells."""
        cell = pd.Categorical(table["variant"], cells).codes.astype(int)
        return cls(
            person=codes(table["participant"]),
            item=codes(table["item"]),
            cohort=codes(table["cohort"]),
            cell=cell,
            stratum=codes(table[STRATUM]),
        )

    def __getitem__(self, rows: np.ndarray) -> "Trials":
        return Trials(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def arm(self) -> np.ndarray:
        """Cells that share people are in one arm."""
        meets = summing_matrix(self.cell) @ summing_matrix(self.person).T
        _, arm_of_cell = csgraph.connected_components(meets @ meets.T)
        return arm_of_cell[np.unique_inverse(self.cell).inverse_indices]


def comparable(trials: Trials, coefficients: np.ndarray) -> np.ndarray:
    """The rows that a contrast can use. `coefficients` has one entry for each cell.

    They are by people who have all the cells of their arm, on items that every cell has, in
    cohorts with two or more people in every cell.
    """
    cells = np.count_nonzero(coefficients)
    rows = np.flatnonzero(coefficients[trials.cell])
    while len(rows):
        used = trials[rows]
        is_whole = distinct_per(used.person, used.cell) == distinct_per(used.arm, used.cell)
        is_shared = distinct_per(combined(used.cohort, used.item), used.cell) == cells
        is_alone = distinct_per(combined(used.cohort, used.cell), used.person) < 2
        usable = is_whole & is_shared & ~np.isin(used.cohort, used.cohort[is_alone])
        if usable.all():
            break
        rows = rows[usable]
    return rows


class Estimator:
    """For rows from `comparable`, and any number of outcomes."""

    def __init__(self, trials: Trials, coefficients: np.ndarray) -> None:
        group = combined(trials.cohort, trials.cell)
        arm = combined(trials.cohort, trials.arm)
        coefficient = coefficients[trials.cell]
        cell_size = np.bincount(combined(group, trials.item))[combined(group, trials.item)]
        items = distinct_per(trials.cohort, trials.item)
        weight = coefficient * cohort_shares(trials, coefficient, group) / (items * cell_size)

        self.is_within = is_within(trials, coefficients)
        is_rotated = (distinct_per(combined(trials.person, trials.item), trials.cell) == 1).all()
        # Taking out people's means also takes out the mean of each batch of items that rotates.
        batches = distinct_per(arm, trials.cell).max() if self.is_within and is_rotated else 1
        layout = crossed.Codes(trials.person, trials.item, group, arm, trials.stratum)
        self.sum = crossed.WeightedSum(weight, layout, item_means=int(batches))
        if self.is_within:
            self.item_means = mean_of_means(combined(arm, trials.item), trials.cell)
            self.person_means = mean_of_means(trials.person, trials.cell)

    @property
    def can_generalise(self) -> bool:
        """Whether there are enough items to speak of others."""
        return self.sum.item_df >= 1

    def estimate(self, y: np.ndarray) -> crossed.Estimate:
        """For outcomes y (answers, studies). Within people, how they differ is no noise."""
        if self.is_within:
            y = y - self.person_means(y - self.item_means(y))
        return self.sum.estimate(y)


def is_within(trials: Trials, coefficients: np.ndarray) -> bool:
    """Whether each person's own level cancels out."""
    cells, first_rows = np.unique(trials.cell, return_index=True)
    return bool(np.allclose(np.bincount(trials.arm[first_rows], coefficients[cells]), 0))


def cohort_shares(trials: Trials, coefficient: np.ndarray, group: np.ndarray) -> np.ndarray:
    """For each answer, its cohort's precision as a share of all: for a pair, n1 n2 / (n1 + n2)."""
    _, first_rows = np.unique(group, return_index=True)
    group_variance = (coefficient**2 / distinct_per(group, trials.person))[first_rows]
    cohort = np.unique_inverse(trials.cohort).inverse_indices
    precision = 1 / np.bincount(cohort[first_rows], group_variance)
    return (precision / precision.sum())[cohort]
