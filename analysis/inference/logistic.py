"""A logistic model with crossed and nested random effects, like lme4's glmer."""

import importlib
import logging

import numpy as np

from analysis.inference.fit import Fit, RandomEffects

CONVERGED = 0  # GPBoost's status


def fit_logistic(y: np.ndarray, x: np.ndarray, random: RandomEffects) -> Fit | None:
    """Maximum likelihood with the Laplace approximation, or None if that doesn't converge.

    x is (answers, terms). GPBoost is loaded here because its native library may fail to load,
    and the rest of a report must not depend on it.
    """
    gpboost = importlib.import_module("gpboost")
    gpboost.register_logger(logging.getLogger("gpboost"))  # it would print to standard output
    effects = random.people | random.items
    model = gpboost.GPModel(
        "bernoulli_logit",
        group_data=np.column_stack(list(effects.values())),
        matrix_inversion_method="cholesky",  # the default solver misjudges standard errors
        num_parallel_threads=1,
    )
    try:
        model.fit(y, x, params={"delta_rel_conv": 1e-8})
        estimate, se = model.get_coef(std_err=True).to_numpy()
    except gpboost.basic.GPBoostError:
        return None
    if model._get_convergence_status() != CONVERGED:
        return None
    sds = np.sqrt(model.get_cov_pars().to_numpy()[0])
    return Fit(estimate, se, sd=dict(zip(effects, sds, strict=True)))
