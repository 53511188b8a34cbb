"""A researcher's own data, in a worker: summarised for them to confirm, and fetched to train on."""

import shutil
import zipfile
from pathlib import Path

import pandas as pd

from explainers.bundle.reader import checked_paths
from explainers.common.cells import decimal_mark
from explainers.common.errors import InputError
from explainers.common.files import scratch
from explainers.common.sheets import read_sheet
from explainers.data.columns import infer
from explainers.data.options import Column
from surveys import disk
from surveys.models import Project, Upload
from surveys.nul import refuse_nul
from surveys.storage import reading


def summarised(project: Project, stored_file: str, sheet: str) -> Upload:
    """The upload, not yet saved, that a stored file makes."""
    _, _, name = stored_file.partition("-")  # after its token
    upload = Upload(project=project, name=name, file=stored_file, sheet=sheet)
    with scratch() as folder:
        path = copied(stored_file, folder / name)
        if not is_archive(path):
            upload.columns = summarise(read_sheet(path, sheet or None))
    refuse_nul(upload.columns, name)
    return upload


def copied(stored_file: str, path: Path) -> Path:
    with reading(stored_file) as stored:
        disk.require_room(path.parent, stored.size)
        with path.open("wb") as target:
            shutil.copyfileobj(stored, target)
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
    decimal = decimal_mark(table)
    return [summarise_column(table[name], decimal) for name in table.columns]


def summarise_column(cells: pd.Series, decimal: str | None) -> dict[str, str]:
    examples = ", ".join(cells.head(200).unique()[:4])[:100]
    summary = {"name": str(cells.name), "examples": examples}
    try:
        found = infer(cells, Column(), decimal)
    except InputError as error:
        found = str(error)
    if isinstance(found, str):  # why it can't be used
        return summary | {"type": "ignore", "unit": "", "note": found}
    feature = found.feature
    unit = feature.unit if feature.type == "number" else ""
    return summary | {"type": feature.type, "unit": unit, "note": feature.summary}


def fetch(upload: Upload, folder: Path) -> Path:
    """Brings an upload onto this machine. A zip becomes the folder that it holds."""
    path = copied(str(upload.file.name), folder / upload.name)
    if not is_archive(path):
        return path
    unpacked = path.with_suffix("")
    with zipfile.ZipFile(path) as archive:
        disk.require_room(folder, sum(entry.file_size for entry in archive.infolist()))
        archive.extractall(unpacked)  # noqa: S202 (its paths and size were just checked)
    inside = [entry for entry in unpacked.iterdir() if not entry.name.startswith((".", "__"))]
    return inside[0] if len(inside) == 1 else unpacked
