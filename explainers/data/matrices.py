"""A table's values (n, features), in little memory if there are many."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

MOST_DENSE = 20_000_000  # cells that are held as one array of float64
EXACT_TYPES = [np.int8, np.int16, np.float32]  # narrower than a float64, if they lose nothing


@dataclass(frozen=True)
class ByColumn:
    """Each column in a type of its own. Like an array, it gives rows, and as `T` its columns."""

    T: list[np.ndarray]

    def __len__(self) -> int:
        return len(self.T[0])

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return np.stack([column[rows] for column in self.T], axis=1, dtype=float)


Matrix: TypeAlias = np.ndarray | ByColumn


def narrowed(column: np.ndarray) -> np.ndarray:
    """The very same numbers, in as few bytes as hold them."""
    with np.errstate(invalid="ignore", over="ignore"):
        for dtype in EXACT_TYPES:
            narrow = column.astype(dtype)
            if np.array_equal(narrow, column, equal_nan=True):
                return narrow
    return column


def matrix_of(columns: list[np.ndarray]) -> Matrix:
    matrix = ByColumn(columns)
    return matrix if len(matrix) * len(columns) > MOST_DENSE else matrix[:]


def pieces(matrix: Matrix, size: int) -> Iterator[np.ndarray]:
    """So many rows at a time."""
    return (matrix[start : start + size] for start in range(0, len(matrix), size))
