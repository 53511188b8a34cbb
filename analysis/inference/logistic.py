"""A logistic model with crossed random intercepts, like lme4's glmer."""

import logging

import gpboost
import numpy as np

from analysis.inference.fit import Fit

CONVERGED = 0  # GPBoost's status


def fit_logistic(y: np.ndarray, x: np.ndarray, person: np.ndarray, item: np.ndarray) -> Fit | None:
    """Maximum likelihood with the Laplace approximation, or None if that doesn't converge.

    x is (answers, terms), and the others are (answers,).
    """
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
        return None
    if model._get_convergence_status() != CONVERGED:
        return None
    participant_sd, item_sd = np.sqrt(model.get_cov_pars().to_numpy()[0])
    return Fit(estimate, se, sd={"participant": participant_sd, "item": item_sd})
