"""Bradley and Terry's (1952) strengths, in which a tie counts as half a win for each side.

P(a beats b) = expit(strength[a] - strength[b])
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special
from scipy.sparse import csgraph

from analysis.rankings.sandwich import Clusters, Sandwich

MOST_STEPS = 200
LARGEST_STEP = 2.0  # in log-odds; Newton's method can overshoot from afar
SETTLED = 1e-10


@dataclass(frozen=True)
class Games:
    """Each array is (comparisons,). `score` is 1 if a won, 0.5 for a tie and 0 if b won."""

    a: np.ndarray
    b: np.ndarray
    score: np.ndarray
    clusters: Clusters
    systems: int

    def wins(self) -> np.ndarray:
        """(systems, systems): how often the row's beat the column's."""
        size = self.systems**2
        as_a = np.bincount(self.a * self.systems + self.b, self.score, size)
        as_b = np.bincount(self.b * self.systems + self.a, 1 - self.score, size)
        return (as_a + as_b).reshape(self.systems, self.systems)

    def among(self, is_member: np.ndarray) -> "Games":
        """The games between these systems, which are numbered afresh."""
        if is_member.all():
            return self
        rows = is_member[self.a] & is_member[self.b]
        number = np.cumsum(is_member) - 1
        return Games(
            a=number[self.a[rows]],
            b=number[self.b[rows]],
            score=self.score[rows],
            clusters=self.clusters[rows],
            systems=int(is_member.sum()),
        )


def parts_of(wins: np.ndarray, connection: str = "strong") -> np.ndarray:
    """Each system's part. Strengths are finite just within a strongly connected one."""
    _, parts = csgraph.connected_components(sparse.csr_array(wins), connection=connection)
    return np.asarray(parts)


def strengths(wins: np.ndarray) -> np.ndarray:
    """By maximum likelihood, with mean zero in each part. No game may be between two parts."""
    games = wins + wins.T
    parts = parts_of(wins)
    same_part = parts[:, None] == parts
    strength = np.zeros(len(wins))
    for _ in range(MOST_STEPS):
        chance = special.expit(strength[:, None] - strength)
        weight = games * chance * (1 - chance)
        curvature = np.diag(weight.sum(1)) - weight + same_part
        step = np.linalg.solve(curvature, (wins - games * chance).sum(1))
        size = np.abs(step).max()
        strength += step / max(size / LARGEST_STEP, 1)
        if size < SETTLED:
            break
    return strength


def fit_strengths(games: Games) -> Sandwich:
    strength = strengths(games.wins())
    chance = special.expit(strength[games.a] - strength[games.b])
    residual = games.score - chance
    information = chance * (1 - chance)
    count = len(residual)
    rows = np.repeat(np.arange(count), 2)
    columns = np.column_stack([games.a, games.b]).ravel()
    signs = np.tile([1.0, -1.0], count)
    design = sparse.coo_array((signs, (rows, columns)), (count, games.systems))
    dispersion = (residual**2).sum() / information.sum()  # ties bring it below 1
    return Sandwich(strength, design, residual, information, games.clusters, dispersion)
