"""Labels, such as participant and item, as integer codes and as sparse matrices."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse


def codes(column: pd.Series) -> np.ndarray:
    """A number from 0 for each distinct value, in sorted order."""
    row_codes, _ = pd.factorize(column, sort=True)
    return row_codes


def summing_matrix(row_codes: np.ndarray) -> sparse.csr_array:
    """The matrix (distinct codes, answers) that adds up the answers with each code."""
    rows = np.unique_inverse(row_codes).inverse_indices
    columns = np.arange(len(rows))
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)))


def combined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A code from 0 for each pair of codes that occurs."""
    row_codes, _ = pd.factorize(first.astype(np.int64) * (second.max() + 1) + second, sort=True)
    return row_codes


def distinct_per(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """For each answer, how many `inner` codes occur with its `outer` code."""
    pairs = combined(outer, inner)
    outer_of_pair = np.zeros(pairs.max() + 1, int)
    outer_of_pair[pairs] = outer
    return np.bincount(outer_of_pair)[outer]


def mean_of_means(outer: np.ndarray, inner: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Gives each answer the mean of its `outer` code, in which the `inner` codes weigh equally."""
    pairs = combined(outer, inner)
    sums = summing_matrix(outer)
    means = (sums / (np.bincount(pairs)[pairs] * distinct_per(outer, inner))).tocsr()
    spread_out = sums.T.tocsr()
    return lambda y: spread_out @ (means @ y)
