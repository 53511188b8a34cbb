"""PostgreSQL can neither store nor look for a NUL character, so none is let in."""

from collections.abc import Mapping

from explainers.common.errors import InputError


def refuse_nul(value: object, what: str = "What you sent") -> None:
    """`value` is a text, or any nesting of lists and mappings."""
    if isinstance(value, str) and "\0" in value:
        raise InputError(f"{what} holds a NUL character. Remove it.")
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, list | tuple):
        for part in value:
            refuse_nul(part, what)
