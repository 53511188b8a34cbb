"""A linear model with crossed random intercepts, fitted by REML like lme4's lmer.

GPBoost has only ML, which understates errors with few items. Here the factor with more levels is
absorbed, as its block is diagonal. One Cholesky factor of what is left, [other factor | x | y],
then gives the profiled criterion (Bates et al., 2015).
"""

import numpy as np
from scipy import optimize

from analysis.inference.factors import summing_matrix
from analysis.inference.fit import Fit


class ProfiledReml:
    """REML's criterion as a function of the two factors' SDs, relative to the residual's."""

    def __init__(
        self, y: np.ndarray, x: np.ndarray, absorbed: np.ndarray, other: np.ndarray
    ) -> None:
        """x is (answers, terms). `absorbed` and `other` are the two factors' codes (answers,)."""
        by_absorbed = summing_matrix(absorbed)
        by_other = summing_matrix(other)
        xy = np.column_stack([x, y])
        other_sums = by_other @ xy
        self.other_levels = by_other.shape[0]
        self.residual_df = len(y) - x.shape[1]

        # The columns of these two are [other factor | x | y].
        self.gram = np.block([[np.diag(by_other.sum(1)), other_sums], [other_sums.T, xy.T @ xy]])
        self.absorbed_sums = np.column_stack(
            [(by_absorbed @ by_other.T).toarray(), by_absorbed @ xy]
        )
        self.absorbed_counts = by_absorbed.sum(1)
        self.is_random = np.arange(len(self.gram)) < self.other_levels

    def cholesky(self, relative_sds: np.ndarray) -> np.ndarray:
        absorbed_variance, other_variance = relative_sds**2
        shrinkage = absorbed_variance / (1 + absorbed_variance * self.absorbed_counts)
        reduced = self.gram - self.absorbed_sums.T @ (self.absorbed_sums * shrinkage[:, None])
        scale = np.where(self.is_random, np.sqrt(other_variance), 1)
        penalty = np.diag(self.is_random)
        return np.linalg.cholesky(reduced * np.outer(scale, scale) + penalty)

    def criterion(self, relative_sds: np.ndarray) -> float:
        log_pivots = 2 * np.log(np.diag(self.cholesky(relative_sds)))
        absorbed_log_determinant = np.log1p(relative_sds[0] ** 2 * self.absorbed_counts).sum()
        log_determinant = absorbed_log_determinant + log_pivots[:-1].sum()
        log_residual_squares = log_pivots[-1]
        return float(log_determinant + self.residual_df * log_residual_squares)


def fit_linear(y: np.ndarray, x: np.ndarray, person: np.ndarray, item: np.ndarray) -> Fit | None:
    """None if it doesn't converge. x is (answers, terms), with the intercept first."""
    standardised = (y - y.mean()) / y.std()
    items_are_absorbed = item.max() > person.max()
    if items_are_absorbed:
        reml = ProfiledReml(standardised, x, absorbed=item, other=person)
    else:
        reml = ProfiledReml(standardised, x, absorbed=person, other=item)

    try:
        best = optimize.minimize(
            reml.criterion, [0.5, 0.5], method="Nelder-Mead", options={"xatol": 1e-5}
        )
        cholesky = reml.cholesky(best.x)
    except np.linalg.LinAlgError:
        return None
    if not best.success:
        return None

    xy_block = cholesky[reml.other_levels :, reml.other_levels :]
    x_inverse = np.linalg.inv(xy_block[:-1, :-1])
    residual_sd = y.std() * xy_block[-1, -1] / np.sqrt(reml.residual_df)
    estimate = y.std() * xy_block[-1, :-1] @ x_inverse
    estimate[0] += y.mean()
    se = residual_sd * np.linalg.norm(x_inverse, axis=0)

    absorbed_sd, other_sd = residual_sd * np.abs(best.x)
    if items_are_absorbed:
        sd = {"participant": other_sd, "item": absorbed_sd}
    else:
        sd = {"participant": absorbed_sd, "item": other_sd}
    return Fit(estimate, se, sd | {"residual": residual_sd})
