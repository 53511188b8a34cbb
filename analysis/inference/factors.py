"""Factors, such as participant and item, as integer codes and as sparse matrices."""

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
