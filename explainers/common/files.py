"""Writes a file whole or not at all, and clears away what a killed process left half done."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from explainers.common.errors import InputError

PREFIX = ".studyplatform-scratch-"
LOCK = ".lock"


@contextmanager
def scratch(parent: Path | None = None) -> Iterator[Path]:
    """A temporary folder, locked while in use. The system drops the lock if its holder dies."""
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, dir=parent) as name,
        FileLock(Path(name) / LOCK),
    ):
        yield Path(name)


def sweep(parent: Path) -> None:
    """Deletes the scratch folders of processes that are gone."""
    for folder in parent.glob(f"{PREFIX}*"):
        with suppress(Timeout, OSError):  # in use, just removed, or another user's
            is_new = time.time() - folder.stat().st_mtime < 2  # and may not be locked yet
            if not is_new:
                with FileLock(folder / LOCK, timeout=0):
                    shutil.rmtree(folder)


@contextmanager
def replacing(
    path: Path, private: bool = False, staging: Path | None = None
) -> Iterator[IO[bytes]]:
    """Whatever is at `path` stays there until the new content is complete and on disk.

    It is put together beside `path`, or in `staging`, which must be on the same disk.
    """
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    staging = staging or path.parent
    staging.mkdir(parents=True, exist_ok=True)
    sweep(staging)
    with scratch(staging) as folder:
        staged = folder / "staged"
        staged.touch(0o600 if private else 0o666)
        with staged.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        path.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(path)
