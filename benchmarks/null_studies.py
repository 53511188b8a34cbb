"""False positives and coverage for every design, where there is no effect.

    python -m benchmarks.null_studies [STUDIES] [PEOPLE IN AN ARM]

In every study a fifth of the people stop at a random point, with their answers so far kept, and a
quarter belong to a second, abler cohort. The effect differs between items and between people.
"""

import sys
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from analysis.assumptions import Assumptions
from analysis.inference.estimator import Estimator, comparable
from analysis.plan import ALPHA
from analysis.planning.simulated_power import headline
from analysis.planning.simulation import Outcomes, imagine, right_answers, world
from benchmarks.calibration import print_row

QUESTIONS = 16
LAYOUTS = 25  # of drop-outs and cohorts, each shared by that part of the studies
DROP_OUT = 0.2
SECOND_COHORT = 0.25
ABLER_BY = 1.0
LOOKS = [0.25, 0.5, 0.75]  # shares of the planned size
SPREADS = {"participant_sd": 0.8, "item_sd": 1, "effect_sd": 0.5, "slope_sd": 0.5}
WITHIN_MAIN_EFFECT = np.array([-0.5, 0.5, -0.5, 0.5])


@dataclass(frozen=True)
class Case:
    design: str
    variants: int = 2
    interaction: bool = False
    second_factor: bool = False  # test its main effect
    scale: bool = False  # the outcome is one score for each variant that a person gets

    @property
    def assumed(self):
        return Assumptions(
            design=self.design,
            variants=self.variants,
            interaction=self.interaction,
            baseline=0.65,
            treated=0.65,
            rating_effect=0 if self.scale else None,
            **SPREADS | ({"item_sd": 0, "effect_sd": 0} if self.scale else {}),
        )


CASES = {
    "Within, 2 levels": Case("within"),
    "Within, 4 levels": Case("within", variants=4),
    "Mixed: between": Case("mixed"),
    "Mixed: within": Case("mixed", second_factor=True),
    "Mixed: interaction": Case("mixed", interaction=True),
    "2 x 2: main effect": Case("factorial"),
    "2 x 2: interaction": Case("factorial", interaction=True),
    "Before and after": Case("before-after"),
    "Scale, between": Case("between", scale=True),
    "Scale, within": Case("within", scale=True),
    "Scale, before and after": Case("before-after", scale=True),
}


def skewed(logits, rng):
    """Like seconds."""
    return np.exp(0.5 * (logits + rng.standard_normal(logits.shape)))


def ordinal(logits, rng):
    """Five points, heaped at the top."""
    return np.digitize(logits + rng.logistic(size=logits.shape), [-2.5, -1.5, -0.5, 1]) + 1.0


OUTCOMES = {"binary": right_answers, "skewed": skewed, "ordinal": ordinal}


class Rates(NamedTuple):
    rejects: float  # the final test
    covers: float  # its interval
    ever_rejects: float  # at any early look or at the end


def realistic(design, rng):
    """With drop-outs and two cohorts, and with people numbered in the order of their arrival."""
    trials = design.trials
    people = trials.person.max() + 1
    arms = trials.arm.max() + 1
    arrival = trials.person % (people // arms) * arms + trials.arm
    cohort = (rng.random(people // arms) < SECOND_COHORT).astype(int)[arrival // arms]
    stops_at = np.where(rng.random(people) < DROP_OUT, rng.random(people), 1)
    position = np.arange(len(arrival)) - np.searchsorted(trials.person, trials.person)
    is_answered = (position + 0.5) / np.bincount(trials.person)[trials.person] < stops_at[arrival]
    return replace(design, trials=replace(trials, person=arrival, cohort=cohort)[is_answered])


def estimate_among(first_people, design, outcomes, case):
    """None where the report would have no test."""
    seen = np.flatnonzero(design.trials.person < first_people)
    rows = seen[comparable(design.trials[seen], design.coefficients)]
    if len(rows) == 0:
        return None
    trials = design.trials[rows]
    earlier = None if outcomes.earlier is None else outcomes.earlier[rows]
    estimator = Estimator(trials, design.coefficients)
    if not (case.scale or estimator.can_generalise):
        return None
    return headline(estimator, trials, Outcomes(outcomes.y[rows], earlier), not case.scale)


def null_outcomes(case, design, outcome, studies, rng):
    drawn = world(case.assumed, design, studies, rng)
    ability = ABLER_BY * design.trials.cohort[:, None]
    later = outcome(drawn.logits() + ability, rng)
    if case.design != "before-after":
        return Outcomes(later, None)
    return Outcomes(later, outcome(drawn.earlier_logits() + ability, rng))


def rates(case, outcome, people, studies, rng, layouts=LAYOUTS):
    planned = imagine(case.assumed, people, QUESTIONS)
    if case.second_factor:
        planned = replace(planned, coefficients=WITHIN_MAIN_EFFECT)
    size = planned.trials.person.max() + 1
    found = []
    for _ in range(layouts):
        design = realistic(planned, rng)
        outcomes = null_outcomes(case, design, outcome, studies // layouts, rng)
        final = estimate_among(size, design, outcomes, case)
        if final is None:  # so few are left that the items no longer rotate through all variants
            continue
        # The report has no test where people don't differ.
        is_tested = final.fixed.variance > 1e-15
        rejects = is_tested & (final.p() < ALPHA)
        ever_rejects = rejects.copy()
        for seen in (int(share * size) for share in LOOKS):
            if early := estimate_among(seen, design, outcomes, case):
                is_clear = np.abs(early.value) > early.anytime_half_width(seen, tests=1)
                ever_rejects |= is_clear & (early.fixed.variance > 1e-15)
        covers = ~is_tested | (np.abs(final.value) <= final.half_width(ALPHA))
        found.append([rejects.mean(), covers.mean(), ever_rejects.mean()])
    return Rates(*np.mean(found, axis=0))


def main(studies=5_000, people=40):
    rng = np.random.default_rng(0)
    print("False positives / coverage / a false verdict at any look")
    print_row(["Design", *(name.capitalize() for name in OUTCOMES)])
    print_row(["---"] * (1 + len(OUTCOMES)))
    for name, case in CASES.items():
        found = [rates(case, outcome, people, studies, rng) for outcome in OUTCOMES.values()]
        print_row([name, *(" / ".join(f"{100 * rate:.1f}" for rate in each) for each in found)])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
