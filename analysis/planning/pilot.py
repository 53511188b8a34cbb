"""The assumptions for a study's size, estimated from a pilot."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.assumptions import Assumptions, design_for
from analysis.inference.contrasts import Contrast
from analysis.inference.effects import Sample
from analysis.inference.mixed import fit_mixed
from analysis.layout import ONLY_FACTOR, Layout
from analysis.tables.answers import Answers
from explainers.common.errors import InputError, validated


def from_pilot(answers: Answers, **stated: object) -> Assumptions:
    """Estimates from a pilot's first two variants or levels, except where a value is stated."""
    answers = by_first_factor(answers)
    if (answers.has_items and not answers.binary) or len(answers.variants) < 2:
        raise InputError("A pilot needs right and wrong answers, or a rating, in two variants.")
    first, second = answers.variants[:2]
    is_within = answers.layout.arm_of(first) == answers.layout.arm_of(second)
    table = answers.included[answers.included["variant"].isin([first, second])]
    if answers.has_items:
        estimates = accuracy_estimates(answers, table.drop(columns="baseline", errors="ignore"))
    else:
        estimates = rating_estimates(table, first, second)
    known = {
        name: round(float(value), 3) for name, value in estimates.items() if np.isfinite(value)
    }
    design = design_for(is_within, has_baseline=answers.before is not None)
    return validated(Assumptions, known | {"design": design} | stated)


def by_first_factor(answers: Answers) -> Answers:
    """With that factor's levels as the variants."""
    layout = answers.layout
    factor = next(iter(layout.factors))
    level_of = {variant: levels[factor] for variant, levels in layout.variants.items()}
    within = [ONLY_FACTOR] if factor in layout.within else []
    return replace(
        answers,
        table=answers.table.assign(variant=answers.table["variant"].map(level_of)),
        layout=Layout(factors={ONLY_FACTOR: layout.factors[factor]}, within=within),
    )


def accuracy_estimates(answers: Answers, table: pd.DataFrame) -> dict[str, float]:
    first, second = answers.variants[:2]
    model = fit_mixed(table, Layout(factors={ONLY_FACTOR: [first, second]}), binary=True)
    effect = Sample(answers, table).effect(Contrast("", first, second, {first: -1, second: 1}))
    if model.problem or effect.estimate is None:
        raise InputError(
            f"The pilot is too small to plan from: {model.problem or effect.obstacle}."
        )

    # The spread that questions add to the difference is taken to logits by the mean slope.
    added_variance = (effect.estimate.general.variance - effect.estimate.fixed.variance).item()
    slope = table.groupby("item")["y"].var().mean()  # that of the logistic curve is p (1 - p)
    # Accuracies and questions are kept within what Assumptions allows.
    accuracy = table.groupby("variant")["y"].mean().clip(0.01, 0.99)
    return {
        "baseline": accuracy[first],
        "treated": accuracy[second],
        "questions": int(np.clip(table.groupby("participant").size().median(), 2, 200)),
        "participant_sd": model.sd["participant"],
        "item_sd": model.sd["item"],
        "effect_sd": np.sqrt(added_variance * effect.items) / slope,
        "slope_sd": np.sqrt(2) * model.sd.get("participant:variant", np.nan),
        "seconds": table["seconds"].median() or np.nan,
    }


def rating_estimates(table: pd.DataFrame, first: str, second: str) -> dict[str, float]:
    ratings = table.pivot_table("y", "participant", "variant").reindex(columns=[first, second])
    sd = np.sqrt(ratings.var().mean(skipna=False))
    if not sd > 0:
        raise InputError("The pilot is too small to plan from: it needs ratings that differ.")
    correlation = ratings[first].corr(ratings[second])
    if np.isnan(correlation) and "baseline" in table:
        correlation = table["baseline"].corr(table["y"] - table["variant"].map(ratings.mean()))
    return {
        "rating_effect": np.clip((ratings[second].mean() - ratings[first].mean()) / sd, -5, 5),
        "correlation": np.clip(correlation, 0, 0.99),
    }
