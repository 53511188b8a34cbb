"""A linear model with crossed and nested random effects, fitted by REML like lme4's lmer.

GPBoost has only ML, which understates errors with few items. Here the side with more levels, people
or items, is absorbed: first its nested factor and then itself, each of which has a diagonal block
by then. One Cholesky factor of what is left, [other side | x | y], gives the profiled criterion
(Bates et al., 2015).
"""

import numpy as np
from scipy import optimize, sparse

from analysis.inference.codes import summing_matrix
from analysis.inference.fit import Fit, Levels, RandomEffects

START = 0.5  # each SD, relative to the residual's
FLAT = 0.05  # the criterion's slope at a point that counts as its minimum


class ProfiledReml:
    """REML's criterion as a function of the random effects' SDs, relative to the residual's."""

    def __init__(self, y: np.ndarray, x: np.ndarray, absorbed: Levels, other: Levels) -> None:
        """x is (answers, terms). The SDs are in the order of `absorbed` and then of `other`."""
        self.residual_df = len(y) - x.shape[1]
        self.absorbed = len(absorbed)
        by_other = [summing_matrix(codes) for codes in other.values()]
        self.other_levels = [matrix.shape[0] for matrix in by_other]
        self.fixed = np.ones(x.shape[1] + 1)
        self.penalty = np.diag(np.append(np.ones(sum(self.other_levels)), 0 * self.fixed))

        columns = sparse.vstack([*by_other, sparse.csr_array(np.column_stack([x, y]).T)]).T.tocsr()
        self.gram = (columns.T @ columns).toarray()
        by_inner, *by_outer = [summing_matrix(codes) for codes in reversed(absorbed.values())]
        self.sums = (by_inner @ columns).toarray()  # (inner levels, columns)
        self.counts = by_inner.sum(1)
        self.nesting = [((matrix @ by_inner.T) > 0).astype(float) for matrix in by_outer]

    def absorb(self, relative_sds: np.ndarray) -> tuple[np.ndarray, float]:
        """What is left of the Gram matrix, and the log determinant of what was absorbed."""
        gram = self.gram
        sums = self.sums
        counts = self.counts
        log_determinant = 0.0
        for level, sd in enumerate(relative_sds[: self.absorbed][::-1]):
            inflation = 1 + sd**2 * counts
            shrunk = sums / inflation[:, None]
            gram = gram - sd**2 * (sums.T @ shrunk)
            log_determinant += np.log(inflation).sum()
            if level < len(self.nesting):
                sums = self.nesting[level] @ shrunk
                counts = self.nesting[level] @ (counts / inflation)
        return gram, log_determinant

    def cholesky(self, gram: np.ndarray, relative_sds: np.ndarray) -> np.ndarray:
        scale = np.append(np.repeat(relative_sds[self.absorbed :], self.other_levels), self.fixed)
        return np.linalg.cholesky(gram * scale * scale[:, None] + self.penalty)

    def criterion(self, relative_sds: np.ndarray) -> float:
        gram, absorbed_log_determinant = self.absorb(relative_sds)
        log_pivots = 2 * np.log(self.cholesky(gram, relative_sds).diagonal())
        log_determinant = absorbed_log_determinant + log_pivots[:-1].sum()
        log_residual_squares = log_pivots[-1]
        return float(log_determinant + self.residual_df * log_residual_squares)


def fit_linear(y: np.ndarray, x: np.ndarray, random: RandomEffects) -> Fit | None:
    """None if it doesn't converge. x is (answers, terms), with the intercept first."""
    standardised = (y - y.mean()) / y.std()
    other, absorbed = sorted([random.items, random.people], key=count_levels)
    reml = ProfiledReml(standardised, x, absorbed, other)
    names = [*absorbed, *other]
    try:
        relative_sds = minimum(reml, len(names))
        if relative_sds is None:
            return None
        gram, _ = reml.absorb(relative_sds)
        cholesky = reml.cholesky(gram, relative_sds)
    except np.linalg.LinAlgError:
        return None

    xy_block = cholesky[count_levels(other) :, count_levels(other) :]
    x_inverse = np.linalg.inv(xy_block[:-1, :-1])
    residual_sd = y.std() * xy_block[-1, -1] / np.sqrt(reml.residual_df)
    estimate = y.std() * xy_block[-1, :-1] @ x_inverse
    estimate[0] += y.mean()
    se = residual_sd * np.linalg.norm(x_inverse, axis=0)
    sds = dict(zip(names, residual_sd * np.abs(relative_sds), strict=True))
    in_order = {name: sds[name] for name in [*random.people, *random.items]}
    return Fit(estimate, se, in_order | {"residual": residual_sd})


def minimum(reml: ProfiledReml, dimensions: int) -> np.ndarray | None:
    """The criterion is even in each SD, so it needs no bounds. Rounding may stall the gradient."""
    quick = optimize.minimize(
        reml.criterion, np.full(dimensions, START), method="BFGS", options={"gtol": FLAT / 50}
    )
    if np.abs(quick.jac).max() < FLAT:
        return np.asarray(quick.x)
    sure = optimize.minimize(reml.criterion, quick.x, method="Nelder-Mead", options={"xatol": 1e-5})
    return np.asarray(sure.x) if sure.success else None


def count_levels(side: Levels) -> int:
    return sum(int(codes.max()) + 1 for codes in side.values())
