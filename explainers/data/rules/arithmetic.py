"""Finds sums, products and ratios of columns, and pairs of which one is never above the other."""

from dataclasses import dataclass

import numpy as np

from explainers.common.errors import listing
from explainers.data.features import Category, Number
from explainers.data.rules.quantities import DIGITS, is_quantity, last_digit, quantity
from explainers.data.rules.ties import Formula, Order
from explainers.data.rules.training_rows import TrainingRows

CLOSE = 0.02  # of its deviation: a column that others predict this well may follow from them
NEGLIGIBLE = 0.01  # a standardised weight that is only noise
MOST_GAPS = 0.3  # a column with a larger share would leave too few complete rows
ROWS_PER_COLUMN = 3  # with fewer, anything fits
AT_A_WALL = 3  # rows with the least gap between two columns, which make it a limit
EXACT = 1e-7  # of the column's size: what floating point alone leaves over


@dataclass(frozen=True)
class Relation:
    """A weighted sum of columns or, `in_logs`, a product of their powers."""

    weights: np.ndarray
    constant: float
    in_logs: bool

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        if self.in_logs:
            return np.exp(np.log(inputs) @ self.weights + self.constant)
        return inputs @ self.weights + self.constant

    def slopes(self, inputs: np.ndarray) -> np.ndarray:
        """(n, inputs) of the result with respect to each."""
        if self.in_logs:
            return self(inputs)[:, None] * self.weights / inputs
        return np.broadcast_to(self.weights, inputs.shape)


def quantities_of(train: TrainingRows, columns: list[int]) -> np.ndarray:
    """(n, columns), of the rows in which all are known."""
    rows = train.known(columns)
    return np.column_stack(list(map(quantity, train.features(columns), rows.T)))


def formulas(train: TrainingRows, sample: TrainingRows, columns: list[int]) -> list[Formula]:
    """Looked for in the sample, and confirmed in all the rows."""
    columns = [
        column
        for column in columns
        if is_quantity(train.space.features[column])
        and len(sample.known([column])) >= (1 - MOST_GAPS) * len(sample)
    ]
    if len(columns) < 2:
        return []
    found: dict[int, Formula] = {}
    quantities = quantities_of(sample, columns)
    for in_logs in (False, True):
        usable = [
            position
            for position, values in enumerate(quantities.T)
            if columns[position] not in found
            and len(np.unique(values)) > 1
            and (not in_logs or values.min() > 0)
        ]
        scores = np.log(quantities[:, usable]) if in_logs else quantities[:, usable]
        for positions in nearly_dependent(scores):
            tied = [columns[usable[position]] for position in positions]
            if len(tied) > 2 and (formula := confirmed(train, tied, in_logs)):
                found[tied[0]] = formula
    return list(found.values())


def nearly_dependent(rows: np.ndarray) -> list[list[int]]:
    """Each column that earlier ones all but give, followed by those.

    Sweeping the correlations (Goodnight, 1979) regresses every later column on the swept ones.
    """
    if rows.shape[1] < 3 or len(rows) < ROWS_PER_COLUMN * rows.shape[1]:
        return []
    table = np.corrcoef(rows.T)
    swept = np.zeros(len(table), bool)
    found = []
    for column in range(len(table)):
        unexplained = table[column, column]
        if unexplained < CLOSE**2:
            is_used = swept & (np.abs(table[:, column]) > NEGLIGIBLE)
            found.append([column, *np.flatnonzero(is_used).tolist()])
            continue
        pivot_row = table[column, column:] / unexplained
        table[:, column:] -= np.outer(table[:, column], pivot_row)
        table[column, column:] = pivot_row
        swept[column] = True
    return found


def confirmed(train: TrainingRows, columns: list[int], in_logs: bool) -> Formula | None:
    """If in every row the first column is off by no more than rounding explains."""
    quantities = quantities_of(train, columns)
    if in_logs and quantities.min() <= 0:
        return None
    derived = quantities[:, 0]
    inputs = quantities[:, 1:]
    fit = fitted(derived, inputs, in_logs)
    errors = np.abs(fit(inputs) - derived)
    features = train.features(columns)
    halves = np.array([rounding_of(feature) for feature in features])
    exact = EXACT * np.abs(derived).max()
    explained = halves[0] + np.abs(fit.slopes(inputs)) @ halves[1:]
    if (errors > 1.2 * explained + exact).any():
        return None
    tolerance = exact if errors.max() <= exact else max(errors.max(), halves[0]) + exact
    name, *others = train.names(columns)
    how = "multiplying or dividing" if in_logs else "adding or subtracting"
    sentence = f"{name!r} follows from {listing(others)}, by {how}."
    return Formula(columns, sentence, features, fit, tolerance)


def fitted(derived: np.ndarray, inputs: np.ndarray, in_logs: bool) -> Relation:
    """Least squares. A weight that is all but a whole number is taken to be one."""
    if in_logs:
        derived = np.log(derived)
        inputs = np.log(inputs)
    weights, *_ = np.linalg.lstsq(inputs - inputs.mean(0), derived - derived.mean())
    is_whole = (np.abs(weights - weights.round()) < NEGLIGIBLE) & (weights.round() != 0)
    weights = np.where(is_whole, weights.round(), weights)
    return Relation(weights, float((derived - inputs @ weights).mean()), in_logs)


def rounding_of(feature: Number | Category) -> float:
    """The most by which a shown value may differ from the true one."""
    return last_digit(feature) / 2 if isinstance(feature, Number) else 0.0


def order(train: TrainingRows, columns: list[int], evidence: float) -> Order | None:
    """If the rows never have the two the other way round, as unrelated columns often would."""
    features = train.features(columns)
    if not are_comparable(*features):
        return None
    first, second = quantities_of(train, columns).T
    if (first > second).any():
        first, second = second, first
        columns = columns[::-1]
    if not len(first) or (first > second).any():
        return None
    expected = np.searchsorted(np.sort(second), first).mean()  # of the rows, if paired at random
    if expected <= evidence:
        return None
    gaps = (second - first).round(DIGITS)
    is_a_wall = (gaps == gaps.min()).sum() >= AT_A_WALL
    return Order(columns, train.features(columns), float(gaps.min()) if is_a_wall else 0)


def are_comparable(first: Number | Category, second: Number | Category) -> bool:
    """Two categories are left to `excluding`."""
    if isinstance(first, Number) and isinstance(second, Number):
        return bool(first.date) == bool(second.date) and first.unit == second.unit
    number, category = sorted([first, second], key=lambda each: isinstance(each, Category))
    if not isinstance(number, Number) or not isinstance(category, Category):
        return False
    return bool(category.numbers) and not number.date
