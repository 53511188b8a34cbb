"""Every system against every other, in the order of the leaderboard."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.rankings.ranking import Ranking
from analysis.rankings.verdicts import CLEAR


@dataclass(frozen=True)
class Matrix:
    """Each array is (systems, systems), for the row's system against the column's."""

    systems: list[str]
    values: np.ndarray  # win rates, or differences in mean rating; NaN where there is none
    counts: np.ndarray  # of comparisons, or of shared prompts
    is_clear: np.ndarray


def matrix_of(ranking: Ranking) -> Matrix:
    systems = ranking.systems["system"].tolist()
    pairs = ranking.pairs
    above = np.triu_indices(len(systems), 1)  # the order of the pairs

    def square(own: pd.Series, mirrored: pd.Series, diagonal: float | bool) -> np.ndarray:
        cells = np.full((len(systems), len(systems)), diagonal)
        cells[above] = own
        cells.T[above] = mirrored
        return cells

    is_clear = pairs["verdict"].isin(CLEAR)
    if ranking.is_comparison:
        values = square(pairs["win_rate"], 1 - pairs["win_rate"], np.nan)
        counts = pairs["judgements"]
    else:
        values = square(pairs["difference"], -pairs["difference"], np.nan)
        counts = pairs["prompts"]
    return Matrix(systems, values, square(counts, counts, 0), square(is_clear, is_clear, False))
