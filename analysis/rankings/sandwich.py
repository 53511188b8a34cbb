"""The variance of a fit's estimates when raters and prompts are both samples.

    V = V_raters + V_prompts - V_both

It is the sum in `inference/crossed.py`, for many estimates at once and for raters who each see
few of the outputs. Each part adds up the fit's scores within clusters before it squares them
(Cameron, Gelbach and Miller, 2011). With S such a sum of squares, and h the sum of the clusters'
squared shares of the information,

    V = (S_raters + S_prompts - S_meetings) / (1 - h_raters - h_prompts + h_meetings)

makes up for what the fit has taken out of the residuals. With complete data, that is the variance
of the quasi-F test. V_raters and V_prompts are jackknifed, so one rater who did most of the work
can't hide in the fit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from analysis.inference.codes import combined
from analysis.inference.intervals import Spread
from analysis.rankings.estimates import Estimates, Sources

WEAK = 0.5  # of the information that a direction has when all systems meet equally often
ALMOST_ALL = 1 - 1e-9


@dataclass(frozen=True)
class Clusters:
    """Who made each judgement, and on which prompt. Both are (judgements,) codes from 0."""

    rater: np.ndarray
    prompt: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Clusters":
        return Clusters(self.rater[rows], self.prompt[rows])

    @cached_property
    def meeting(self) -> np.ndarray:
        """One rater with one prompt."""
        return combined(self.rater, self.prompt)


@dataclass(frozen=True)
class Margin:
    """What one way of clustering says. Each array has an entry for each contrast."""

    squares: np.ndarray
    jackknifed: np.ndarray
    concentration: np.ndarray  # h: 1 / clusters, if they are of one size

    @property
    def spread(self) -> Spread:
        kept = 1 - self.concentration
        variance = np.maximum(kept * self.jackknifed, self.squares / kept)
        return Spread(variance, 1 / self.concentration - 1)


@dataclass(frozen=True)
class Meat:
    """A margin's parts for all parameters. The sums of squares are (parameters, parameters)."""

    squares: np.ndarray
    jackknifed: np.ndarray
    concentration: np.ndarray  # for each parameter, and then for each bottleneck

    def margin(self, directions: np.ndarray, reliance: np.ndarray) -> Margin:
        """Both have a row for each contrast."""
        return Margin(
            squares=(directions @ self.squares * directions).sum(1),
            jackknifed=(directions @ self.jackknifed * directions).sum(1),
            concentration=(reliance @ self.concentration).clip(1e-12, ALMOST_ALL),
        )


@dataclass(frozen=True)
class Sandwich:
    """For parameters that solve design.T @ score = 0."""

    parameters: np.ndarray
    design: sparse.coo_array  # (judgements, parameters)
    score: np.ndarray  # (judgements,) each one's weighted residual
    information: np.ndarray  # (judgements,) how fast its score falls as its fitted value rises
    clusters: Clusters
    least_dispersion: float = 0  # no variance is below this multiple of the model's own
    shared: np.ndarray | float = 0  # a part of each score that cancels out within its prompt

    @cached_property
    def gram(self) -> np.ndarray:
        design = self.design.tocsr()
        return np.asarray((design.T @ (sparse.diags_array(self.information) @ design)).toarray())

    @cached_property
    def bread(self) -> np.ndarray:
        return np.linalg.pinv(self.gram, rcond=1e-11, hermitian=True)

    @cached_property
    def totals(self) -> np.ndarray:
        """Each parameter's information."""
        return self.gram.diagonal().clip(min=1e-300)

    @cached_property
    def bottlenecks(self) -> np.ndarray:
        """(directions, parameters), each with an information of 1: where the design is weak.

        Two groups of systems may each have many prompts, and yet meet on only a few.
        """
        scale = np.sqrt(self.totals)
        values, vectors = np.linalg.eigh(self.gram / np.outer(scale, scale))
        is_weak = (values > 1e-10) & (values < WEAK)
        return np.asarray((vectors[:, is_weak] / np.sqrt(values[is_weak])).T / scale)

    @cached_property
    def meats(self) -> list[Meat]:
        """By raters, by prompts and by meetings."""
        return [
            self.meat(self.clusters.rater, self.score - self.shared),
            self.meat(self.clusters.prompt, self.score),
            self.meat(self.clusters.meeting, self.score - self.shared),
        ]

    def meat(self, cluster: np.ndarray, score: np.ndarray) -> Meat:
        rows, columns = self.design.coords
        shape = (cluster.max() + 1, len(self.parameters))
        # One complex matrix adds up both, so that their entries stay side by side.
        terms = self.design.data * score[rows] + 1j * self.design.data**2 * self.information[rows]
        sums = sparse.csr_array((terms, (cluster[rows], columns)), shape)
        shares = sums.data.imag / self.totals[sums.indices]

        def squared(values: np.ndarray) -> np.ndarray:
            matrix = sparse.csr_array((values, sums.indices, sums.indptr), shape)
            return np.asarray((matrix.T @ matrix).toarray())

        of_parameters = np.bincount(sums.indices, shares**2, len(self.parameters))
        of_bottlenecks = [
            (np.bincount(cluster, self.information * (self.design @ direction) ** 2) ** 2).sum()
            for direction in self.bottlenecks
        ]
        return Meat(
            squares=squared(sums.data.real),
            jackknifed=squared(sums.data.real / np.where(shares < ALMOST_ALL, 1 - shares, 1)),
            concentration=np.append(of_parameters, of_bottlenecks),
        )

    def reliance(self, contrasts: np.ndarray, model_variance: np.ndarray) -> np.ndarray:
        """The share of each contrast's variance from each parameter, and from each bottleneck."""
        on_bottlenecks = (contrasts @ self.bottlenecks.T) ** 2 / model_variance[:, None]
        on_parameters = contrasts**2 / self.totals
        on_parameters *= ((1 - on_bottlenecks.sum(1)) / on_parameters.sum(1))[:, None]
        return np.hstack([on_parameters, on_bottlenecks])

    def estimate(self, contrasts: np.ndarray) -> Estimates:
        """For contrasts (estimates, parameters)."""
        directions = contrasts @ self.bread
        model_variance = (directions * contrasts).sum(1)
        reliance = self.reliance(contrasts, model_variance)
        raters, prompts, meetings = (meat.margin(directions, reliance) for meat in self.meats)
        least = self.least_dispersion * model_variance
        both = in_both(raters, prompts, meetings)
        return Estimates(
            value=contrasts @ self.parameters,
            general=Sources.crossed(raters.spread, prompts.spread, both, least),
            fixed=Sources.of(prompts.spread, least=least),
        )


def in_both(raters: Margin, prompts: Margin, meetings: Margin) -> np.ndarray:
    """V_both: by how much the two clusterings' variances together exceed the whole."""
    kept = 1 - raters.concentration - prompts.concentration + meetings.concentration
    whole = (raters.squares + prompts.squares - meetings.squares) / kept.clip(min=1e-9)
    parts = [margin.squares / (1 - margin.concentration) for margin in [raters, prompts]]
    return np.asarray(np.sum(parts, axis=0) - whole)


def differences(first: np.ndarray, second: np.ndarray, parameters: int) -> np.ndarray:
    """The contrasts (pairs, parameters) for each first parameter less its second."""
    identity = np.eye(parameters)
    return np.asarray(identity[first] - identity[second])
