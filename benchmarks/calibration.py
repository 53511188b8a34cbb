"""False positives, coverage and power of the headline test, beside a textbook quasi-F test."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from analysis.assumptions import Assumptions
from analysis.inference.effects import growth_to_margin
from analysis.inference.estimator import Estimator, Trials
from analysis.plan import ALPHA
from analysis.planning.simulation import Imagined, simulate


class Design(NamedTuple):
    sizes: tuple[int, int]  # people in each variant
    questions: int
    participant_sd: float
    effect_sd: float = 0  # of the effect across items
    missing: float = 0  # the share of answers


class Rates(NamedTuple):
    rejects: float  # the headline test
    covers: float  # its interval
    quasi_f_rejects: float


class VariancePart(NamedTuple):
    variance: np.ndarray
    df: int


DESIGNS = [
    Design((5, 5), questions=10, participant_sd=0.5),
    Design((10, 10), questions=24, participant_sd=0.5),
    Design((10, 10), questions=24, participant_sd=1),
    Design((30, 30), questions=24, participant_sd=0.5, effect_sd=0.7),
    Design((100, 100), questions=24, participant_sd=0.5, effect_sd=0.7),
    Design((8, 40), questions=24, participant_sd=1, effect_sd=0.7),
    Design((30, 30), questions=24, participant_sd=0.5, effect_sd=0.7, missing=0.2),
    Design((8, 40), questions=24, participant_sd=1, missing=0.2),
]
EQUIVALENCE_DESIGNS = [
    (0.99, 30, 8),
    (0.99, 20, 6),
    (0.95, 100, 12),
    (0.7, 300, 24),
    (0.95, 300, 8),
]
LAYOUTS = 20  # of missing answers, each shared by a twentieth of the studies
PAIR = np.array([-1.0, 1.0])
BASELINE = 0.6
LOOK_EVERY = 5  # participants
HEADER = [
    "People",
    "Questions",
    "Participant SD",
    "Effect SD",
    "Missing",
    "False positives",
    "Coverage, no effect",
    "Coverage, 10 points",
    "Power",
    "Quasi-F power",
]


def two_groups(treated, questions):
    """Everyone answers every question. `treated` marks who gets the second variant."""
    person, item = np.indices((len(treated), questions)).reshape(2, -1)
    trials = Trials.alike(person, item, treated[person].astype(int))
    return Imagined(trials, PAIR, np.array([False, True]))


def simulate_groups(assumed, treated, questions, studies, rng):
    """Right answers (people, questions, studies)."""
    correct = simulate(assumed, two_groups(treated, questions), studies, rng).y
    return correct.reshape(len(treated), questions, studies)


def headline(correct, treated, kept=None):
    """The product's estimates for answers (people, questions, studies)."""
    trials = two_groups(treated, correct.shape[1]).trials
    if kept is not None:
        trials = trials[kept.ravel()]
    return Estimator(trials, PAIR).estimate(correct[trials.person, trials.item])


def quasi_f(correct, treated):
    """The p-value from mean squares of complete data, written without the product's code."""
    questions = correct.shape[1]
    baseline_group = correct[~treated].astype(float)
    treated_group = correct[treated].astype(float)
    differences = treated_group.mean(0) - baseline_group.mean(0)
    parts = [VariancePart(differences.var(0, ddof=1) / questions, questions - 1)]
    for group in [baseline_group, treated_group]:
        people = len(group)
        residual = group - group.mean(0) - group.mean(1, keepdims=True) + group.mean((0, 1))
        residual_df = (people - 1) * (questions - 1)
        mean_square = (residual**2).sum((0, 1)) / residual_df
        parts.append(VariancePart(group.mean(1).var(0, ddof=1) / people, people - 1))
        parts.append(VariancePart(-mean_square / (people * questions), residual_df))
    variance = np.maximum(sum(part.variance for part in parts), 1e-12)
    df = variance**2 / sum(part.variance**2 / part.df for part in parts)
    return 2 * stats.t.sf(np.abs(differences.mean(0)) / np.sqrt(variance), df)


def rates(design, effect, studies, rng):
    assumed = Assumptions(
        baseline=BASELINE,
        treated=BASELINE + effect,
        participant_sd=design.participant_sd,
        effect_sd=design.effect_sd,
    )
    treated = np.repeat([False, True], design.sizes)
    rejects = []
    covers = []
    quasi_f_rejects = []
    for _ in range(LAYOUTS):
        correct = simulate_groups(assumed, treated, design.questions, studies // LAYOUTS, rng)
        kept = rng.random(correct.shape[:2]) >= design.missing
        in_both_variants = kept[treated].any(0) & kept[~treated].any(0)
        estimate = headline(correct, treated, kept & in_both_variants)
        half_width = estimate.half_width(ALPHA)
        rejects.append(estimate.p() < ALPHA)
        covers.append(np.abs(estimate.value - effect) <= half_width)
        quasi_f_rejects.append(quasi_f(correct, treated) < ALPHA)
    return Rates(np.mean(rejects), np.mean(covers), np.mean(quasi_f_rejects))


def false_verdicts(planned, effect_sd, studies, rng):
    """Looks after every fifth participant, with the fixed test at the planned size."""
    no_effect = Assumptions(baseline=0.61, treated=0.61, effect_sd=effect_sd)
    treated = np.arange(planned) % 2 == 1
    correct = simulate_groups(no_effect, treated, no_effect.questions, studies, rng)
    ever_rejected = np.zeros(studies, bool)
    for seen in range(LOOK_EVERY, planned + 1, LOOK_EVERY):
        estimate = headline(correct[:seen], treated[:seen])
        if seen == planned:
            half_width = estimate.half_width(ALPHA)
        else:
            half_width = estimate.anytime_half_width(seen, tests=1)
        ever_rejected |= np.abs(estimate.value) > half_width
    return ever_rejected.mean()


def false_equivalence(accuracy, people, questions, studies, rng, margin=0.05):
    """How often two variants are called equivalent, when the second is worse by just the margin."""
    assumed = Assumptions(baseline=accuracy, treated=accuracy - margin, participant_sd=1)
    treated = np.repeat([False, True], people)
    correct = simulate_groups(assumed, treated, questions, studies, rng)
    correct = correct[..., correct.mean((0, 1)) < 1]  # with no error at all there is no test
    estimate = headline(correct, treated)
    growth = growth_to_margin(correct.mean((0, 1)), estimate.value, margin, size=2)
    return np.sum(estimate.widened(growth).equivalence_p(margin) < ALPHA) / studies


def design_row(design, studies, rng):
    no_effect = rates(design, 0, studies, rng)
    with_effect = rates(design, 0.1, studies, rng)
    return [
        " + ".join(map(str, design.sizes)),
        str(design.questions),
        str(design.participant_sd),
        str(design.effect_sd),
        f"{design.missing:.0%}",
        f"{no_effect.rejects:.1%}",
        f"{no_effect.covers:.1%}",
        f"{with_effect.covers:.1%}",
        f"{with_effect.rejects:.1%}",
        "" if design.missing else f"{with_effect.quasi_f_rejects:.1%}",
    ]


def print_row(cells):
    print(f"| {' | '.join(cells)} |")


def main(studies=10_000):
    rng = np.random.default_rng(0)
    print_row(HEADER)
    print_row(["---" for _ in HEADER])
    for design in DESIGNS:
        print_row(design_row(design, studies, rng))
    for size in EQUIVALENCE_DESIGNS:
        rate = false_equivalence(*size, studies, rng)
        print("Accuracy {}, {} people a variant, {} questions:".format(*size), end=" ")
        print(f"falsely equivalent in {rate:.1%}")
    for planned, effect_sd in [(40, 0), (140, 0), (140, 0.7)]:
        rate = false_verdicts(planned, effect_sd, studies // 2, rng)
        print(
            f"{planned} planned, effect SD {effect_sd}: a false verdict at any look in {rate:.1%}"
        )


if __name__ == "__main__":
    main()
