"""Crossed mixed models: y ~ variant + cohort + (1|participant) + (1|item)."""

import logging
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import optimize

from analysis.inference.comparisons import codes
from analysis.inference.crossed import summing

MOST_LEVELS = 2_000  # of the smaller of the two factors, whose block is dense
WILDEST = 10  # a logit or its error beyond this is a fit running off to infinity


@dataclass(frozen=True)
class MixedModel:
    family: str
    terms: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["name", "estimate", "se"])
    )
    sd: dict[str, float] = field(default_factory=dict)
    problem: str = ""  # why there are no terms


@dataclass(frozen=True)
class Fit:
    estimate: np.ndarray
    se: np.ndarray
    sd: np.ndarray  # participant, item and, in a linear model, residual
    converged: bool


FAILED = Fit(np.empty(0), np.empty(0), np.empty(0), converged=False)


def fit_mixed(table: pd.DataFrame, variants: list[str], binary: bool) -> MixedModel:
    family = "logistic" if binary else "linear"
    present = [name for name in variants if (table["variant"] == name).any()]
    columns = {"Intercept": np.ones(len(table))}
    for factor, levels in {"variant": present, "cohort": sorted(table["cohort"].unique())}.items():
        columns |= {
            f"{factor} {name}": (table[factor] == name).to_numpy(float) for name in levels[1:]
        }
    x, y = np.column_stack(list(columns.values())), table["y"].to_numpy()
    if problem := obstacle(table, x, binary):
        return MixedModel(family, problem=problem)
    fit = (logistic if binary else linear)(y, x, codes(table["participant"]), codes(table["item"]))
    numbers = np.concatenate([fit.estimate, fit.se, fit.sd])
    sound = np.isfinite(numbers).all() and (fit.se > 0).all()
    if not (fit.converged and sound) or (binary and np.abs(numbers).max() > WILDEST):
        return MixedModel(family, problem="the fit did not converge")
    terms = pd.DataFrame({"name": list(columns), "estimate": fit.estimate, "se": fit.se})
    return MixedModel(
        family, terms, dict(zip(["participant", "item", "residual"], fit.sd, strict=False))
    )


def obstacle(table: pd.DataFrame, x: np.ndarray, binary: bool) -> str:
    people, items = table["participant"].nunique(), table["item"].nunique()
    if table.empty or table.groupby("variant")["participant"].nunique().min() < 2:
        return "it needs two or more participants in every variant that has any"
    if items < 2 or len(table) <= people + items:
        return "it needs several answers from each participant and to each question"
    if min(people, items) > MOST_LEVELS:
        return f"there are over {MOST_LEVELS:,} participants and as many questions"
    for factor in ["variant", "cohort"] if binary else ["variant"]:
        if table.groupby(factor)["y"].nunique().min() < 2:
            return f"all outcomes in one {factor} are the same"
    if np.linalg.matrix_rank(x.T @ x) < x.shape[1]:
        return "variants and cohorts can't be told apart"
    return ""


def logistic(y: np.ndarray, x: np.ndarray, person: np.ndarray, item: np.ndarray) -> Fit:
    """Maximum likelihood with the Laplace approximation, like lme4's glmer."""
    import gpboost  # slow to import, and linear outcomes don't need it

    gpboost.register_logger(logging.getLogger("gpboost"))  # it would print to standard output
    model = gpboost.GPModel(
        "bernoulli_logit",
        group_data=np.column_stack([person, item]),
        matrix_inversion_method="cholesky",  # the default solver misjudges standard errors
        num_parallel_threads=1,
    )
    try:
        model.fit(y, x, params={"delta_rel_conv": 1e-8})
        estimate, se = model.get_coef(std_err=True).to_numpy()
    except gpboost.basic.GPBoostError:
        return FAILED
    sd = np.sqrt(model.get_cov_pars().to_numpy()[0])
    return Fit(estimate, se, sd, model._get_convergence_status() == 0)


def linear(y: np.ndarray, x: np.ndarray, person: np.ndarray, item: np.ndarray) -> Fit:
    """REML, like lme4's lmer. GPBoost has only ML, which understates errors with few items.

    The factor with more levels is absorbed, as its block is diagonal. One Cholesky factor of what
    is left, [other factor | x | y], then gives the profiled criterion (Bates et al., 2015).
    """
    swapped = item.max() > person.max()
    many, few = (summing(item), summing(person)) if swapped else (summing(person), summing(item))
    spread, rest = y.std(), np.column_stack([x, (y - y.mean()) / y.std()])
    levels, dof, counts = few.shape[0], len(y) - x.shape[1], many.sum(1)
    gram = np.block([[np.diag(few.sum(1)), few @ rest], [(few @ rest).T, rest.T @ rest]])
    sums = np.column_stack([(many @ few.T).toarray(), many @ rest])
    is_level = np.arange(len(gram)) < levels

    def factor(ratios: np.ndarray) -> np.ndarray:
        reduced = gram - sums.T @ (sums * (ratios[0] / (1 + ratios[0] * counts))[:, None])
        scale = np.where(is_level, np.sqrt(ratios[1]), 1)
        return np.linalg.cholesky(reduced * np.outer(scale, scale) + np.diag(is_level))

    def criterion(relative_sds: np.ndarray) -> float:
        logs = 2 * np.log(np.diag(factor(relative_sds**2)))
        return float(
            np.log1p(relative_sds[0] ** 2 * counts).sum() + logs[:-1].sum() + dof * logs[-1]
        )

    try:
        best = optimize.minimize(
            criterion, [0.5, 0.5], method="Nelder-Mead", options={"xatol": 1e-5}
        )
        lower = factor(best.x**2)[levels:, levels:]
    except np.linalg.LinAlgError:
        return FAILED
    inverse, sigma = np.linalg.inv(lower[:-1, :-1]), spread * lower[-1, -1] / np.sqrt(dof)
    estimate = spread * lower[-1, :-1] @ inverse
    estimate[0] += y.mean()
    sds = sigma * np.append(np.abs(best.x[::-1] if swapped else best.x), 1)
    return Fit(estimate, sigma * np.linalg.norm(inverse, axis=0), sds, bool(best.success))
