"""How an outcome is shown on an axis."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.tables.answers import Answers
from explainers.common.figures import look

INTERVAL_GAP = 0.3  # between a row's two intervals, where rows are 1 apart
GREY_SERIES = 6


@dataclass(frozen=True)
class Scale:
    factor: int
    label: str


def scale_of(answers: Answers) -> Scale:
    if answers.binary:
        return Scale(100, f"{answers.mean_label} (%)")
    return Scale(1, answers.mean_label)


def draw_intervals(
    axes: Axes, intervals: pd.DataFrame, positions: np.ndarray, label: str, series: int
) -> None:
    """The columns of `intervals` are the lower bound, the estimate and the upper bound."""
    low, estimate, high = intervals.to_numpy(float, na_value=np.nan).T
    errors = [estimate - low, high - estimate]
    axes.errorbar(estimate, positions, xerr=errors, linestyle="", label=label, **look(series))
