"""Opens a bundle from a folder or a zip, and checks it. A zip is read in place, never unpacked."""

import hashlib
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from explainers.bundle import checks, views
from explainers.bundle.attachments import ZIP_ERRORS, Attachments, Folder
from explainers.bundle.layout import AIDS, ATTACHED, ATTACHED_FOLDER, EXPLANATIONS, ITEMS, MANIFEST
from explainers.bundle.manifest import Capability, Manifest, decoded, stored_format
from explainers.bundle.spaces import OpenedManifest
from explainers.bundle.tables import (
    EXPLANATION_COLUMNS,
    Tables,
    aids_with_outputs,
    from_contents,
    is_one_image,
)
from explainers.common.errors import InputError, listing
from explainers.common.sheets import MOST_BYTES
from explainers.common.vocabulary import Kind

MOST_FILES = 200_000
WITHOUT: dict[Capability, str] = {
    "uncertainty": "no uncertainty. Make one that has with `studyplatform explain`",
    "concepts": "no attributes. Make one that has with `studyplatform concepts`",
    "table": "no plain table",
}


@dataclass(frozen=True)
class Bundle:
    id: str
    manifest: OpenedManifest = field(repr=False)  # this and the tables are always in format 2
    tables: Tables = field(repr=False, compare=False)
    files: dict[str, bytes] = field(repr=False)  # as stored, by name, the manifest included
    attached: Attachments = field(default_factory=Attachments, repr=False, compare=False)

    def require(self, capability: Capability) -> None:
        if capability not in self.manifest.capabilities:
            raise InputError(f"The bundle {self.manifest.name!r} has {WITHOUT[capability]}.")

    @cached_property
    def items(self) -> pd.DataFrame:
        """Indexed by item: its `content`, the bundle's own columns, and the model's outputs.

        `prediction` and `confidence` are the best of the first aid in each of these forms.
        """
        return views.items(self.manifest, self.tables)

    def aid(self, name: str) -> pd.DataFrame:
        """One aid's rows, best first for each item."""
        self.require_aid(name)
        return views.aid(self.manifest, self.tables.aids, name)

    def require_aid(self, name: str) -> None:
        if name not in self.manifest.aids:
            raise InputError(
                f"The bundle {self.manifest.name!r} has no aid {name!r}. "
                f"It has {listing(self.manifest.aids) or 'none'}."
            )

    def aid_for(self, name: str, items: list[int]) -> pd.DataFrame:
        """Its rows for these items and for the whole model, with any files read in.

        A heatmap is an array (height, width), and an image is its file's bytes.
        """
        self.require_aid(name)
        is_wanted = pc.is_in(self.tables.aids["item"], pa.array([*items, None], pa.int64()))
        rows = views.aid(self.manifest, self.tables.aids.filter(is_wanted), name)
        readers = {
            "heatmap": self.attached.heatmap,
            "image": self.attached.read_in,
            "content": self.attached.read_in,
        }
        for column in rows.columns.intersection(list(readers)):
            rows[column] = np.fromiter(map(readers[column], rows[column]), object, len(rows))
        return rows

    def cells(self, content: Any) -> dict[str, str | bytes | None]:
        """A `content` by column: text, an image file's bytes, or None where it is empty."""
        columns = self.manifest.columns
        content = self.attached.read_in(content)
        cells = [content] if is_one_image(columns) else content
        return {column.name: cell for column, cell in zip(columns, cells, strict=True)}

    @cached_property
    def explanations(self) -> pd.DataFrame:
        """The rows of all the aids in `manifest.methods`."""
        return views.explanations(self.manifest, self.tables.aids)

    @cached_property
    def by_method_and_kind(self) -> dict[tuple[str, str], pd.DataFrame]:
        ranked = self.explanations.sort_values("rank", kind="stable")
        return dict(iter(ranked.groupby(["method", "kind"])))

    def explained(self, method: str, kind: Kind) -> pd.DataFrame:
        """One method's explanations of one kind of uncertainty, best first for each item."""
        if method not in self.manifest.methods:
            raise InputError(
                f"The bundle {self.manifest.name!r} has no method {method!r}, "
                f"only {listing(self.manifest.methods)}."
            )
        return self.by_method_and_kind.get((method, kind), self.explanations.iloc[:0])

    @cached_property
    def values(self) -> np.ndarray:
        """The items as a matrix (n, features) in the data's own units."""
        return self.unpack(self.items["content"])

    def unpack(self, contents: pd.Series) -> np.ndarray:
        space = self.manifest.space
        try:
            values = space.unpack(contents)
        except (ValueError, TypeError, OSError) as error:
            raise InputError(f"The bundle's content doesn't fit its manifest: {error}") from error
        if len(values) != len(contents):
            raise InputError("The bundle's images don't have the size that its manifest gives.")
        return values

    def points(self, values: np.ndarray) -> np.ndarray:
        """Any rows as points, on the scale of this bundle's items."""
        return self.manifest.space.points(values, self.values)

    def threshold(self, kind: Kind) -> float:
        thresholds = self.manifest.thresholds
        if kind in thresholds:
            return thresholds[kind]
        if not self.manifest.concepts:
            self.require("uncertainty")
        raise InputError(
            f"The bundle {self.manifest.name!r} has no {kind!r} uncertainty, "
            f"only {listing(thresholds) or 'attributes, for task: concepts'}."
        )

    def is_rejected(self, kind: Kind) -> pd.Series:
        return self.threshold(kind) < self.items[kind]

    def stored_files(self) -> Iterator[tuple[str, bytes]]:
        """Each file's path and content. Attached files are read one at a time."""
        yield from self.files.items()
        for digest in self.attached.by_digest:
            yield f"{ATTACHED_FOLDER}/{digest}", self.attached.read(digest)

    @property
    def size(self) -> int:
        """Of all its files, in bytes."""
        attached = sum(file.size for file in self.attached.by_digest.values())
        return attached + sum(map(len, self.files.values()))

    def write_zip(self, file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w") as archive:
            for name, data in self.stored_files():
                archive.writestr(zipfile.ZipInfo(name), data)

    def zipped(self) -> bytes:
        buffer = io.BytesIO()
        self.write_zip(buffer)
        return buffer.getvalue()


def open_bundle(source: str | Path | IO[bytes]) -> Bundle:
    """Attached files are read, and checked, when needed: an open file must stay open until then."""
    if isinstance(source, str | Path) and not Path(source).is_file():
        return from_files(verified_files(Path(source)), Path(source))
    with zip_errors("A bundle"):
        folder = folder_in(zipfile.ZipFile(source))
        files = verified_files(folder)
    return from_files(files, folder)


@contextmanager
def zip_errors(what: str) -> Iterator[None]:
    try:
        yield
    except ZIP_ERRORS as error:
        raise InputError(f"{what} is a folder or a sound, unencrypted zip ({error}).") from error


def checked_paths(archive: zipfile.ZipFile) -> list[PurePosixPath]:
    entries = archive.infolist()
    if len(entries) > MOST_FILES or sum(entry.file_size for entry in entries) > MOST_BYTES:
        raise InputError(f"The zip is past the limit of {MOST_FILES:,} files and 2 GiB unpacked.")
    paths = [PurePosixPath(entry.filename.replace("\\", "/")) for entry in entries]
    outside = [path for path in paths if path.is_absolute() or ".." in path.parts]
    if outside:
        raise InputError(f"The zip has a path outside its folder: {listing(outside)}.")
    return paths


def folder_in(archive: zipfile.ZipFile) -> zipfile.Path:
    folders = [path.parent.parts for path in checked_paths(archive) if path.name == MANIFEST]
    if len(folders) != 1:
        raise InputError(f"The zip must hold one {MANIFEST}; it holds {len(folders)}.")
    return zipfile.Path(archive, "".join(f"{part}/" for part in folders[0]))


def verified_files(folder: Folder) -> dict[str, bytes]:
    """The manifest, and the files that it lists with their hashes."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a bundle: it has no {MANIFEST}.")
    files = {MANIFEST: (folder / MANIFEST).read_bytes()}
    for name, digest in Manifest.parse(files[MANIFEST]).files.items():
        path = folder / name
        files[name] = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(files[name]).hexdigest() != digest:
            raise InputError(f"The bundle's {name} is missing or was changed after it was written.")
    return files


def from_files(files: dict[str, bytes], folder: Folder | None = None) -> Bundle:
    """`folder` is where the files were read from, and where any attached ones are."""
    fields = decoded(files[MANIFEST])
    manifest = OpenedManifest.parse(fields)
    if stored_format(fields) == 1:
        return from_format_1(manifest, files)
    tables = checks.typed_tables(manifest, read_table(files, ITEMS), read_table(files, AIDS))
    checks.check_references(manifest, tables)
    checks.check_cells(manifest, tables)
    attached = Attachments()
    if ATTACHED in files and folder is not None:
        attached = Attachments.listed_in(read_table(files, ATTACHED), folder / ATTACHED_FOLDER)
    return Bundle(Manifest.identify(files[MANIFEST]), manifest, tables, files, attached)


def from_format_1(manifest: OpenedManifest, files: dict[str, bytes]) -> Bundle:
    """It is held only to format 1's own rules, so that whatever opened before still opens."""
    items = read_table(files, ITEMS).to_pandas()
    explanations = read_table(files, EXPLANATIONS).to_pandas()
    checks.require(["item", "content", *checks.capability_columns(manifest)], list(items), ITEMS)
    checks.require(EXPLANATION_COLUMNS, list(explanations), EXPLANATIONS)
    changes = explanations[explanations["method"].isin(manifest.changing_methods)]
    if items["content"].isna().any() or changes["content"].isna().any():
        raise InputError("The bundle has an item or a changed item with no content.")
    manifest = manifest.model_copy(update={"aids": aids_with_outputs(manifest, items)})
    tables = from_contents(manifest, items, explanations)
    checks.check_references(manifest, tables)
    return Bundle(Manifest.identify(files[MANIFEST]), manifest, tables, files)


def read_table(files: dict[str, bytes], name: str) -> pa.Table:
    try:
        file = pq.ParquetFile(io.BytesIO(files.get(name, b"")))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > MOST_BYTES:
            raise InputError(f"The bundle's {name} unpacks to more than the limit of 2 GiB.")
        return file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The bundle's {name} is missing or not a Parquet file.") from error
