"""How files are stored: whole or not at all, and never into the room for answers."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler

from explainers.common.errors import InputError
from explainers.common.files import replacing
from surveys import disk

PAUSE = 0.001  # seconds after each 64 KiB received, or a fast sender would take up a whole core
SYNCED_AT_ONCE = 2**22  # bytes; an answer's own sync waits for whatever is being written


@contextmanager
def provisional(name: str, content: "File[Any]") -> Iterator[str]:
    """Stores a file, and deletes it again unless the block, which makes its row, succeeds."""
    stored = default_storage.save(name, content)
    try:
        yield stored
    except BaseException:
        default_storage.delete(stored)
        raise


def reading(name: str) -> "File[bytes]":
    try:
        return default_storage.open(name)
    except FileNotFoundError as error:
        raise InputError(f"The stored file {name} is missing. Upload it again.") from error


class DurableStorage(FileSystemStorage):
    """Its files survive a power cut, as the rows that point at them do."""

    def _save(self, name: str, content: "File[bytes]") -> str:
        root = Path(self.location)
        root.mkdir(parents=True, exist_ok=True)
        disk.require_room(root, content.size)
        content.seek(0)
        with replacing(Path(self.path(name)), private=True, staging=root) as file:
            while piece := content.read(SYNCED_AT_ONCE):
                file.write(piece)
                file.flush()
                os.fsync(file.fileno())
        return name


class NamelessUploadHandler(FileUploadHandler):
    """Receives a large upload into a file with no name, which not even a kill can leave behind."""

    def new_file(self, *arguments: Any, **options: Any) -> None:
        super().new_file(*arguments, **options)
        self.file = tempfile.TemporaryFile()  # noqa: SIM115 (the request closes it)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.file.write(raw_data)
        time.sleep(PAUSE)

    def file_complete(self, file_size: int) -> "UploadedFile[bytes]":
        self.file.seek(0)
        return UploadedFile(self.file, self.file_name, self.content_type, file_size, self.charset)
