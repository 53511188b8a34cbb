"""What a researcher may say about their data. Whatever they leave out is inferred."""

from typing import Literal

from pydantic import ConfigDict, Field

from explainers.common.vocabulary import Frozen


class Column(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: Literal["number", "category", "ignore"] | None = None
    label: str | None = None
    unit: str = ""
    decimals: int | None = Field(None, ge=0, le=12)
    levels: dict[str, str] = {}  # what participants read in place of a level
    case: Literal["keep", "ignore"] | None = None  # whether "a" and "A" are different levels
    fixed: bool = False  # explanations never change it
    min: float | None = None  # explanations never move it below this
    max: float | None = None


class DataOptions(Frozen):
    target: str | None = None
    columns: dict[str, Column] = {}
    about: str | None = None
    noun: str | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    test_share: float = Field(0.2, gt=0, le=0.5)
    test_column: str | None = None  # marks the test rows with 1, true, yes or test

    def over(self, base: "DataOptions") -> "DataOptions":
        """These options, with `base` filling in whatever they don't set."""
        mine, theirs = (
            o.model_dump(include=set(DataOptions.model_fields), exclude_unset=True)
            for o in (self, base)
        )
        columns = theirs.get("columns", {})
        for name, column in mine.get("columns", {}).items():
            columns[name] = columns.get(name, {}) | column
        return DataOptions.model_validate(theirs | mine | {"columns": columns})
