"""The one error that means "mend your input", as opposed to a fault in the program."""

from collections.abc import Iterable
from typing import TypeVar

from pydantic import BaseModel, ValidationError

Schema = TypeVar("Schema", bound=BaseModel)


class InputError(ValueError):
    """Its message names the cause, in words that suit a page, the API, Python and a command.

    Where one `option` would mend it, the last sentence says what to do, and a command that has
    the option ends that sentence with its flag.
    """

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names as they appear in a message: quoted, and cut short if there are many."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def field_errors(error: ValidationError) -> list[str]:
    """One line for each invalid field. Positions in a list count from 1."""
    wording = {
        "extra_forbidden": "no such field; check its spelling",
        "missing": "is required; add it",
        "string_pattern_mismatch": "use only lower-case letters, digits, - and _",
        "model_type": "must be a list of fields, such as `name: value`",
    }
    lines = []
    for problem in error.errors():
        steps = [str(step + 1) if isinstance(step, int) else step for step in problem["loc"]]
        path = ".".join(steps)
        message = wording.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        lines.append(f"{path}: {message}" if path else message)
    return lines


def validated(schema: type[Schema], fields: object) -> Schema:
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        raise InputError("\n".join(field_errors(error))) from error
