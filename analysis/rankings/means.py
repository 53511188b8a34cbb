"""Mean ratings. Prompts weigh equally, however many people rated their outputs."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from analysis.inference.codes import combined
from analysis.rankings.estimates import Estimates, gathered
from analysis.rankings.sandwich import Clusters, Sandwich, differences


@dataclass(frozen=True)
class Ratings:
    """Each array is (ratings,)."""

    system: np.ndarray
    rating: np.ndarray
    clusters: Clusters
    systems: int

    def among(self, systems: np.ndarray, on_prompt: np.ndarray) -> "Ratings":
        """Of these systems, which are in order and get numbered afresh, on the marked prompts."""
        rows = np.concatenate([self.rows_of[system] for system in systems])
        rows = rows[on_prompt[self.clusters.prompt[rows]]]
        number = np.searchsorted(systems, self.system[rows])
        return Ratings(number, self.rating[rows], self.clusters[rows], len(systems))

    @cached_property
    def rows_of(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.system == system) for system in range(self.systems)]

    @cached_property
    def prompts(self) -> np.ndarray:
        """(systems, prompts): whether that output has a rating."""
        is_rated = np.zeros((self.systems, self.clusters.prompt.max() + 1), bool)
        is_rated[self.system, self.clusters.prompt] = True
        return is_rated


def fit_means(ratings: Ratings, paired: bool = False) -> Sandwich:
    """`paired` is for differences between systems that all have the same prompts."""
    output = combined(ratings.system, ratings.clusters.prompt)
    weight = 1 / np.bincount(output)[output]
    prompts = np.bincount(ratings.system, weight, ratings.systems)
    sums = np.bincount(ratings.system, weight * ratings.rating, ratings.systems)
    means = sums / prompts.clip(min=1e-300)
    residual = ratings.rating - means[ratings.system]
    count = len(residual)
    cells = (np.arange(count), ratings.system)
    design = sparse.coo_array((np.ones(count), cells), (count, ratings.systems))
    shared = weight * ease_by_others(residual, ratings.clusters) if paired else 0
    return Sandwich(means, design, weight * residual, weight, ratings.clusters, shared=shared)


def ease_by_others(residual: np.ndarray, clusters: Clusters) -> np.ndarray:
    """How well each rating's prompt went, by the other raters alone.

    A mean that held the rater's own ratings would take away a part of their taste for a system.
    """

    def of_others(values: np.ndarray) -> np.ndarray:
        of_all = np.bincount(clusters.prompt, values)[clusters.prompt]
        return of_all - np.bincount(clusters.meeting, values)[clusters.meeting]

    return of_others(residual) / of_others(np.ones(len(residual))).clip(min=1)


def mean_differences(ratings: Ratings, first: np.ndarray, second: np.ndarray) -> Estimates:
    """Each pair's, on the prompts that both have. Pairs with the same prompts share a fit."""
    pairs_by_prompts = defaultdict(list)
    for pair, both in enumerate(zip(first, second, strict=True)):
        shared = ratings.prompts[list(both)].all(0)
        if shared.any():
            pairs_by_prompts[np.packbits(shared).tobytes()].append(pair)
    parts = []
    for pairs in map(np.array, pairs_by_prompts.values()):
        systems = np.union1d(first[pairs], second[pairs])
        own = ratings.among(systems, on_prompt=ratings.prompts[systems].all(0))
        numbers = np.searchsorted(systems, [first[pairs], second[pairs]])
        contrasts = differences(numbers[0], numbers[1], own.systems)
        parts.append((pairs, fit_means(own, paired=True).estimate(contrasts)))
    return gathered(len(first), parts)
