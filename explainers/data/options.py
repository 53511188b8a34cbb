"""What a researcher may say about their data. Whatever they leave out is inferred."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from explainers.common.vocabulary import Frozen


def as_list(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


def one_message(value: object, check: ValidatorFunctionWrapHandler) -> object:
    try:
        return check(value)
    except ValidationError as error:
        raise ValueError("must be a number, or a date such as 2024-12-31") from error


Bound = Annotated[float | date, WrapValidator(one_message)]


class Column(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: Literal["number", "date", "category", "ignore"] | None = None
    label: str | None = None
    unit: str = ""
    decimals: int | None = Field(None, ge=0, le=12)
    levels: dict[str, str] = {}  # what participants read in place of a level
    case: Literal["keep", "ignore"] | None = None  # whether "a" and "A" are different levels
    missing: Annotated[
        list[str], BeforeValidator(as_list)
    ] = []  # further words or numbers that mean "not known", such as -999

    # What an explanation may do with it
    fixed: bool = False
    min: Bound | None = None
    max: Bound | None = None
    direction: Literal["up", "down"] | None = None
    may_fill: bool = False  # give it a value where it is not known
    may_erase: bool = False  # make it not known
    formula: str | None = Field(None, max_length=500)  # by which it follows from other columns
    at_most: str | None = None  # a column that it never exceeds
    independent: bool = False  # whatever ties it to other columns in the data is chance

    @property
    def limits(self) -> list[str]:
        """In words, for the model card."""
        words = {
            "never changed": self.fixed,
            f"only moved {self.direction}": self.direction,
            f"never moved below {self.min}".removesuffix(".0"): self.min is not None,
            f"never moved above {self.max}".removesuffix(".0"): self.max is not None,
            "may be filled in": self.may_fill,
            "may be made not known": self.may_erase,
            "not searched for ties": self.independent,
        }
        return [phrase for phrase, applies in words.items() if applies]


class DataOptions(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    target: str | None = None
    columns: dict[str, Column] = {}
    about: str | None = None
    noun: str | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None  # in dates such as 01/02/2024
    never: list[dict[str, str]] = Field([], max_length=100)  # levels that can't occur together
    sheet: str | None = None
    test_share: float | None = Field(None, gt=0, le=0.5)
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
