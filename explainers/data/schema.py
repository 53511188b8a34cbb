"""A model's input space, a table of features or a picture, and the three ways to hold its items.

A *frame* has a column for each feature, in the data's own units and levels. *Values* are a matrix
(n, features), in which a category is the position of its level and a picture is its pixels from 0
to 255. An item's *content* is what people see: a text for each feature, or an image file's bytes.
A missing number is NaN in the first two, and None in the third.
"""

import hashlib
import io
import math
import threading
from typing import Literal

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from PIL import Image

from explainers.common.cells import is_one_of, says_missing
from explainers.common.dates import as_moments, counted, read_dates
from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import Frozen
from explainers.data.features import Category, Feature, Number

IMAGE_CACHE = 32 * 2**20  # bytes
CACHE_ENTRY = 500  # bytes that an image takes there beside its pixels


def parse_column(feature: Number | Category, column: pd.Series) -> np.ndarray:
    """The values (n,) of a column of text, numbers or levels, as contents or the source have it."""
    if feature.missing_words:
        column = column.mask(is_one_of(column.astype("str"), feature.missing_words))
    if isinstance(feature, Category):
        return parse_levels(feature, column)
    if feature.date:
        text = column.astype("str").reset_index(drop=True)
        moments = read_dates(text.dropna(), feature.day_first).moments.reindex(text.index)
        numbers = counted(moments, feature.date)
    else:
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    unreadable = column[~np.isfinite(numbers)]
    if feature.may_be_missing:
        unreadable = unreadable[~are_gaps(unreadable)]
    if len(unreadable):
        kind = "dates" if feature.date else "numbers"
        raise InputError(
            f"Column {feature.name!r} needs {kind}, not {listing(unreadable.unique())}."
        )
    return numbers


def are_gaps(column: pd.Series) -> pd.Series:
    return says_missing(column.astype("str").fillna("").str.strip())


def parse_levels(feature: Category, column: pd.Series) -> np.ndarray:
    if feature.coded:
        levels = pd.Index(map(int, feature.levels))
        cells = pd.to_numeric(column, errors="coerce")
    else:
        levels = pd.Index(feature.levels)
        cells = column.astype(str)
        if feature.missing:  # beside a gap, pandas holds whole numbers as 1.0 and 2.0
            respelled = cells.str.removesuffix(".0").mask(are_gaps(cells), feature.missing)
            cells = cells.where(cells.isin(levels), respelled)
    positions = levels.get_indexer(pd.Index(cells))
    unknown = column[positions < 0]
    if len(unknown):
        raise InputError(
            f"Column {feature.name!r} has no level {listing(unknown.unique())}. "
            f"Its levels are {listing(feature.levels)}."
        )
    return positions.astype(float)


def in_own_units(feature: Number | Category, values: np.ndarray) -> np.ndarray:
    """Values (n,) as a frame holds them."""
    if isinstance(feature, Number):
        return as_moments(values, feature.date) if feature.date else values
    levels = np.array(feature.levels, dtype=int if feature.coded else object)
    return levels[values.astype(int)]


def as_cells(feature: Number | Category, values: np.ndarray) -> np.ndarray:
    """Values (n,) as contents hold them."""
    is_known = ~np.isnan(values)
    cells = np.full(len(values), None, object)
    cells[is_known] = feature.text(values[is_known])
    return cells


def differ(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Cell by cell. Two missing numbers are the same."""
    return (values != others) & ~(np.isnan(values) & np.isnan(others))


def width_of(feature: Number | Category) -> int:
    """A number that may be missing is followed by two one-hot inputs: known, and not known."""
    if isinstance(feature, Category):
        return len(feature.levels)
    return 3 if feature.may_be_missing else 1


def number_points(feature: Number, column: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """(n, width), in standard deviations of `scale`. A missing number lies at its mean."""
    known = scale[~np.isnan(scale)]
    mean, sd = (known.mean(), known.std() or 1) if len(known) else (0, 1)
    is_missing = np.isnan(column)
    scores = np.where(is_missing, mean, column) / sd
    return np.column_stack([scores, ~is_missing, is_missing])[:, : width_of(feature)]


def require_columns(frame: pd.DataFrame, names: list[str]) -> None:
    missing = [name for name in names if name not in frame]
    if missing:
        raise InputError(f"The rows have no column {listing(missing)}.")


class Table(Frozen):
    type: Literal["table"] = "table"
    features: list[Feature]

    @property
    def material(self) -> str:
        """Which sizes and which search of a preset suit it."""
        return "table"

    @property
    def columns(self) -> list[str]:
        return [feature.name for feature in self.features]

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        require_columns(frame, self.columns)
        columns = [parse_column(feature, frame[feature.name]) for feature in self.features]
        return np.column_stack(columns)

    def frame(self, values: np.ndarray) -> pd.DataFrame:
        columns = zip(self.features, values.T, strict=True)
        return pd.DataFrame(
            {feature.name: in_own_units(feature, column) for feature, column in columns}
        )

    def pack(self, values: np.ndarray, like: pd.Series | None = None) -> list[list[str]]:
        """Values as contents. A value that equals the one in the contents `like` keeps its text."""
        columns = zip(self.features, values.T, strict=True)
        cells = np.column_stack([as_cells(feature, column) for feature, column in columns])
        if like is not None and len(like):
            cells = np.where(values == self.unpack(like), np.stack(list(like)), cells)
        return cells.tolist()

    def unpack(self, contents: pd.Series) -> np.ndarray:
        """Contents as values."""
        cells = np.array(list(contents), object).reshape(len(contents), len(self.features))
        return self.values(pd.DataFrame(cells, columns=self.columns, dtype=str))

    def points(self, values: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """Rows as points whose L1 distance is the paper's: standard scores and one-hot levels.

        The standard deviations are those of the rows `scale`.
        """
        parts = []
        for feature, column, others in zip(self.features, values.T, scale.T, strict=True):
            if isinstance(feature, Category):
                parts.append(np.eye(len(feature.levels))[column.astype(int)])
            else:
                parts.append(number_points(feature, column, others))
        return np.hstack(parts)

    @property
    def widths(self) -> list[int]:
        """How many coordinates of a point each feature takes."""
        return [width_of(feature) for feature in self.features]

    @property
    def starts(self) -> np.ndarray:
        """Where each feature begins in a point."""
        return np.cumsum([0, *self.widths[:-1]])


class Picture(Frozen):
    type: Literal["picture"] = "picture"
    height: int
    width: int
    channels: Literal[1, 3]
    ink: bool = False  # whether bright pixels are the strokes of a pen, as in MNIST

    @property
    def material(self) -> str:
        """Which sizes and which search of a preset suit it."""
        return "ink" if self.ink else "picture"

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.channels, self.height, self.width

    @property
    def columns(self) -> list[str]:
        return [f"pixel{position}" for position in range(math.prod(self.shape))]

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        require_columns(frame, self.columns)
        pixels = frame[self.columns].to_numpy(float)
        if not ((pixels >= 0) & (pixels <= 255)).all():
            raise InputError("Pixels must be numbers from 0 to 255.")
        return pixels

    def frame(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, columns=self.columns)

    def pack(self, values: np.ndarray, like: pd.Series | None = None) -> list[bytes]:
        """Each image as a PNG, which keeps the very pixels that the model was asked about."""
        images = values.reshape(-1, *self.shape).transpose(0, 2, 3, 1).round().astype(np.uint8)
        if self.channels == 1:
            images = images[..., 0]
        return [png(image) for image in images]

    def unpack(self, contents: pd.Series) -> np.ndarray:
        """Contents as values."""
        images = np.array([decoded(data) for data in contents], float)
        planes = images.reshape(-1, self.height, self.width, self.channels).transpose(0, 3, 1, 2)
        return planes.reshape(-1, math.prod(self.shape))

    def points(self, values: np.ndarray, scale: np.ndarray) -> np.ndarray:
        return values / 255


def png(pixels: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()


@cached(
    LRUCache(IMAGE_CACHE, lambda pixels: pixels.nbytes + CACHE_ENTRY),
    key=lambda file: hashlib.sha256(file).digest(),
    lock=threading.Lock(),
)
def decoded(file: bytes) -> np.ndarray:
    """Read-only. Each draw of a block asks for the same thousands of images again."""
    return np.asarray(Image.open(io.BytesIO(file)))
