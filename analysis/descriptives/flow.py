"""Who took part, who was left out and why, and whether that differs between variants."""

import itertools

import numpy as np
import pandas as pd
from scipy import stats

from analysis.inference.intervals import holm
from analysis.tables.dataset import Dataset
from analysis.tables.judgements import Judged

RATERS = "raters"


def participant_flow(dataset: Dataset, people: pd.DataFrame | None) -> pd.DataFrame:
    """A row for each arm. `people` has participant, variant, finished and excluded."""
    if not dataset.outcomes and dataset.judged:
        return rater_flow(dataset.judged, people)
    answers = dataset.primary
    layout = dataset.layout
    arms = {
        variant: layout.arm_of(name) if name in layout.variants else name
        for variant, name in answers.stored_as.items()
    }
    answered = answers.table.drop_duplicates("participant")
    answered = answered.assign(variant=answered["variant"].map(arms))
    return flow_of(list(layout.arms), list(arms.values()), answered, people)


def rater_flow(judged: Judged, people: pd.DataFrame | None) -> pd.DataFrame:
    """In one row. A rater is analysed if any of their judgements counts."""
    answered = judged.people.sort_values("excluded").drop_duplicates("participant")
    if people is not None:
        is_silent = (people["excluded"] == "") & ~people["participant"].isin(
            answered["participant"]
        )
        excluded = people["excluded"].mask(is_silent, "no judgement")
        people = people.assign(variant=RATERS, excluded=excluded)
    return flow_of([RATERS], [RATERS], answered.assign(variant=RATERS), people)


def flow_of(
    arms: list[str], asked: list[str], answered: pd.DataFrame, people: pd.DataFrame | None
) -> pd.DataFrame:
    """`asked` are the arms that get the primary outcome."""
    if people is None:
        people = answered
        stages = {"answered": people.groupby("variant").size()}
    else:
        finished = people.groupby("variant")["finished"]
        stages = {"consented": finished.size(), "finished": finished.sum()}
    left_out = people[people["excluded"] != ""]
    reasons = pd.crosstab(left_out["variant"], left_out["excluded"]).add_prefix("excluded: ")
    analysed = answered[answered["excluded"] == ""].groupby("variant").size()

    flow = pd.DataFrame(stages, index=arms).join(reasons)
    # An arm that is never asked for the primary outcome hasn't lost those who lack it.
    retained = people[people["excluded"] == ""].groupby("variant").size()
    flow["analysed"] = pd.concat([analysed, retained[~retained.index.isin(asked)]])
    return flow.fillna(0).astype(int).rename_axis("variant").reset_index()


def dropout_p(flow: pd.DataFrame) -> float | None:
    """Fisher's exact test of who is analysed, for each pair of variants; the least p after Holm."""
    first_stage = "consented" if "consented" in flow else "answered"
    began = flow[first_stage].to_numpy()
    kept = flow["analysed"].to_numpy()
    lost = began - kept
    has_people = began > 0
    if np.count_nonzero(has_people) < 2 or not lost[has_people].any():
        return None
    counts = np.column_stack([kept, lost])[has_people]
    pairs = itertools.combinations(counts, 2)
    p_values = np.array([stats.fisher_exact(np.array(pair)).pvalue for pair in pairs])
    return float(holm(p_values).min())
