"""Estimates contrasts on a table of answers, or says what stands in the way."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.inference import crossed
from analysis.inference.baseline import Adjustment, adjustment
from analysis.inference.contrasts import Contrast
from analysis.inference.estimator import Estimator, Trials, comparable
from analysis.tables.answers import Answers


def growth_to_margin(share: Any, value: Any, margin: float, size: float) -> Any:
    """By what factor a share's variance grows, when a contrast is moved out to the margin.

    Differences between people and between items scale with the logistic curve's slope, p (1 - p),
    and so their variance with its square. `size` is the sum of the coefficients' sizes.
    """
    rarer = np.minimum(share, 1 - share)
    moved = np.minimum(rarer + np.maximum(margin - np.abs(value), 0) / size, 0.5)
    return (moved * (1 - moved) / (rarer * (1 - rarer))) ** 2


@dataclass(frozen=True)
class Effect:
    answers: Answers
    contrast: Contrast
    participants: int = 0
    items: int = 0
    value: float = np.nan
    estimate: crossed.Estimate | None = None  # None if there is no noise to judge by
    obstacle: str = ""  # why there is no headline test
    mean: float = np.nan  # of the answers used

    @property
    def headline(self) -> crossed.Estimate | None:
        """The estimate, if it has a headline test."""
        return None if self.obstacle else self.estimate

    @property
    def at_margin(self) -> crossed.Estimate | None:
        """With the spread that it would have if the truth were at the margin.

        Shares near 0 or 1 vary less than those that equivalence has to rule out.
        """
        if self.headline is None or not self.answers.binary:
            return self.headline
        growth = growth_to_margin(self.mean, self.value, self.margin, self.contrast.size)
        return self.headline.widened(growth)

    @property
    def margin(self) -> float:
        """For a test of equivalence, which only the planned contrasts get; or 0."""
        is_only_change = self.contrast.over == "time" and len(self.answers.variants) == 1
        is_planned = self.contrast.over == "variants" or is_only_change
        return (self.answers.outcome.smallest_effect or 0) if is_planned else 0


@dataclass(frozen=True)
class Sample:
    """Rows of one outcome, whose `variant` names the cell. A `baseline` column is adjusted for."""

    answers: Answers
    rows: pd.DataFrame

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.rows.dropna(subset=self.rows.columns.intersection(["baseline"]))

    @cached_property
    def cells(self) -> list[str]:
        return list(self.table["variant"].unique())

    @cached_property
    def trials(self) -> Trials:
        return Trials.of(self.table, self.cells)

    @cached_property
    def y(self) -> np.ndarray:
        return self.table[["y"]].to_numpy(float)

    @cached_property
    def baseline(self) -> np.ndarray:
        return self.table[["baseline"]].to_numpy(float)

    @cached_property
    def adjustment(self) -> Adjustment | None:
        return adjustment(self.trials, self.y, self.baseline) if "baseline" in self.table else None

    def effect(self, contrast: Contrast) -> Effect:
        coefficients = np.array([contrast.coefficients.get(cell, 0) for cell in self.cells], float)
        has_every_cell = set(contrast.coefficients) <= set(self.cells)
        rows = comparable(self.trials, coefficients) if has_every_cell else np.array([], int)
        if len(rows) == 0:
            return Effect(self.answers, contrast, obstacle=self.why_incomparable(contrast))

        trials = self.trials[rows]
        estimator = Estimator(trials, coefficients)
        if self.adjustment:
            estimate = self.adjustment.estimate(estimator, self.y[rows], self.baseline[rows])
        else:
            estimate = estimator.estimate(self.y[rows])
        people = len(np.unique(trials.person))
        items = len(np.unique(trials.item))
        effect = Effect(
            self.answers, contrast, people, items, estimate.value.item(), mean=self.y[rows].mean()
        )

        negligible = crossed.NEGLIGIBLE_VARIANCE * np.abs(self.y[rows]).max() ** 2
        if estimate.fixed.variance.item() <= negligible:
            obstacle = "participants don't differ, so there is no noise to judge by"
            return replace(effect, obstacle=obstacle)
        if not self.answers.has_items:
            return replace(effect, estimate=replace(estimate, general=estimate.fixed))
        if not estimator.can_generalise:
            obstacle = "there are too few questions to speak of questions of this kind"
            return replace(effect, estimate=estimate, obstacle=obstacle)
        return replace(effect, estimate=estimate)

    @cached_property
    def sizes(self) -> pd.Series:
        return self.table.groupby("variant")["participant"].nunique()

    def why_incomparable(self, contrast: Contrast) -> str:
        sizes = {cell: self.sizes.get(cell, 0) for cell in contrast.coefficients}
        if min(sizes.values()) < 2:
            counts = " and ".join(f"{size} in {cell}" for cell, size in sizes.items())
            return f"too few participants to tell ({counts})"
        return "no cohort has two or more participants in each who answered the same questions"
