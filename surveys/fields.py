"""The kinds of value that a study file is made of."""

from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from explainers.common.vocabulary import Frozen


def storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character; remove it")
    return text.replace("\r\n", "\n")


Line = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(storable)]
Text = Annotated[str, Field(max_length=20_000), AfterValidator(storable)]
Markdown = Annotated[Text, Field(json_schema_extra={"format": "markdown"})]


class Part(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def empty_means_defaults(cls, fields: Any) -> Any:
        """In YAML, `students:` with nothing after it is null."""
        return {} if fields is None else fields


def as_named_list(entries: Any, field: str = "") -> Any:
    """A mapping by name, as the list that is stored, because PostgreSQL reorders a mapping.

    Each value becomes its entry's `field` or, without one, holds the entry's fields.
    """
    if not isinstance(entries, dict):
        return entries
    if field:
        return [{"name": name, field: value} for name, value in entries.items()]
    return [
        {"name": name} | value if isinstance(value, dict) else value
        for name, value in entries.items()
    ]
