"""Keeps room on the disk for answers, and clears away what a killed process left there."""

import shutil
import tempfile
from pathlib import Path

from django.conf import settings

from explainers.common import files
from explainers.common.errors import InputError

MIB = 2**20
RESERVE = 200 * MIB  # about a million answers; on a small disk, a tenth of it
FULL = MIB // 4  # with less than this, the next answers may not fit


class NoRoomError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "The server's disk has too little room for this. What is left is kept for "
            "participants' answers. Free some space, and try again."
        )


def temporary_folder() -> Path:
    return Path(tempfile.gettempdir())


def shares_disk_with_home(folder: Path) -> bool:
    return folder.stat().st_dev == settings.HOME.stat().st_dev


def has_room(folder: Path, size: int) -> bool:
    usage = shutil.disk_usage(folder)
    reserve = min(RESERVE, usage.total // 10) if shares_disk_with_home(folder) else 0
    return usage.free - size >= reserve


def require_room(folder: Path, size: int) -> None:
    if not has_room(folder, size):
        raise NoRoomError


def condition() -> str:
    """One of ok, low (only answers are still taken) and full."""
    if shutil.disk_usage(settings.HOME).free < FULL:
        return "full"
    return "ok" if has_room(settings.HOME, 0) else "low"


def sweep() -> None:
    """Wherever the server and its workers make scratch folders."""
    files.sweep(temporary_folder())
    files.sweep(Path(settings.MEDIA_ROOT))
