"""What a researcher may say about their data. Whatever they leave out is inferred."""

from typing import Any, Literal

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
        own = self.given()
        inherited = base.given()
        columns = inherited.get("columns", {})
        for name, column in own.get("columns", {}).items():
            columns[name] = columns.get(name, {}) | column
        return DataOptions.model_validate(inherited | own | {"columns": columns})

    def given(self) -> dict[str, Any]:
        """The options about the data that were set, without those that a recipe adds."""
        return self.model_dump(include=set(DataOptions.model_fields), exclude_unset=True)
