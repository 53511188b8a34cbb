"""The power of the headline test, by simulating studies and running that very test on them."""

import numpy as np
from scipy import special

from analysis.inference import crossed
from analysis.inference.intervals import t_p_value
from analysis.plan import Assumptions
from analysis.planning.simulation import cell_logits, simulate

STUDIES = 500
ANSWERS_AT_ONCE = 400_000  # simulated answers that are held in memory
LIMIT_STUDIES = 2_000
LIMIT_QUANTILES = 20  # of people's ability, which stand for endless participants


def power(assumed: Assumptions, people: int, questions: int, studies: int = STUDIES) -> float:
    """The share of studies that find the effect, in its true direction, between two variants."""
    rng = np.random.default_rng([people, questions])
    treated = np.repeat([False, True], people)
    person, item = np.indices((2 * people, questions)).reshape(2, -1)
    contrast = crossed.contrast(treated[person], person, item)
    answers = len(item)
    true_effect = assumed.treated - assumed.baseline

    successes = 0
    batches = min(studies, 1 + studies * answers // ANSWERS_AT_ONCE)
    for batch in np.array_split(range(studies), batches):
        correct = simulate(assumed, treated, questions, len(batch), rng)
        estimate = contrast.estimate(correct.reshape(answers, -1).astype(float))
        significant = t_p_value(estimate.value, estimate.variance, estimate.df) < assumed.alpha
        in_true_direction = estimate.value * true_effect >= 0
        successes += int(np.count_nonzero(significant & in_true_direction))
    return successes / studies


def power_limit(assumed: Assumptions) -> float:
    """The power with endless participants: a t test on the questions' true differences."""
    quantiles = special.ndtri((np.arange(LIMIT_QUANTILES) + 0.5) / LIMIT_QUANTILES)
    person_effects = quantiles[:, None, None, None] * assumed.participant_sd
    logits = cell_logits(assumed, assumed.questions, LIMIT_STUDIES, np.random.default_rng(0))
    baseline, treated = special.expit(logits + person_effects).mean(0)
    differences = treated - baseline  # (questions, studies)
    # The variance must be positive even where all questions are alike.
    variance = differences.var(0, ddof=1) / assumed.questions + 1e-30
    p_values = t_p_value(differences.mean(0), variance, df=np.array(assumed.questions - 1))
    return float(np.mean(p_values < assumed.alpha))
