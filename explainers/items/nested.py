"""Cells that hold a list or a mapping: as JSON, or as pandas writes Python's own into a CSV."""

import ast
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from explainers.common.errors import InputError

NUMPY_SCALAR = re.compile(r"""np\.\w+\(('[^']*'|"[^"]*"|[^()]*)\)""")
LONGEST_QUOTE = 40
Nested = list[Any] | dict[str, Any]


def parsed(cell: str) -> Nested | None:
    """None if it is no list or mapping."""
    cell = cell.strip()
    if not cell.startswith(("[", "{")):
        return None
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return python_literal(cell)


def python_literal(cell: str) -> Nested | None:
    try:
        return json.loads(json.dumps(ast.literal_eval(NUMPY_SCALAR.sub(r"\1", cell))))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def required(cell: str, example: str) -> Nested:
    value = parsed(cell)
    if value is None:
        raise unlike(cell, example)
    return value


def unlike(value: object, example: str) -> InputError:
    return InputError(f"{quoted(value)} is not of the form {example}")


def quoted(value: object) -> str:
    """For a message."""
    if isinstance(value, str) and len(value) > LONGEST_QUOTE:
        return repr(f"{value[:LONGEST_QUOTE]}…")
    text = repr(value)
    is_short = isinstance(value, str) or len(text) <= LONGEST_QUOTE
    return text if is_short else f"{text[:LONGEST_QUOTE]}…"


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value.strip()
    elif isinstance(value, list | dict):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from texts_in(entry)


def is_number(value: object) -> bool:
    if type(value) is int:
        return abs(value) < 2**63
    return type(value) is float and math.isfinite(value)


def scored(value: Nested) -> list[tuple[str, float]] | None:
    """Names with their numbers, from {name: number}, [[name, number], ...] or a list of objects
    with a `label` and a `score`. None if it is anything else."""
    if isinstance(value, dict):
        pairs: list[Any] = [[name, number] for name, number in value.items() if number is not None]
    else:
        pairs = [labelled(entry) if isinstance(entry, dict) else entry for entry in value]
    if all(isinstance(pair, list) and len(pair) == 2 and is_number(pair[1]) for pair in pairs):
        return [(str(name), number) for name, number in pairs]
    return None


def labelled(entry: dict[str, Any]) -> list[Any]:
    return [entry["label"], entry["score"]] if entry.keys() == {"label", "score"} else []
