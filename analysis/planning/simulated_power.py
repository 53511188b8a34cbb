"""The power of the headline test, by simulating studies and running that very test on them."""

import threading
from dataclasses import replace

import numpy as np
from cachetools import LRUCache, cached
from scipy import special

from analysis.assumptions import Assumptions
from analysis.inference.baseline import adjustment
from analysis.inference.codes import mean_of_means
from analysis.inference.crossed import Estimate
from analysis.inference.estimator import Estimator, Trials
from analysis.inference.intervals import Spread
from analysis.planning.simulation import Outcomes, imagine, simulate, world

STUDIES = 500
ANSWERS_AT_ONCE = 400_000  # simulated answers that are held in memory
LIMIT_STUDIES = 2_000
LIMIT_QUANTILES = 20  # of people's ability, which stand for endless participants


def simulated_part(
    assumed: Assumptions, people: int, questions: int, studies: int = STUDIES
) -> str:
    """Trying another pay or another size of one's own needn't simulate the same studies again."""
    relevant = assumed.model_dump_json(
        exclude={"pay", "seconds", "overhead", "participants", "questions"}
    )
    return f"{relevant} {people} {questions} {studies}"


@cached(LRUCache(maxsize=2_000), simulated_part, threading.Lock())
def power(assumed: Assumptions, people: int, questions: int, studies: int = STUDIES) -> float:
    """The share of studies that find the effect, in its true direction."""
    rng = np.random.default_rng([people, questions])
    design = imagine(assumed, people, questions)
    if people < assumed.periods and not assumed.is_rating:
        return 0.0  # some question is never asked in some variant
    estimator = Estimator(design.trials, design.coefficients)
    if not (assumed.is_rating or estimator.can_generalise):
        return 0.0

    successes = 0
    batches = min(studies, 1 + studies * len(design.trials.item) // ANSWERS_AT_ONCE)
    for batch in np.array_split(range(studies), batches):
        outcomes = simulate(assumed, design, len(batch), rng)
        estimate = headline(estimator, design.trials, outcomes, has_items=not assumed.is_rating)
        in_true_direction = estimate.value * assumed.effect >= 0
        successes += int(np.count_nonzero((estimate.p() < assumed.alpha) & in_true_direction))
    return successes / studies


def headline(estimator: Estimator, trials: Trials, outcomes: Outcomes, has_items: bool) -> Estimate:
    """The report's estimate, for many studies at once."""
    estimate = estimator.estimate(outcomes.y)
    if outcomes.earlier is not None:
        baseline = mean_of_means(trials.person, trials.cell)(outcomes.earlier)
        if adjusting := adjustment(trials, outcomes.y, baseline):
            estimate = adjusting.estimate(estimator, outcomes.y, baseline)
    return estimate if has_items else replace(estimate, general=estimate.fixed)


def power_limit(assumed: Assumptions) -> float:
    """The power with endless participants: a t test on the questions' true contrasts."""
    if assumed.is_rating:
        return 1.0
    design = imagine(assumed, assumed.periods, assumed.questions)
    drawn = world(assumed, design, LIMIT_STUDIES, np.random.default_rng(0))
    logits = drawn.cell_logits(drawn.accuracies)
    abilities = special.ndtri((np.arange(LIMIT_QUANTILES) + 0.5) / LIMIT_QUANTILES)
    chances = sum(special.expit(logits + assumed.participant_sd * each) for each in abilities)
    contrasts = np.tensordot(design.coefficients, chances / LIMIT_QUANTILES, 1)  # (items, studies)
    # The variance must be positive even where all questions are alike.
    variance = contrasts.var(0, ddof=1) / assumed.questions + 1e-30
    spread = Spread(variance, df=np.array(assumed.questions - 1))
    return float(np.mean(spread.p(contrasts.mean(0)) < assumed.alpha))
