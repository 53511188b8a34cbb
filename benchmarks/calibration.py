"""False positives, coverage and power of the headline test, beside a textbook quasi-F test."""

import numpy as np
from scipy import stats

from analysis.inference import crossed
from analysis.inference.intervals import anytime_quantile, t_p_value, t_quantile
from analysis.plan import Assumptions
from analysis.planning.simulation import simulate

# People in each variant, questions, participant SD, SD of the effect across items, share missing.
DESIGNS = [
    ((5, 5), 10, 0.5, 0, 0),
    ((10, 10), 24, 0.5, 0, 0),
    ((10, 10), 24, 1, 0, 0),
    ((30, 30), 24, 0.5, 0.7, 0),
    ((100, 100), 24, 0.5, 0.7, 0),
    ((8, 40), 24, 1, 0.7, 0),
    ((30, 30), 24, 0.5, 0.7, 0.2),
    ((8, 40), 24, 1, 0, 0.2),
]
LAYOUTS = 20  # of missing answers, each shared by a twentieth of the studies


def headline(y, second, kept=None):
    """The product's estimates for answers (people, questions, studies)."""
    person, item = np.nonzero(np.ones(y.shape[:2]) if kept is None else kept)
    return crossed.contrast(second[person], person, item, 0 * item).estimate(1.0 * y[person, item])


def quasi_f(y, second):
    """The p-value from mean squares of complete data, written without the product's code."""
    groups, questions = [1.0 * y[~second], 1.0 * y[second]], y.shape[1]
    differences = groups[1].mean(0) - groups[0].mean(0)
    parts = [(differences.var(0, ddof=1) / questions, questions - 1)]
    for g in groups:
        residual = g - g.mean(0) - g.mean(1, keepdims=True) + g.mean((0, 1))
        df = (len(g) - 1) * (questions - 1)
        parts.append((g.mean(1).var(0, ddof=1) / len(g), len(g) - 1))
        parts.append((-(residual**2).sum((0, 1)) / df / (len(g) * questions), df))
    variance = np.maximum(sum(v for v, _ in parts), 1e-12)
    df = variance**2 / sum(v**2 / f for v, f in parts)
    return 2 * stats.t.sf(np.abs(differences.mean(0)) / np.sqrt(variance), df)


def rates(design, effect, studies, rng):
    """How often the headline test rejects, its interval covers, and the quasi-F test rejects."""
    sizes, questions, participant_sd, effect_sd, missing = design
    assumed = Assumptions(
        baseline=0.6, treated=0.6 + effect, participant_sd=participant_sd, effect_sd=effect_sd
    )
    second, results = np.repeat([False, True], sizes), []
    for _ in range(LAYOUTS):
        y = simulate(assumed, second, questions, studies // LAYOUTS, rng)
        kept = rng.random(y.shape[:2]) >= missing
        kept &= kept[second].any(0) & kept[~second].any(0)
        found = headline(y, second, kept)
        covers = np.abs(found.value - effect) <= t_quantile(found.df) * np.sqrt(found.variance)
        rejects = t_p_value(found.value, found.variance, found.df) < 0.05
        results.append([rejects, covers, quasi_f(y, second) < 0.05])
    return np.mean(results, axis=(0, 2))


def false_verdicts(planned, effect_sd, studies, rng):
    """Looks after every fifth participant, with the fixed test at the planned size."""
    second = np.arange(planned) % 2 == 1
    y = simulate(Assumptions(treated=0.61, effect_sd=effect_sd), second, 24, studies, rng)
    ever = np.zeros(studies, bool)
    for seen in range(5, planned + 1, 5):
        found = headline(y[:seen], second[:seen])
        bar = t_quantile(found.df) if seen == planned else anytime_quantile(found.df, seen)
        ever |= np.abs(found.value) > bar * np.sqrt(found.variance)
    return ever.mean()


def main(studies=10_000):
    rng = np.random.default_rng(0)
    print(
        "| People | Questions | Participant SD | Effect SD | Missing | False positives "
        "| Coverage, no effect | Coverage, 10 points | Power | Quasi-F power |"
    )
    print("| --- " * 10 + "|")
    for design in DESIGNS:
        null, real = rates(design, 0, studies, rng), rates(design, 0.1, studies, rng)
        (a, b), questions, participant_sd, effect_sd, missing = design
        rival = "" if missing else f"{real[2]:.1%}"
        print(
            f"| {a} + {b} | {questions} | {participant_sd} | {effect_sd} | {missing:.0%} "
            f"| {null[0]:.1%} | {null[1]:.1%} | {real[1]:.1%} | {real[0]:.1%} | {rival} |"
        )
    for planned, effect_sd in [(40, 0), (140, 0), (140, 0.7)]:
        rate = false_verdicts(planned, effect_sd, studies // 2, rng)
        print(
            f"{planned} planned, effect SD {effect_sd}: a false verdict at any look in {rate:.1%}"
        )


if __name__ == "__main__":
    main()
