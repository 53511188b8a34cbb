"""Coverage and width of intervals where a study draws a fixed number of an AI's errors.

    python -m benchmarks.strata [STUDIES]

Advice helps where it is right and harms where it is wrong, by amounts that differ between people
and between items. The width is a share of that of an interval which ignores the strata.
"""

import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from analysis.inference.estimator import Estimator, Trials
from analysis.plan import ALPHA

COMPARISONS = ["between", "within", "against the AI"]
CONTRAST = np.array([-1.0, 1.0])
ITEM_SDS = np.array([1.5, 0.5])  # of ease, and of the advice's pull, in logits
PERSON_SDS = np.array([0.5, 0.7])  # of skill, and of trust
DRAWS = 400_000  # for the true effect


class Case(NamedTuple):
    people: int  # in an arm
    questions: int
    errors: int


class Pull(NamedTuple):
    """Of the advice towards the right answer, in logits."""

    if_right: float
    if_wrong: float


class Coverage(NamedTuple):
    share: float
    width: float


CASES = [Case(20, 20, 4), Case(100, 20, 4), Case(50, 20, 8), Case(50, 40, 10)]
PULLS = {"usual": Pull(1.5, -1.5), "ceiling": Pull(4.5, -1.5), "vigilant": Pull(4.5, 0)}


def chance(pull, is_wrong, is_advised, item, person):
    ease, shift = item
    skill, trust = person
    advice = np.where(is_wrong, pull.if_wrong - trust, pull.if_right + trust) + shift
    return expit(0.5 + ease + skill + is_advised * advice)


def normal(sds, shape, rng):
    return [rng.normal(0, sd, shape) for sd in sds]


def true_accuracy(case, pull, is_advised, rng):
    is_wrong = np.arange(DRAWS) % case.questions < case.errors
    effects = [normal(sds, DRAWS, rng) for sds in [ITEM_SDS, PERSON_SDS]]
    return chance(pull, is_wrong, is_advised, *effects).mean()


def layout(comparison, case):
    """Cell 1 is advised. Cell 0 is alone, or the AI's own answers beside each person's."""
    cell, person, item = np.indices((2, case.people, case.questions)).reshape(3, -1)
    if comparison == "between":
        person = person + cell * case.people
    trials = replace(Trials.alike(person, item, cell), stratum=(item < case.errors).astype(int))
    return trials[cell == (person + item) % 2] if comparison == "within" else trials


def coverage(comparison, case, pull, studies):
    rng = np.random.default_rng(0)
    trials = layout(comparison, case)
    items = [each[trials.item] for each in normal(ITEM_SDS, (case.questions, studies), rng)]
    people = [each[trials.person] for each in normal(PERSON_SDS, (2 * case.people, studies), rng)]
    is_wrong = trials.stratum[:, None] == 1
    chances = chance(pull, is_wrong, trials.cell[:, None], items, people)
    rival = true_accuracy(case, pull, False, rng)
    if comparison == "against the AI":
        chances = np.where(trials.cell[:, None], chances, ~is_wrong)
        rival = 1 - case.errors / case.questions
    y = (rng.random(chances.shape) < chances).astype(float)

    found = Estimator(trials, CONTRAST).estimate(y)
    ignoring = Estimator(replace(trials, stratum=0 * trials.item), CONTRAST).estimate(y)
    error = found.value - (true_accuracy(case, pull, True, rng) - rival)
    half_width = found.half_width(ALPHA)
    return Coverage(
        np.mean(abs(error) <= half_width), np.median(half_width / ignoring.half_width(ALPHA))
    )


def main(studies=4000):
    for comparison in COMPARISONS:
        for name, pull in PULLS.items():
            found = [coverage(comparison, case, pull, studies) for case in CASES]
            cells = [f"{each.share:.1%} at {each.width:.2f}" for each in found]
            print(f"{comparison}, {name}:", ", ".join(cells))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
