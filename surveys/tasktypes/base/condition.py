"""Makes a question depend on an earlier answer."""

from typing import Self

from pydantic import ConfigDict, Field, model_validator

from surveys.fields import Line, Part


class Condition(Part):
    model_config = ConfigDict(serialize_by_alias=True)

    question: Line = Field(description="The name of an earlier question, or of a matrix's row.")
    among: list[Line] = Field(
        [], alias="is", max_length=300, description="Any of these options was chosen."
    )
    above: float | None = Field(None, description="Or the answer is a number above this.")
    below: float | None = Field(None, description="And, or instead, below this.")

    @model_validator(mode="after")
    def consistent(self) -> Self:
        has_bound = self.above is not None or self.below is not None
        if has_bound == bool(self.among):
            raise ValueError("give either `is`, or `above` or `below`")
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise ValueError(f"no number is above {self.above:g} and below {self.below:g}")
        return self

    def holds(self, value: str, chosen: list[str]) -> bool:
        """`value` is the answer as stored. A question that was skipped meets no condition."""
        if self.among:
            return any(option in self.among for option in chosen)
        if not value:
            return False
        is_above = self.above is None or float(value) > self.above
        is_below = self.below is None or float(value) < self.below
        return is_above and is_below
