"""Turns any cell into text, and gathers the files that cells name or hold."""

import datetime
import io
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from explainers.bundle.attachments import Attached, Attachments, Folder, examined
from explainers.bundle.cell_checks import MOST_CHARACTERS, MOST_PIXELS
from explainers.common.errors import InputError
from explainers.data.image_folders import SUFFIXES
from explainers.items.nested import parsed, texts_in

FILE_ENDING = rf"(?i)\.(?:{'|'.join(sorted(suffix[1:] for suffix in SUFFIXES))}|npy)"
FILE_NAME = re.compile(rf"{FILE_ENDING}$")
SHOWN_AS_THEY_ARE = (".png", ".jpg", ".jpeg", ".npy")
LONGEST_NAME = 1000
LARGEST_FILE = 200 * 2**20  # 20 megapixels in double precision fit
MOST_WRITTEN_OUT = 4000  # a grid of more numbers than this is attached as a file


def names_a_file(text: str) -> bool:
    return len(text) <= LONGEST_NAME and "\n" not in text and bool(FILE_NAME.search(text))


def plain_path(name: str) -> PurePosixPath:
    """The same on every system."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))


@dataclass(frozen=True)
class Beside:
    """The files under a table's folder. Nothing outside that is ever read."""

    folder: Path | None = None  # on disk, where a cell may name any file
    listed: dict[PurePosixPath, Folder] = field(default_factory=dict)  # by their paths from there

    @cached_property
    def by_name(self) -> dict[str, list[Folder]]:
        found = defaultdict(list)
        for path, file in self.listed.items():
            found[path.name].append(file)
        return found

    def find(self, name: str) -> Folder | None:
        """A bare name may be in any subfolder, if only one has it."""
        path = plain_path(name)
        if path in self.listed:
            return self.listed[path]
        if len(alike := self.by_name.get(str(path), [])) == 1:
            return alike[0]
        if self.folder and is_inside(self.folder / path, self.folder):
            return self.folder / path
        return None


def is_inside(path: Path, folder: Path) -> bool:
    try:
        return path.is_file() and path.resolve().is_relative_to(folder.resolve())
    except OSError:  # no name of a file at all, such as a long sentence
        return False


@dataclass
class Gatherer:
    beside: Beside
    scratch: Path  # for the files that are made of cells
    files: dict[str, Attached] = field(default_factory=dict)
    places: dict[str, Folder] = field(default_factory=dict)  # by digest

    def attachments(self) -> Attachments:
        return Attachments(self.files, self.places.__getitem__)

    def text(self, value: Any) -> str:
        """Lists and mappings become JSON. An image or a large array becomes its file's name."""
        value = self.plain(value)
        if isinstance(value, list | dict):
            return json.dumps(value, ensure_ascii=False)
        return "" if value is None else str(value)

    def plain(self, value: Any) -> Any:
        """In the types that JSON has."""
        match value:
            case str() | int() | None:
                return value
            case float() | np.floating():
                return None if np.isnan(value) else float(str(value))  # no false digits
            case np.integer() | np.bool_():
                return value.item()
            case bytes() as data:
                return self.made(data, ".png")
            case {"bytes": data, "path": name}:  # as Hugging Face's datasets keep an image
                return self.plain(data or name)
            case Image.Image():
                return self.made(as_png(value), ".png")
            case Mapping() | pd.Series():
                return {str(key): self.plain(entry) for key, entry in value.items()}
            case list() | tuple():
                return self.large_grid(value) or [self.plain(entry) for entry in value]
            case _ if hasattr(value, "__array__"):
                return self.plain_array(np.asarray(value))
            case _ if pd.isna(value):
                return None
            case datetime.datetime():
                return str(value).removesuffix(" 00:00:00")
        return str(value)

    def plain_array(self, array: np.ndarray) -> Any:
        if array.ndim == 0:
            return self.plain(array[()])
        if array.dtype == np.uint8 and array.ndim > 1 and array.shape[2:] in [(), (3,), (4,)]:
            return self.plain(Image.fromarray(array))
        return self.large_grid(array) or [self.plain(entry) for entry in array]

    def large_grid(self, rows: Any) -> str | None:
        """Attaches it if it is one. Rows of up to three numbers may be spans, and stay."""
        if not len(rows) or not isinstance(rows[0], list | np.ndarray):
            return None
        try:
            array = np.asarray(rows)
        except ValueError:
            return None
        is_narrow = array.ndim == 2 and array.shape[1] <= 3
        if array.dtype.kind not in "biuf" or array.size <= MOST_WRITTEN_OUT or is_narrow:
            return None
        buffer = io.BytesIO()
        np.save(buffer, array.astype(np.float32))
        return self.made(buffer.getvalue(), ".npy")

    def shortened(self, cell: str) -> str:
        """Only a heatmap may be written out at more than the limit's length."""
        if len(cell) <= MOST_CHARACTERS:
            return cell
        rows = parsed(cell)
        return (isinstance(rows, list) and self.large_grid(rows)) or cell

    def made(self, data: bytes, suffix: str, name: str = "") -> str:
        file = examined(data)
        name = name or f"{file.sha256[:20]}{suffix}"
        path = self.scratch / file.sha256
        path.write_bytes(data)
        self.files[name] = file
        self.places[file.sha256] = path
        return name

    def gather(self, cells: pd.Series) -> None:
        """Attaches each file that these cells name. One that is missing matters only if shown."""
        for cell in cells[cells.str.contains(FILE_ENDING)].str.strip().unique():
            for name in texts_in(parsed(cell) or cell):
                if names_a_file(name) and name not in self.files:
                    self.attach(name)

    def attach(self, name: str) -> None:
        path = self.beside.find(name)
        if path is None:
            return
        with path.open("rb") as opened:
            data = opened.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise InputError(f"The file {name!r} is larger than the limit of 200 MiB.")
        file = examined(data) if name.lower().endswith(SHOWN_AS_THEY_ARE) else None
        if file and not file.fault:
            self.files[name] = file
            self.places[file.sha256] = path
        else:
            self.made(converted(data), "", name)


def converted(data: bytes) -> bytes:
    """An image of another format as a PNG. Anything else stays, to be refused if it is shown."""
    try:
        with Image.open(io.BytesIO(data), formats=["BMP", "GIF", "TIFF", "WEBP"]) as image:
            return as_png(image) if image.width * image.height <= MOST_PIXELS else data
    except (OSError, ValueError, Image.DecompressionBombError):
        return data


def as_png(image: Image.Image) -> bytes:
    upright = ImageOps.exif_transpose(image)
    if upright.mode not in ("1", "L", "LA", "I;16", "P", "RGB", "RGBA"):
        upright = upright.convert("RGB")
    buffer = io.BytesIO()
    upright.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
