"""Reads JSON Lines, piece by piece. Its columns are the keys, in the order in which they appear."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from explainers.common.errors import InputError
from explainers.common.sheets.limits import check_size
from explainers.common.sheets.pieces import CellText, Piece, from_rows


def json_pieces(path: Path, cell_text: CellText) -> Iterator[Piece]:
    names: dict[str, None] = {}

    def rows() -> Iterator[tuple[int, list[str]]]:
        for line, record in json_lines(path):
            if not record.keys() <= names.keys():
                names.update(dict.fromkeys(record))
                check_size(0, len(names))
            yield line, list(map(cell_text, map(record.get, names)))

    for piece in from_rows(rows()):
        yield replace(piece, names=list(names))
    if not names:
        raise InputError(f"{path.name} is empty.")


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with the number of its line."""
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise InputError(f"Line {number} of {path.name} is not one whole JSON object.")
            yield number, record


def plain_text(value: Any) -> str:
    is_missing = value is None or value != value
    return "" if is_missing else str(value)
