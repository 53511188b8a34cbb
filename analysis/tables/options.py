"""What a caller may say about a table of answers."""

from typing import Literal

from pydantic import ConfigDict

from analysis.plan import Outcome, Pair
from explainers.common.errors import InputError, listing, validated
from explainers.common.vocabulary import Frozen

FOR_OUTCOMES = ["cohort", "factors", "within", "baseline", "contrasts", "moderators"]
FOR_OUTCOMES += ["outcome", "block", "before", "smallest_effect"]


class Options(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    participant: str = "participant"
    variant: str = "variant"
    item: str | None = None
    cohort: str | None = None
    decimal: Literal[".", ","] | None = None
    recruiting: bool = False

    factors: list[str] = []  # columns that stand in for the variant
    within: bool | list[str] = False
    baseline: str | None = None  # the variant or level that the others are compared with
    contrasts: list[Pair] = []
    moderators: list[str] = []

    outcome: str | None = None
    block: str | None = None
    before: str | None = None  # a block or a column: the outcome's baseline
    smallest_effect: float | None = None

    # The columns of comparisons and ratings
    a: str | None = None
    b: str | None = None
    winner: str | None = None
    system: str | None = None
    rating: str | None = None
    criterion: str | None = None
    judge: str | None = None  # an automatic judge's verdicts

    @classmethod
    def given(cls, options: dict[str, object]) -> "Options":
        """None is the default of each."""
        return validated(cls, {name: value for name, value in options.items() if value is not None})

    def refuse_those_for_outcomes(self) -> None:
        if stated := [name for name in FOR_OUTCOMES if getattr(self, name)]:
            raise InputError(
                f"{listing(stated)} can't be used with comparisons or ratings of systems. To "
                "analyse a part of those, give just its rows."
            )

    def outcomes(self, planned: list[Outcome]) -> list[Outcome]:
        """The planned ones, unless the options describe another."""
        fields = {
            "measure": self.outcome,
            "block": self.block,
            "baseline": self.before,
            "smallest_effect": self.smallest_effect,
        }
        stated = {name: value for name, value in fields.items() if value is not None}
        if not stated:
            return planned or [Outcome()]
        alike = [outcome for outcome in planned if self.outcome in (None, outcome.measure)]
        if alike and not self.block:
            stated = alike[0].model_dump() | stated
        elif alike:
            stated = {"measure": alike[0].measure} | stated
        return [validated(Outcome, stated)]
