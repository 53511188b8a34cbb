"""Finds the table in what a researcher names: a file, a folder or a zip."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from explainers.bundle.attachments import Folder
from explainers.bundle.layout import MANIFEST
from explainers.bundle.reader import MOST_FILES, checked_paths, zip_errors
from explainers.common.errors import InputError, listing
from explainers.common.sheets import FORMATS
from explainers.items.attaching import Beside, is_inside, plain_path


@dataclass(frozen=True)
class Source:
    table: Path
    beside: Beside


def is_zip(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix == ".zip" or (suffix not in FORMATS and zipfile.is_zipfile(path))


def is_bundle(path: Path) -> bool:
    """As opposed to a plain table, or a folder or zip with one."""
    if path.is_dir():
        return (path / MANIFEST).is_file()
    if not is_zip(path):
        return False
    with zip_errors("A bundle or a table with images"), zipfile.ZipFile(path) as archive:
        return any(entry.name == MANIFEST for entry in checked_paths(archive))


@contextmanager
def opened(path: Path, scratch: Path) -> Iterator[Source]:
    if path.is_dir():
        files = files_under(path)
        table = only_table(files, path.name)
        yield Source(Path(str(files[table])), beside(table, files))
    elif path.is_file() and is_zip(path):
        with zip_errors("A table with images"), zipfile.ZipFile(path) as archive:
            files = files_in(archive)
            table = only_table(files, "The zip")
            unpacked = scratch / table.name
            with files[table].open("rb") as packed, unpacked.open("wb") as target:
                shutil.copyfileobj(packed, target)
            yield Source(unpacked, beside(table, files))
    else:
        yield Source(path, Beside(path.parent))


def files_under(folder: Path) -> dict[PurePosixPath, Folder]:
    paths = list(islice(folder.rglob("*"), MOST_FILES + 1))
    if len(paths) > MOST_FILES:
        raise InputError(f"{folder.name} is past the limit of {MOST_FILES:,} files.")
    inside = [path for path in paths if is_inside(path, folder)]
    return visible({plain_path(str(path.relative_to(folder))): path for path in inside})


def files_in(archive: zipfile.ZipFile) -> dict[PurePosixPath, Folder]:
    checked_paths(archive)
    names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    return visible({plain_path(name): zipfile.Path(archive, name) for name in names})


def visible(files: dict[PurePosixPath, Folder]) -> dict[PurePosixPath, Folder]:
    """Leaves out what operating systems and Excel add."""
    return {
        path: file
        for path, file in files.items()
        if not any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)
    }


def only_table(files: dict[PurePosixPath, Folder], holder: str) -> PurePosixPath:
    tables = sorted(path for path in files if path.suffix.lower() in FORMATS.keys() - {".txt"})
    if len(tables) != 1:
        raise InputError(
            f"{holder} must hold one table (CSV, Excel, Parquet or JSON Lines), or a bundle's "
            f"{MANIFEST}. It holds {listing(tables) or 'neither'}."
        )
    return tables[0]


def beside(table: PurePosixPath, files: dict[PurePosixPath, Folder]) -> Beside:
    under = [path for path in files if path.is_relative_to(table.parent)]
    return Beside(listed={path.relative_to(table.parent): files[path] for path in under})
