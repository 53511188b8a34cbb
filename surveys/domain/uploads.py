"""A researcher's own data: stored, summarised for them to confirm, and fetched by a worker."""

import shutil
import zipfile
from pathlib import Path, PurePath
from typing import Any

import pandas as pd
from django.core.files import File
from django.utils.text import slugify

from explainers.bundle.reader import checked_paths
from explainers.common.cells import decimal_mark
from explainers.common.errors import InputError
from explainers.common.files import scratch
from explainers.common.sheets import MOST_BYTES, read_sheet
from explainers.data.columns import infer
from explainers.data.options import Column
from surveys import disk
from surveys.models import Project, Upload
from surveys.nul import refuse_nul
from surveys.storage import provisional, reading
from surveys.tokens import new_token

SUFFIXES = [".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".zip"]


def add(project: Project, file: "File[Any]", sheet: str | None = None) -> Upload:
    """Nothing is stored unless it can be read."""
    given = PurePath(file.name or "")
    if given.suffix.lower() not in SUFFIXES:
        raise InputError(f"Upload a file that ends in one of {', '.join(SUFFIXES)}.")
    if file.size > MOST_BYTES:
        raise InputError("The file is larger than the limit of 2 GiB.")
    name = (slugify(given.stem)[:100] or "data") + given.suffix.lower()
    with scratch() as folder:
        path = copied(file, folder / name)
        columns = [] if is_archive(path) else summarise(read_sheet(path, sheet))
    refuse_nul(columns, name)
    file.seek(0)
    with provisional(f"uploads/{new_token()}/{name}", file) as stored:
        return project.uploads.create(name=name, file=stored, columns=columns, sheet=sheet or "")


def copied(file: "File[bytes]", path: Path) -> Path:
    disk.require_room(path.parent, file.size)
    with path.open("wb") as target:
        shutil.copyfileobj(file, target)
    return path


def is_archive(path: Path) -> bool:
    if path.suffix != ".zip":
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            checked_paths(archive)
    except zipfile.BadZipFile as error:
        raise InputError(f"{path.name} is not a sound zip file.") from error
    return True


def summarise(table: pd.DataFrame) -> list[dict[str, str]]:
    decimal, summary = decimal_mark(table), []
    for name in table.columns:
        try:
            found = infer(table[name], Column(), decimal)
        except InputError as error:
            found = str(error)
        entry = {"name": name, "examples": ", ".join(table[name].head(200).unique()[:4])[:100]}
        if isinstance(found, str):
            summary.append(entry | {"type": "ignore", "unit": "", "note": found})
        else:
            unit = getattr(found.feature, "unit", "")
            summary.append(
                entry | {"type": found.feature.type, "unit": unit, "note": found.feature.summary}
            )
    return summary


def fetch(upload: Upload, folder: Path) -> Path:
    """Brings an upload onto this machine. A zip becomes the folder that it holds."""
    with reading(str(upload.file.name)) as stored:
        path = copied(stored, folder / upload.name)
    if not is_archive(path):
        return path
    unpacked = path.with_suffix("")
    with zipfile.ZipFile(path) as archive:
        disk.require_room(folder, sum(entry.file_size for entry in archive.infolist()))
        archive.extractall(unpacked)  # noqa: S202 (its paths and size were just checked)
    inside = [entry for entry in unpacked.iterdir() if not entry.name.startswith((".", "__"))]
    return inside[0] if len(inside) == 1 else unpacked
