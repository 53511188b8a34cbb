"""The assumptions for a study's size, estimated from a pilot."""

import numpy as np
import pandas as pd

from analysis.inference.mixed import fit_mixed
from analysis.inference.pairs import comparable, estimate_difference
from analysis.plan import Assumptions
from analysis.tables.answers import Answers
from explainers.common.errors import InputError, validated


def from_pilot(answers: Answers, **stated: float) -> Assumptions:
    """Estimates from a pilot's first two variants, except where a value is stated."""
    if not answers.binary or len(answers.variants) < 2:
        raise InputError("A pilot needs right and wrong answers in two variants.")
    baseline, treated = answers.variants[:2]
    table = comparable(answers.included, baseline, treated)
    model = fit_mixed(table, [baseline, treated], binary=True)
    if model.problem:
        raise InputError(f"The pilot is too small to plan from: {model.problem}.")

    # Both are kept within what Assumptions allows.
    accuracy = table.groupby("variant")["y"].mean().clip(0.01, 0.99)
    questions = np.clip(table.groupby("participant").size().median(), 2, 200)
    estimates = {
        "baseline": accuracy[baseline],
        "treated": accuracy[treated],
        "questions": int(questions),
        "participant_sd": model.sd["participant"],
        "item_sd": model.sd["item"],
        "effect_sd": effect_sd(table, treated),
    }
    seconds = table["seconds"].median()
    if seconds != 0:
        estimates["seconds"] = seconds
    known = {name: round(float(value), 3) for name, value in estimates.items() if pd.notna(value)}
    return validated(Assumptions, known | stated)


def effect_sd(table: pd.DataFrame, treated: str) -> float:
    """The spread that questions add to the difference, taken to logits by the mean slope."""
    estimate = estimate_difference(table, treated)
    added_variance = max((estimate.variance - estimate.fixed_variance).item(), 0)
    sd_of_one_question = np.sqrt(added_variance * table["item"].nunique())
    slope = table.groupby("item")["y"].var().mean()  # that of the logistic curve is p (1 - p)
    return float(sd_of_one_question / slope)
