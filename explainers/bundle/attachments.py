"""The images and arrays that a plain table's cells name. They are read only when needed."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pyarrow as pa
from PIL import ExifTags, Image, ImageChops
from pydantic import Field

from explainers.bundle.cell_checks import IMAGE_FORMATS, MOST_PIXELS
from explainers.bundle.layout import ATTACHED
from explainers.common.errors import InputError, validated
from explainers.common.vocabulary import Frozen

Folder = Path | zipfile.Path
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
REFERENCE = b"sha256:"  # stands in a cell, with the digest, in place of a file's bytes
NPY = b"\x93NUMPY"
SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations that swap height and width
CHANNELS = (1, 3)
TOO_LARGE = "has over 20 megapixels"


class Attached(Frozen):
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    size: int
    kind: Literal["colour", "grey", "array"] | None = None  # None if it has a fault
    height: int = 0  # as it is shown: upright
    width: int = 0
    sideways: bool = False  # whether the file has its height and width swapped
    fault: str = ""

    @property
    def reference(self) -> bytes:
        return REFERENCE + self.sha256.encode()


def examined(data: bytes) -> Attached:
    """All of it is decoded, so that a file that was cut short is found now."""
    identity = {"sha256": hashlib.sha256(data).hexdigest(), "size": len(data)}
    try:
        found = array_fields(data) if data.startswith(NPY) else image_fields(data)
    except InputError as error:
        found = {"fault": str(error)}
    except Image.DecompressionBombError:
        found = {"fault": TOO_LARGE}
    except (OSError, ValueError, SyntaxError, EOFError, MemoryError):
        found = {"fault": "can't be read as an image or as an array of numbers"}
    return Attached.model_validate(identity | found)


def array_fields(data: bytes) -> dict[str, Any]:
    height, width = grid_in(data).shape
    return {"kind": "array", "height": height, "width": width}


def image_fields(data: bytes) -> dict[str, Any]:
    with Image.open(io.BytesIO(data), formats=IMAGE_FORMATS) as image:
        width, height = image.size
        if width * height > MOST_PIXELS:
            raise InputError(TOO_LARGE)
        image.draft(None, (1, 1))  # a JPEG is decoded at an eighth of its size
        image.load()
        sideways = image.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS
        kind = "grey" if is_grey(image) else "colour"
    if sideways:
        width, height = height, width
    return {"kind": kind, "height": height, "width": width, "sideways": sideways}


def is_grey(image: Image.Image) -> bool:
    if Image.getmodebase(image.mode) == "L" and image.mode != "P":
        return True
    colours = image.convert("RGB")
    return ImageChops.difference(colours, colours.convert("L").convert("RGB")).getbbox() is None


def as_grid(numbers: np.ndarray) -> np.ndarray:
    """A heatmap (height, width). Channels, first or last, are added up."""
    if numbers.dtype.kind not in "biuf":
        raise InputError("holds something other than numbers")
    if numbers.size > MOST_PIXELS:
        raise InputError(TOO_LARGE)
    if numbers.ndim == 4 and len(numbers) == 1:  # a batch of one
        numbers = numbers[0]
    if numbers.ndim == 3 and numbers.shape[0] in CHANNELS:
        numbers = numbers.sum(axis=0)
    elif numbers.ndim == 3 and numbers.shape[2] in CHANNELS:
        numbers = numbers.sum(axis=2)
    if numbers.ndim != 2 or not numbers.size:
        raise InputError(f"has the shape {numbers.shape}, not rows and columns")
    if not np.isfinite(numbers).all():
        raise InputError("has a number that isn't finite")
    return numbers.astype(float)


def grid_in(data: bytes) -> np.ndarray:
    """From a .npy file, or from a grey image, in which black is 0 and white is 1."""
    if data.startswith(NPY):
        return as_grid(np.load(io.BytesIO(data), allow_pickle=False))
    with Image.open(io.BytesIO(data), formats=IMAGE_FORMATS) as image:
        if image.mode.startswith("I"):
            return np.asarray(image) / (2**16 - 1)
        return np.asarray(image.convert("L")) / (2**8 - 1)


@dataclass(frozen=True, eq=False)
class Attachments:
    files: dict[str, Attached] = field(default_factory=dict)  # by the name that cells use
    locate: Callable[[str], Folder] = Path  # from a digest

    @classmethod
    def listed_in(cls, listing: pa.Table, folder: Folder) -> Self:
        files = {}
        for row in listing.to_pylist():
            name = str(row.pop("name", ""))
            try:
                files[name] = validated(Attached, row)
            except InputError as error:
                raise InputError(f"The bundle's {ATTACHED}: {error}") from error
        return cls(files, folder.joinpath)

    def listing(self) -> pa.Table:
        rows = [{"name": name} | self.files[name].model_dump() for name in sorted(self.files)]
        return pa.Table.from_pylist(rows)

    @cached_property
    def by_digest(self) -> dict[str, Attached]:
        return {file.sha256: file for _, file in sorted(self.files.items())}

    def read(self, digest: str) -> bytes:
        try:
            data = self.locate(digest).read_bytes()
        except (OSError, KeyError, *ZIP_ERRORS):
            data = None
        if data is None or hashlib.sha256(data).hexdigest() != digest:
            name = next(name for name, file in self.files.items() if file.sha256 == digest)
            raise InputError(f"The file {name!r} is missing or was changed after it was attached.")
        return data

    def require_whole(self) -> None:
        for digest in self.by_digest:
            self.read(digest)

    def require_as_listed(self) -> None:
        """For a bundle from outside, whose list may say anything."""
        for name, file in self.files.items():
            if examined(self.read(file.sha256)) != file:
                raise InputError(f"The file {name!r} is not what the bundle's {ATTACHED} says.")

    def read_in(self, cell: Any) -> Any:
        """A cell, or an array of cells, with a file's bytes in place of each reference."""
        if isinstance(cell, np.ndarray):
            return np.fromiter(map(self.read_in, cell), object, len(cell))
        if isinstance(cell, bytes) and cell.startswith(REFERENCE):
            return self.read(cell.removeprefix(REFERENCE).decode())
        return cell

    def heatmap(self, cell: bytes | np.ndarray) -> np.ndarray:
        """From a reference, or from an array of rows."""
        return grid_in(self.read_in(cell)) if isinstance(cell, bytes) else np.stack(list(cell))
