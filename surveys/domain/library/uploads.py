"""A researcher's own data, in a worker: summarised for them to confirm, and fetched to train on."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from explainers.bundle.reader import checked_paths, zip_errors
from explainers.common.errors import InputError
from explainers.common.files import scratch
from explainers.common.sheets import FORMATS
from explainers.training.summaries import summary_of
from surveys import disk
from surveys.models import Project, Upload
from surveys.nul import refuse_nul
from surveys.storage import reading


def summarised(project: Project, stored_file: str, sheet: str) -> Upload:
    """The upload, not yet saved, that a stored file makes."""
    _, _, name = stored_file.partition("-")  # after its token
    upload = Upload(project=project, name=name, file=stored_file, sheet=sheet)
    with fetched(upload) as path:
        summary = summary_of(path, sheet or None)
    upload.columns = [column.model_dump() for column in summary.columns]
    upload.notes = summary.notes
    upload.command = summary.command
    refuse_nul(upload.columns, name)
    return upload


def copied(stored_file: str, path: Path) -> Path:
    with reading(stored_file) as stored:
        disk.require_room(path.parent, stored.size)
        with path.open("wb") as target:
            shutil.copyfileobj(stored, target)
    return path


@contextmanager
def fetched(upload: Upload) -> Iterator[Path]:
    """An upload on this machine, for a while. Refusals name its files as the researcher would."""
    with scratch() as folder:
        path = copied(str(upload.file.name), folder / upload.name)
        try:
            yield unpacked(path) if path.suffix == ".zip" else path
        except InputError as error:
            message = str(error).replace(f"{path.with_suffix('')}/", "").replace(f"{folder}/", "")
            raise InputError(message) from error


def unpacked(path: Path) -> Path:
    """A zip becomes the folder that it holds, or its only table."""
    folder = path.with_suffix("")
    folder.mkdir()
    with zip_errors("An upload"), zipfile.ZipFile(path) as archive:
        checked_paths(archive)
        disk.require_room(folder, sum(entry.file_size for entry in archive.infolist()))
        archive.extractall(folder)  # noqa: S202 (its paths and size were just checked)
    inside = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__"))]
    is_wrapper = len(inside) == 1 and (inside[0].is_dir() or inside[0].suffix.lower() in FORMATS)
    return inside[0] if is_wrapper else folder
