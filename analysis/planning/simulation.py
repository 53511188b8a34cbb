"""Imagined studies: a logistic model with effects of people, items and variants on items."""

from functools import lru_cache

import numpy as np
from scipy import optimize, special

from analysis.plan import Assumptions


@lru_cache
def intercept(accuracy: float, sd: float) -> float:
    """The logit that gives this mean accuracy once effects with this spread are added to it."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)

    def miss(logit: float) -> float:
        return float(np.average(special.expit(logit + sd * nodes), weights=weights) - accuracy)

    return float(optimize.brentq(miss, -60, 60))


def cell_logits(
    assumed: Assumptions, questions: int, studies: int, rng: np.random.Generator
) -> np.ndarray:
    """(2 variants, questions, studies), for a middling participant."""
    spread = np.sqrt(assumed.participant_sd**2 + assumed.item_sd**2 + assumed.effect_sd**2 / 4)
    means = np.array(
        [intercept(accuracy, spread) for accuracy in (assumed.baseline, assumed.treated)]
    )
    items, effects = rng.standard_normal((2, questions, studies))
    sides = np.array([-0.5, 0.5])[:, None, None]
    return means[:, None, None] + assumed.item_sd * items + assumed.effect_sd * sides * effects


def simulate(
    assumed: Assumptions, second: np.ndarray, questions: int, studies: int, rng: np.random.Generator
) -> np.ndarray:
    """Right answers (people, questions, studies). `second` marks who gets the second variant."""
    cells = cell_logits(assumed, questions, studies, rng)
    people = assumed.participant_sd * rng.standard_normal((len(second), 1, studies))
    odds_against = np.exp(-cells)[second.astype(int)] * np.exp(-people)
    return rng.random(odds_against.shape) * (1 + odds_against) < 1
