"""Local storage whose files survive a power cut, as the rows that point at them do."""

import os
from typing import IO, Any

from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        stored = super().save(name, content, max_length)
        with open(self.path(stored), "r+b") as file:  # noqa: PTH123
            os.fsync(file.fileno())
        return stored
