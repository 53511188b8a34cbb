"""Whether an output's side or length goes with the verdict, beyond which system it is from.

Each is a least-squares slope within a pair of systems, or for ratings within a system. So it needs
no model of the strengths, and a system that is both wordy and good adds nothing to it.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.inference.codes import combined
from analysis.inference.crossed import NEGLIGIBLE_VARIANCE
from analysis.rankings.estimates import Estimates, gathered
from analysis.rankings.sandwich import Clusters, Sandwich
from analysis.rankings.standings import clusters_of
from analysis.rankings.verdicts import tested
from analysis.tables.judgements import Judgements


def biases_of(judgements: Judgements, sequential: bool) -> pd.DataFrame:
    """A row for each `effect`: side, and length where that is known. They are one family."""
    table = judgements.table
    if judgements.kind == "comparisons":
        is_in_order = np.where(table["a"] < table["b"], 1, -1)
        sides = table[["a", "b"]].to_numpy()
        group = combined(sides.min(1), sides.max(1))
        y = is_in_order * (table["value"].to_numpy() - 0.5)
        is_longer = np.sign(table["length_a"] - table["length_b"]).to_numpy()
        causes = {"side": is_in_order / 2, "length": is_in_order * is_longer / 2}
    else:
        group = table["system"].to_numpy()
        y = table["value"].to_numpy()
        causes = {"length": np.log2(table["length"].clip(lower=1).to_numpy())}
    known = {effect: x for effect, x in causes.items() if not np.isnan(x).all()}
    clusters = clusters_of(table)
    slopes = [slope_within(y, x, group, clusters) for x in known.values()]
    parts = [(np.array([row]), slope) for row, slope in enumerate(slopes) if slope]
    found = tested(gathered(len(known), parts), sequential)
    found.insert(0, "effect", list(known))
    return found


def slope_within(
    y: np.ndarray, x: np.ndarray, group: np.ndarray, clusters: Clusters
) -> Estimates | None:
    """None if x never varies within a group. Rows where it is NaN are left out."""
    rows = ~np.isnan(x)
    groups = pd.DataFrame({"x": x, "y": y})[rows].groupby(group[rows])
    x = x[rows] - groups["x"].transform("mean").to_numpy()
    y = y[rows] - groups["y"].transform("mean").to_numpy()
    if x @ x < NEGLIGIBLE_VARIANCE * len(x):
        return None
    slope = (x @ y) / (x @ x)
    size = groups["x"].transform("size").to_numpy()
    bessel = np.sqrt(size / np.maximum(size - 1, 1))
    residual = bessel * (y - slope * x)
    design = sparse.coo_array(x[:, None])
    fit = Sandwich(np.array([slope]), design, residual, np.ones(len(x)), clusters[rows])
    return fit.estimate(np.eye(1))
