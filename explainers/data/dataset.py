"""A dataset, split and ready to train on."""

from dataclasses import dataclass, field
from typing import Any, Generic

import numpy as np
import pandas as pd
from typing_extensions import TypeVar

from explainers.common.errors import InputError
from explainers.data.features import Category, Number
from explainers.data.matrices import Matrix
from explainers.data.provenance import SourceColumn
from explainers.data.rules.keeping import Rules
from explainers.data.schema import Picture, Table

FEWEST_ROWS = 50
USUAL_SHARE = 0.2  # of the rows are test rows
ROWS_FOR_A_STUDY = (
    80  # different test rows, whose rejected fifth fills one block with some to spare
)
MOST_TEST_ROWS = 5_000
FEWEST_MARKED = 10  # training rows, and test rows

Values = TypeVar("Values", bound=Matrix, default=np.ndarray, covariant=True)


@dataclass(frozen=True)
class Rows(Generic[Values]):
    ids: np.ndarray  # (n,) positions in the source, from 0
    values: Values  # (n, features)
    targets: np.ndarray  # (n,) a number, or the position of a class

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: np.ndarray) -> "Rows[np.ndarray]":
        return Rows(self.ids[index], self.values[index], self.targets[index])


@dataclass(frozen=True)
class Dataset:
    name: str
    space: Table | Picture
    target: Number | Category
    train: Rows[Matrix]
    test: Rows
    contents: list[Any]  # each test item exactly as its source has it, packed for a bundle
    about: str  # tells participants what the model does
    noun: str  # what one item is called
    tags: list[str] | None = None  # one for each test item; a block can draw from chosen tags
    notes: list[str] = field(default_factory=list)  # what was left out, and warnings
    rules: Rules | None = None  # which the changed rows of a table keep to
    source_columns: list[SourceColumn] = field(default_factory=list)
    credit: str = ""

    def frame(self, rows: Rows[Matrix]) -> pd.DataFrame:
        """The features of `train` or `test`, in the data's own units."""
        return self.space.frame(rows.values[:].astype(float)).set_axis(rows.ids)


def require_enough(count: int) -> None:
    if count < FEWEST_ROWS:
        raise InputError(f"There are {count} usable items; a model needs at least {FEWEST_ROWS}.")


def hold_out(
    count: int, share: float | None, seed: int = 0, looks: np.ndarray | None = None
) -> np.ndarray:
    """Marks the test rows. Those with equal `looks` (n,) are one item to a study."""
    require_enough(count)
    places = np.random.default_rng(seed).permutation(count)
    size = min(int(np.ceil(count * (share or USUAL_SHARE))), MOST_TEST_ROWS)
    if share is None:
        needed = ROWS_FOR_A_STUDY
        if looks is not None:
            items_so_far = np.cumsum(~pd.Series(looks[places.argsort()]).duplicated())
            needed = 1 + int(np.searchsorted(items_so_far, ROWS_FOR_A_STUDY))
        size = max(size, min(needed, count // 2))
    return places < size


def marked_rows(column: pd.Series) -> np.ndarray:
    """Marks the test rows, as a column of the data names them."""
    marks = column.str.lower()
    is_test = marks.isin(["1", "true", "yes", "test"])
    is_train = marks.isin(["0", "false", "no", "train"])
    neither = column[~is_test & ~is_train]
    if len(neither):
        raise InputError(f"Column {column.name!r} must say train or test, not {neither.iloc[0]!r}.")
    if min(is_test.sum(), is_train.sum()) < FEWEST_MARKED:
        raise InputError(
            f"Column {column.name!r} must mark at least {FEWEST_MARKED} train and "
            f"{FEWEST_MARKED} test rows."
        )
    return is_test.to_numpy()


def evenly_sampled(rows: Matrix, most: int) -> np.ndarray:
    """At most so many of the rows, at equal intervals."""
    return rows[:: 1 + len(rows) // most]
