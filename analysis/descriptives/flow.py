"""Who took part, who was left out and why, and whether that differs between variants."""

import itertools

import numpy as np
import pandas as pd

from analysis.inference.intervals import holm
from analysis.tables.answers import Answers


def participant_flow(answers: Answers, people: pd.DataFrame | None) -> pd.DataFrame:
    """`people` has variant, finished and excluded for all who consented, with answers or not."""
    steps = {"consented": "size", "finished": "sum"}
    if people is None:
        people, steps = answers.table.drop_duplicates("participant"), {"answered": "size"}
    marks = people.assign(finished=people.get("finished", True)).groupby("variant")["finished"]
    flow = pd.DataFrame({step: marks.agg(how) for step, how in steps.items()}, answers.variants)
    left_out = people[people["excluded"] != ""]
    reasons = pd.crosstab(left_out["variant"], left_out["excluded"]).add_prefix("excluded: ")
    analysed = answers.included.groupby("variant")["participant"].nunique()
    flow = flow.join(reasons).assign(analysed=analysed).fillna(0).astype(int)
    return flow.rename_axis("variant").reset_index()


def dropout_p(flow: pd.DataFrame) -> float | None:
    """Fisher's exact test of who is analysed, for each pair of variants; the least p after Holm."""
    kept, began = flow["analysed"].to_numpy(), flow.iloc[:, 1].to_numpy()
    counts = np.column_stack([kept, began - kept])[began > 0]
    if len(counts) < 2 or not counts[:, 1].any():
        return None
    from scipy import stats  # slow to import, and most tables lose nobody

    p = [stats.fisher_exact(np.array(pair)).pvalue for pair in itertools.combinations(counts, 2)]
    return float(holm(np.array(p)).min())
