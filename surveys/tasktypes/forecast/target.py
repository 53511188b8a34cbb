"""What is to be forecast. Each forecasting task has its own."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.common.vocabulary import Frozen
from surveys.display.aids import shown_aids
from surveys.display.forms import Explanation, Verdict
from surveys.display.rendering import Explainer
from surveys.display.wording import Wording
from surveys.tasktypes.base.scoring import Option
from surveys.tasktypes.forecast.block import Forecast

Settings = TypeVar("Settings", bound=Forecast, covariant=True)


class Asking(Frozen):
    """How the question is put. The fields are those of `Material`."""

    name: str
    tell: str
    prompt: str
    options: list[Option] = []
    tolerance: float | None = None
    scale: str = ""


@dataclass(frozen=True)
class Target(ABC, Generic[Settings]):
    block: Settings
    bundle: Bundle
    words: Wording
    listed: tuple[str, ...] = ()  # by any variant

    @abstractmethod
    def candidates(self, question_sets: int) -> pd.DataFrame:
        """The usable items, each with its `truth`, the `label` to balance, a `stratum` within
        that, and whether it is `askable` or only fit for the context."""

    @abstractmethod
    def asking(self, candidates: pd.DataFrame) -> Asking: ...

    @abstractmethod
    def truths_after(self, changed: pd.DataFrame) -> pd.Series:
        """The right answer for each of these rows of the bundle's explanations."""

    @abstractmethod
    def verdict(self, truth: str, changed: bool) -> Verdict:
        """What the model says of an item, or of a changed one."""

    def tolerance(self) -> float | None:
        """How far off a number may be. None where participants choose among options."""
        return None

    @property
    def for_any_item(self) -> list[str]:
        """The aids on offer that explain no uncertainty. They stand beside every context item."""
        return []

    @property
    def offers(self) -> list[str]:
        """What a variant may list."""
        return list(self.bundle.manifest.methods)

    @property
    def everyone(self) -> list[str]:
        """The aids that need no variant to list them."""
        return []

    @property
    def shown(self) -> list[str]:
        """The aids that anyone sees."""
        names = dict.fromkeys([*self.everyone, *self.listed])
        return [name for name in names if name in self.offers]

    def explanations(self, aid: str, items: list[int]) -> dict[int | None, list[Explanation]]:
        """What it shows beside each of these items and, under None, above all of them."""
        if aid in self.for_any_item:
            most = self.block.alternatives
            return shown_aids(self.bundle, aid, items, self.words, alternatives=most)
        return self.explainer().explanations(aid, items)

    def verdicts(self, rows: pd.DataFrame, changed: bool) -> list[Verdict]:
        return [self.verdict(truth, changed) for truth in self.truths_after(rows)]

    def explainer(self) -> Explainer:
        return Explainer(
            self.bundle,
            self.block.uncertainty,
            self.words,
            self.verdicts,
            self.block.alternatives,
            whole_changes=self.block.paired,
        )
