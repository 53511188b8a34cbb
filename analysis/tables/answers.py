"""One outcome's answers, in the one form that the rest of analysis reads."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis.layout import Layout
from analysis.plan import STRATUM, Outcome
from analysis.stopping import Stopping

LABELS = ["cohort", "block", "answer", "truth", "excluded", STRATUM]
NUMBERS = ["seconds", "confidence", "chance", "variant_order"]

# A study in which people correct a concept model has all of these, and any other ignores them.
CORRECTION_TEXTS = ["measure", "curve", "oracle_curve"]
CORRECTION_COUNTS = ["checks", "helpful", "harmful", "cannot_tell"]


@dataclass(frozen=True)
class Status:
    simulated: bool
    recruiting: bool
    stopping: Stopping | None

    @property
    def sequential(self) -> bool:
        """Whether the results may be looked at more than once, which rules out p-values."""
        return self.recruiting or self.stopping == Stopping.EXTENDED


@dataclass(frozen=True)
class Answers:
    """`table` has participant, variant, item, the outcome as y, and each of LABELS and NUMBERS.

    A label that the source lacks is empty, and such a number is NaN. `question` is the item's id
    without its block. With a baseline, there is also each participant's `baseline`.
    """

    table: pd.DataFrame
    outcome: Outcome
    layout: Layout  # of what can be compared on this outcome
    stored_as: dict[str, str]  # what the source calls each variant: outside the levels, an arm
    status: Status
    planned: bool  # whether a study's frozen plan names the outcome
    has_items: bool  # a scale or a single rating has none: its questions are no sample
    before: pd.DataFrame | None = None  # the baseline's answers, like `table`

    @property
    def variants(self) -> list[str]:
        return list(self.layout.variants)

    @cached_property
    def binary(self) -> bool:
        is_rating = self.planned and not self.has_items  # it may hold only 1s so far
        return not is_rating and bool(self.table["y"].isin([0, 1]).all())

    @property
    def name(self) -> str:
        return self.outcome.name

    @property
    def mean_label(self) -> str:
        """What headings and axes call the mean of the outcome."""
        return f"A{self.name[1:]}" if self.outcome.is_accuracy else f"Mean {self.name}"

    @cached_property
    def included(self) -> pd.DataFrame:
        return self.table[self.table["excluded"] == ""]
