"""Imagined studies: a logistic model with effects of people, items and variants on items."""

from functools import lru_cache

import numpy as np
from scipy import optimize, special

from analysis.plan import Assumptions

QUADRATURE_NODES = 60
LARGEST_INTERCEPT = 60


@lru_cache
def intercept(accuracy: float, sd: float) -> float:
    """The logit that gives this mean accuracy once effects with this spread are added to it."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(QUADRATURE_NODES)

    def excess_accuracy(logit: float) -> float:
        mean_accuracy = np.average(special.expit(logit + sd * nodes), weights=weights)
        return float(mean_accuracy - accuracy)

    return float(optimize.brentq(excess_accuracy, -LARGEST_INTERCEPT, LARGEST_INTERCEPT))


def cell_logits(
    assumed: Assumptions, questions: int, studies: int, rng: np.random.Generator
) -> np.ndarray:
    """(2 variants, questions, studies), for an average participant."""
    total_sd = np.sqrt(assumed.participant_sd**2 + assumed.item_sd**2 + assumed.effect_sd**2 / 4)
    baseline = intercept(assumed.baseline, total_sd)
    treated = intercept(assumed.treated, total_sd)
    item_effects = assumed.item_sd * rng.standard_normal((questions, studies))
    interactions = assumed.effect_sd * rng.standard_normal((questions, studies))
    return np.stack(
        [baseline + item_effects - interactions / 2, treated + item_effects + interactions / 2]
    )


def simulate(
    assumed: Assumptions,
    treated: np.ndarray,
    questions: int,
    studies: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Right answers (people, questions, studies). `treated` marks who gets the second variant."""
    logits = cell_logits(assumed, questions, studies, rng)
    person_effects = assumed.participant_sd * rng.standard_normal((len(treated), 1, studies))
    variant = treated.astype(int)
    # The same as random < expit(logit), without an exponential for every answer.
    odds_against = np.exp(-logits)[variant] * np.exp(-person_effects)
    return rng.random(odds_against.shape) * (1 + odds_against) < 1
