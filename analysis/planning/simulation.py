"""Imagined studies: normal effects of people and items, and of the contrast on each of them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import optimize, special

from analysis.assumptions import Assumptions
from analysis.inference.estimator import Trials

QUADRATURE_NODES = 60
LARGEST_INTERCEPT = 60


@dataclass(frozen=True)
class Imagined:
    """Who answers what in which cell, and the contrast that is tested."""

    trials: Trials
    coefficients: np.ndarray  # (cells,)
    treated: np.ndarray  # (cells,): whether the explanation works there

    @property
    def loading(self) -> np.ndarray:
        """(cells,): adding this changes the contrast by 1."""
        return np.asarray(self.coefficients / (self.coefficients**2).sum())


def imagine(assumed: Assumptions, people: int, questions: int) -> Imagined:
    """With `people` in each arm. A rating is one question in each variant that a person gets."""
    periods = assumed.periods
    if assumed.is_rating:
        person, period = np.indices((assumed.tested_arms * people, periods)).reshape(2, -1)
        item = np.zeros_like(person)
    else:
        person, item = np.indices((assumed.tested_arms * people, questions)).reshape(2, -1)
        period = item % periods
    cell = person // people * periods + (person + period) % periods
    if not assumed.is_two_by_two:
        is_tested = cell < 2
        trials = Trials.alike(person, item, cell)[is_tested]
        return Imagined(trials, np.array([-1.0, 1.0]), np.array([False, True]))
    trials = Trials.alike(person, item, cell)
    if assumed.interaction:
        return Imagined(trials, np.array([1.0, -1.0, -1.0, 1.0]), np.arange(4) == 3)
    return Imagined(trials, np.array([-0.5, -0.5, 0.5, 0.5]), np.arange(4) >= 2)


@lru_cache
def intercept(accuracy: float, sd: float) -> float:
    """The logit that gives this mean accuracy once effects with this spread are added to it."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(QUADRATURE_NODES)

    def excess_accuracy(logit: float) -> float:
        mean_accuracy = np.average(special.expit(logit + sd * nodes), weights=weights)
        return float(mean_accuracy - accuracy)

    return float(optimize.brentq(excess_accuracy, -LARGEST_INTERCEPT, LARGEST_INTERCEPT))


@dataclass(frozen=True)
class World:
    """The items and people of several studies, in logits."""

    assumed: Assumptions
    design: Imagined
    item_effects: np.ndarray  # (items, studies)
    item_slopes: np.ndarray
    person_effects: np.ndarray  # (people, studies)
    person_slopes: np.ndarray  # how much each one's level differs from one variant to the next

    def cell_logits(self, accuracies: np.ndarray) -> np.ndarray:
        """(cells, items, studies), for an average participant."""
        assumed = self.assumed
        loading = self.design.loading
        variances = [assumed.participant_sd**2, assumed.item_sd**2, assumed.own_slope_sd**2 / 4]
        total_sd = np.sqrt(sum(variances) + (loading[0] * assumed.effect_sd) ** 2)
        intercepts = np.array([intercept(accuracy, total_sd) for accuracy in accuracies])
        slopes = loading[:, None, None] * self.item_slopes
        return np.asarray(intercepts[:, None, None] + self.item_effects + slopes)

    @property
    def accuracies(self) -> np.ndarray:
        return np.where(self.design.treated, self.assumed.treated, self.assumed.baseline)

    def logits(self) -> np.ndarray:
        """(answers, studies)."""
        trials = self.design.trials
        second = np.ones_like(trials.cell) if self.assumed.periods == 1 else trials.cell % 2
        return self.added_up(self.cell_logits(self.accuracies), second - 0.5)

    def earlier_logits(self) -> np.ndarray:
        """For the same questions, before any variant differed."""
        cells = self.cell_logits(np.full(len(self.design.treated), self.assumed.baseline))
        alike = np.broadcast_to(cells.mean(0), cells.shape)
        return self.added_up(alike, np.full(len(self.design.trials.cell), -0.5))

    def added_up(self, cell_logits: np.ndarray, occasion: np.ndarray) -> np.ndarray:
        trials = self.design.trials
        logits = cell_logits[trials.cell, trials.item] + self.person_effects[trials.person]
        if self.assumed.own_slope_sd:
            logits += occasion[:, None] * self.person_slopes[trials.person]
        return np.asarray(logits)


def world(assumed: Assumptions, design: Imagined, studies: int, rng: np.random.Generator) -> World:
    items = (design.trials.item.max() + 1, studies)
    people = (design.trials.person.max() + 1, studies)
    return World(
        assumed,
        design,
        item_effects=assumed.item_sd * rng.standard_normal(items),
        item_slopes=assumed.effect_sd * rng.standard_normal(items),
        person_effects=assumed.participant_sd * rng.standard_normal(people),
        person_slopes=assumed.own_slope_sd * rng.spawn(1)[0].standard_normal(people),
    )


def right_answers(logits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """1 or 0."""
    return (rng.random(logits.shape) * (1 + np.exp(-logits)) < 1).astype(float)


@dataclass(frozen=True)
class Outcomes:
    """Both are (answers, studies)."""

    y: np.ndarray
    earlier: np.ndarray | None  # in a before-and-after design


def simulate(
    assumed: Assumptions, design: Imagined, studies: int, rng: np.random.Generator
) -> Outcomes:
    has_baseline = assumed.design == "before-after"
    if assumed.rating_effect is None:
        drawn = world(assumed, design, studies, rng)
        correct = right_answers(drawn.logits(), rng)
        return Outcomes(
            correct, right_answers(drawn.earlier_logits(), rng) if has_baseline else None
        )

    trials = design.trials
    people = rng.standard_normal((trials.person.max() + 1, studies))[trials.person]
    noise = rng.standard_normal((2, *people.shape))
    later, earlier = (
        np.sqrt(assumed.correlation) * people + np.sqrt(1 - assumed.correlation) * noise
    )
    effect = assumed.rating_effect * design.treated[trials.cell, None]
    return Outcomes(later + effect, earlier if has_baseline else None)
