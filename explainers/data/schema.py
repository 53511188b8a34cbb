"""What a model's inputs look like to people: features with names and units, or a picture.

*Values* are items as a matrix (n, features) in the data's own units: a number is itself, a
category is the position of its level, and a picture is its pixels from 0 to 255.
"""

import io
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from PIL import Image
from pydantic import Field

from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import Frozen


class Number(Frozen):
    type: Literal["number"] = "number"
    name: str
    label: str
    unit: str = ""
    decimals: int
    step: float

    @property
    def summary(self) -> str:
        return f"number in steps of {self.step:.{self.decimals}f} {self.unit}".strip()

    def values(self, column: pd.Series) -> np.ndarray:
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        if len(bad := column[~np.isfinite(numbers)]):
            raise InputError(f"Column {self.name!r} needs numbers, not {listing(bad.unique())}.")
        return numbers

    def native(self, values: np.ndarray) -> np.ndarray:
        return values

    def text(self, values: np.ndarray) -> list[str]:
        return [f"{value:z.{self.decimals}f}" for value in values]

    def readable(self, text: str, term: Callable[[str], str] = str) -> str:
        """`term` may put the words into another language."""
        return f"{text} {term(self.unit)}".strip()


class Category(Frozen):
    type: Literal["category"] = "category"
    name: str
    label: str
    levels: list[str]
    level_labels: dict[str, str] = {}

    @property
    def summary(self) -> str:
        return f"category with {len(self.levels)} levels: {listing(self.levels, 6)}"

    @property
    def coded(self) -> bool:
        """Whether the levels are plain whole numbers, which pandas would read as numbers."""
        return all(level.isdecimal() and str(int(level)) == level for level in self.levels)

    def values(self, column: pd.Series) -> np.ndarray:
        if self.coded:
            codes = pd.Index(map(int, self.levels)).get_indexer(
                pd.Index(pd.to_numeric(column, errors="coerce"))
            )
        else:
            codes = pd.Index(self.levels).get_indexer(pd.Index(column.astype(str)))
        if len(bad := column[codes < 0]):
            raise InputError(
                f"Column {self.name!r} has no level {listing(bad.unique())}. "
                f"Its levels are {listing(self.levels)}."
            )
        return codes.astype(float)

    def native(self, values: np.ndarray) -> np.ndarray:
        return np.array(self.levels, dtype=int if self.coded else object)[values.astype(int)]

    def text(self, values: np.ndarray) -> list[str]:
        return [self.levels[int(value)] for value in values]

    def readable(self, text: str, term: Callable[[str], str] = str) -> str:
        return term(self.level_labels.get(text, text))


Feature = Annotated[Number | Category, Field(discriminator="type")]


def class_count(target: Number | Category) -> int:
    """Zero for a numeric target."""
    return len(target.levels) if isinstance(target, Category) else 0


def require_columns(frame: pd.DataFrame, names: list[str]) -> None:
    if missing := [name for name in names if name not in frame]:
        raise InputError(f"The rows have no column {listing(missing)}.")


class Table(Frozen):
    type: Literal["table"] = "table"
    features: list[Feature]

    @property
    def material(self) -> str:
        return "table"

    @property
    def columns(self) -> list[str]:
        return [feature.name for feature in self.features]

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        require_columns(frame, self.columns)
        return np.column_stack([feature.values(frame[feature.name]) for feature in self.features])

    def frame(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({f.name: f.native(values[:, i]) for i, f in enumerate(self.features)})

    def pack(self, values: np.ndarray, like: pd.Series | None = None) -> list[list[str]]:
        """Each row as a bundle stores it, and as people read it: one text per feature.

        A value that equals the one in the packed rows `like` keeps their very text.
        """
        cells = np.array([f.text(values[:, i]) for i, f in enumerate(self.features)], object).T
        if like is not None and len(like):
            cells = np.where(values == self.unpack(like), np.stack(list(like)), cells)
        return cells.tolist()

    def unpack(self, contents: pd.Series) -> np.ndarray:
        cells = np.array(list(contents), object).reshape(len(contents), len(self.features))
        return self.values(pd.DataFrame(cells, columns=self.columns, dtype=str))

    def points(self, values: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """Rows as points whose L1 distance is the paper's: standard scores and one-hot levels.

        The deviations are those of the rows `scale`.
        """
        parts = [
            np.eye(len(feature.levels))[column.astype(int)]
            if isinstance(feature, Category)
            else column[:, None] / (sd or 1)
            for feature, column, sd in zip(self.features, values.T, scale.std(0), strict=True)
        ]
        return np.hstack(parts)

    @property
    def starts(self) -> np.ndarray:
        """Where each feature begins in a point."""
        return np.cumsum([0, *(class_count(feature) or 1 for feature in self.features[:-1])])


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
        return [f"pixel{i}" for i in range(self.channels * self.height * self.width)]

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
        return [png(image[..., 0] if self.channels == 1 else image) for image in images]

    def unpack(self, contents: pd.Series) -> np.ndarray:
        images = np.array([np.asarray(Image.open(io.BytesIO(data))) for data in contents], float)
        planes = images.reshape(-1, self.height, self.width, self.channels).transpose(0, 3, 1, 2)
        return planes.reshape(-1, int(np.prod(self.shape)))

    def points(self, values: np.ndarray, scale: np.ndarray) -> np.ndarray:
        return values / 255


Space = Annotated[Table | Picture, Field(discriminator="type")]


def png(pixels: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()
