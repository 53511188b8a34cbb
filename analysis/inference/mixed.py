"""Crossed mixed models: y ~ variant + cohort + (1|participant) + (1|item)."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from analysis.inference.factors import codes
from analysis.inference.fit import Fit
from analysis.inference.linear import fit_linear
from analysis.inference.logistic import fit_logistic

MOST_LEVELS = 2_000  # of the smaller of the two factors, whose block is dense
LARGEST_LOGIT = 10  # an estimate, error or SD beyond this means that the fit diverged


def no_terms() -> pd.DataFrame:
    return pd.DataFrame(columns=["name", "estimate", "se"])


@dataclass(frozen=True)
class MixedModel:
    family: str
    terms: pd.DataFrame = field(default_factory=no_terms)
    sd: dict[str, float] = field(default_factory=dict)
    problem: str = ""  # why there are no terms


def family_for(binary: bool) -> str:
    return "logistic" if binary else "linear"


def fit_mixed(table: pd.DataFrame, variants: list[str], binary: bool) -> MixedModel:
    family = family_for(binary)
    predictors = dummy_coded(table, variants)
    x = np.column_stack(list(predictors.values()))
    problem = why_not_estimable(table, x, binary)
    if problem:
        return MixedModel(family, problem=problem)

    fit_model = fit_logistic if binary else fit_linear
    fit = fit_model(table["y"].to_numpy(), x, codes(table["participant"]), codes(table["item"]))
    if fit is None or has_diverged(fit, binary):
        return MixedModel(family, problem="the fit did not converge")
    terms = pd.DataFrame({"name": list(predictors), "estimate": fit.estimate, "se": fit.se})
    return MixedModel(family, terms, fit.sd)


def dummy_coded(table: pd.DataFrame, variants: list[str]) -> dict[str, np.ndarray]:
    """A column for each term. The first variant and the first cohort make the intercept."""
    present = [name for name in variants if (table["variant"] == name).any()]
    cohorts = sorted(table["cohort"].unique())
    columns = {"Intercept": np.ones(len(table))}
    for variant in present[1:]:
        columns[f"variant {variant}"] = (table["variant"] == variant).to_numpy(float)
    for cohort in cohorts[1:]:
        columns[f"cohort {cohort}"] = (table["cohort"] == cohort).to_numpy(float)
    return columns


def why_not_estimable(table: pd.DataFrame, x: np.ndarray, binary: bool) -> str:
    """Empty if the model can be fitted."""
    people = table["participant"].nunique()
    items = table["item"].nunique()
    if table.empty or table.groupby("variant")["participant"].nunique().min() < 2:
        return "it needs two or more participants in every variant that has any"
    if items < 2 or len(table) <= people + items:
        return "it needs several answers from each participant and to each question"
    if min(people, items) > MOST_LEVELS:
        return f"there are over {MOST_LEVELS:,} participants and as many questions"
    if table.groupby("variant")["y"].nunique().min() < 2:
        return "all outcomes in one variant are the same"
    if binary and table.groupby("cohort")["y"].nunique().min() < 2:
        return "all outcomes in one cohort are the same"
    if np.linalg.matrix_rank(x.T @ x) < x.shape[1]:
        return "variants and cohorts can't be told apart"
    return ""


def has_diverged(fit: Fit, binary: bool) -> bool:
    numbers = np.array([*fit.estimate, *fit.se, *fit.sd.values()])
    if not np.isfinite(numbers).all() or (fit.se <= 0).any():
        return True
    return binary and bool(np.abs(numbers).max() > LARGEST_LOGIT)
