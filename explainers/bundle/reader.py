"""Opens a bundle from a folder or a zip, and checks it. A zip is read in place, never unpacked."""

import hashlib
import io
import json
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ValidationError

from explainers.bundle.layout import EXPLANATIONS, ITEMS, MANIFEST, WEIGHTS
from explainers.bundle.manifest import Manifest
from explainers.common.errors import InputError, field_errors, listing
from explainers.common.sheets import MOST_BYTES
from explainers.common.vocabulary import Kind

MOST_FILES = 200_000
EXPLANATION_COLUMNS = ["method", "kind", "item", "rank", "content", "scores", "uncertainty"]


@dataclass(frozen=True)
class Bundle:
    id: str
    manifest: Manifest
    files: dict[str, bytes]  # by name, the manifest included

    @cached_property
    def items(self) -> pd.DataFrame:
        """Indexed by item, with `content` and a column for each kind of uncertainty."""
        extra = ["target", "chances", "levels"] if self.manifest.concepts else []
        return self.table(ITEMS, ["item", "content", *self.manifest.thresholds, *extra]).set_index(
            "item"
        )

    @cached_property
    def explanations(self) -> pd.DataFrame:
        return self.table(EXPLANATIONS, EXPLANATION_COLUMNS)

    @cached_property
    def by_method_and_kind(self) -> dict[tuple[str, str], pd.DataFrame]:
        ranked = self.explanations.sort_values("rank", kind="stable")
        return dict(iter(ranked.groupby(["method", "kind"])))

    @cached_property
    def values(self) -> np.ndarray:
        """The items as a matrix (n, features) in the data's own units."""
        return self.unpack(self.items["content"])

    def unpack(self, contents: pd.Series) -> np.ndarray:
        try:
            values = self.manifest.space.unpack(contents)
        except (ValueError, TypeError, OSError) as error:
            raise InputError(f"The bundle's content doesn't fit its manifest: {error}") from error
        if len(values) != len(contents):
            raise InputError("The bundle's images don't have the size that its manifest gives.")
        return values

    def points(self, values: np.ndarray) -> np.ndarray:
        """Any rows as points, on the scale of this bundle's items."""
        return self.manifest.space.points(values, self.values)

    def table(self, name: str, columns: list[str]) -> pd.DataFrame:
        try:
            file = pq.ParquetFile(io.BytesIO(self.files.get(name, b"")))
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MOST_BYTES:
                raise InputError(f"The bundle's {name} unpacks to more than the limit of 2 GiB.")
            table = file.read().to_pandas()
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"The bundle's {name} is missing or not a Parquet file.") from error
        if missing := [column for column in columns if column not in table]:
            raise InputError(f"The bundle's {name} has no column {listing(missing)}.")
        return table

    def threshold(self, kind: Kind) -> float:
        if kind not in self.manifest.thresholds:
            raise InputError(
                f"The bundle {self.manifest.name!r} has no {kind!r} uncertainty, "
                f"only {listing(self.manifest.thresholds) or 'attributes, for task: concepts'}."
            )
        return self.manifest.thresholds[kind]

    def is_rejected(self, kind: Kind) -> pd.Series:
        return self.threshold(kind) < self.items[kind]

    def explained(self, method: str, kind: Kind) -> pd.DataFrame:
        """One method's explanations, best first for each item."""
        if method not in self.manifest.methods:
            raise InputError(
                f"The bundle {self.manifest.name!r} has no method {method!r}, "
                f"only {listing(self.manifest.methods)}."
            )
        return self.by_method_and_kind.get((method, kind), self.explanations.iloc[:0])

    def zipped(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, data in self.files.items():
                archive.writestr(zipfile.ZipInfo(name), data)
        return buffer.getvalue()


def open_bundle(source: str | Path | IO[bytes]) -> Bundle:
    if isinstance(source, str | Path) and not Path(source).is_file():
        return read(Path(source))
    try:
        with zipfile.ZipFile(source) as archive:
            return read(folder_in(archive))
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise InputError(f"A bundle is a folder or a sound, unencrypted zip ({error}).") from error


def checked_paths(archive: zipfile.ZipFile) -> list[PurePosixPath]:
    entries = archive.infolist()
    if len(entries) > MOST_FILES or sum(entry.file_size for entry in entries) > MOST_BYTES:
        raise InputError(f"The zip is past the limit of {MOST_FILES:,} files and 2 GiB unpacked.")
    paths = [PurePosixPath(entry.filename.replace("\\", "/")) for entry in entries]
    if outside := [path for path in paths if path.is_absolute() or ".." in path.parts]:
        raise InputError(f"The zip has a path outside its folder: {listing(outside)}.")
    return paths


def folder_in(archive: zipfile.ZipFile) -> zipfile.Path:
    folders = [path.parent.parts for path in checked_paths(archive) if path.name == MANIFEST]
    if len(folders) != 1:
        raise InputError(f"The zip must hold one {MANIFEST}; it holds {len(folders)}.")
    return zipfile.Path(archive, "".join(f"{part}/" for part in folders[0]))


def read(folder: Path | zipfile.Path) -> Bundle:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a bundle: it has no {MANIFEST}.")
    files = {MANIFEST: (folder / MANIFEST).read_bytes()}
    try:
        manifest = Manifest.model_validate_json(files[MANIFEST])
    except ValidationError as error:
        if any(problem["loc"] == ("format",) for problem in error.errors()):
            version = json.loads(files[MANIFEST])["format"]
            raise InputError(f"The bundle has format {version}; this release reads 1.") from error
        raise InputError(f"The bundle's {MANIFEST}: {'; '.join(field_errors(error))}") from error
    for name, digest in manifest.files.items():
        files[name] = (folder / name).read_bytes() if (folder / name).is_file() else b""
        if hashlib.sha256(files[name]).hexdigest() != digest:
            raise InputError(f"The bundle's {name} is missing or was changed after it was written.")
    return checked(Bundle(Manifest.identify(files[MANIFEST]), manifest, files))


def checked(bundle: Bundle) -> Bundle:
    """Refuses what would make a survey say something unfounded."""
    items, table = bundle.items, bundle.explanations
    forms = table["method"].map({name: info.form for name, info in bundle.manifest.methods.items()})
    scored, concepts = forms.isin(["attribution", "concepts"]), bundle.manifest.concepts
    width = len(concepts.attributes if concepts else bundle.manifest.space.columns)
    faults = {
        "no items, or an item twice": items.empty or items.index.has_duplicates,
        "attributes but no head": concepts and WEIGHTS not in bundle.files,
        "an item with no content or uncertainty": (
            items[["content", *bundle.manifest.thresholds]].isna().to_numpy().any()
        ),
        "explanations by a method that the manifest doesn't list": forms.isna().any(),
        "an explanation of an unknown item": not table["item"].dropna().isin(items.index).all(),
        "a changed item without the model's uncertainty about it": (
            table.loc[~scored, ["item", "content", "uncertainty"]].isna().to_numpy().any()
        ),
        "an attribution without a score for each feature": any(
            np.shape(row) != (width,) or not np.isfinite(row).all()
            for row in table["scores"][scored]
        ),
    }
    if found := [fault for fault, present in faults.items() if present]:
        raise InputError(f"The bundle has {'; '.join(found)}.")
    return bundle
