"""False positives of the measures of decisions, in simulated studies with no true effect.

    python -m benchmarks.reliance [STUDIES]

People differ in skill and in trust, and items in ease. A variant shifts trust on each item, by
amounts that average to nothing over items of that kind.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.inference.estimator import Estimator, Trials, comparable
from analysis.plan import ALPHA
from analysis.tables import decision_measures

OF_CLASSES = ["agreement", "switched", "over_reliance", "ai_reliance", "self_reliance", "brier"]
OF_NUMBERS = ["weight_of_advice", "weight_of_advice_clipped"]
SIZES = [(30, 20, False), (100, 40, False), (40, 40, True)]  # people an arm, questions, within
ACCURACY = 0.75
CONTRAST = np.array([-1.0, 1.0])


def trials(people, questions, within, rng):
    """With each one's `ease` and `trust` in logits."""
    person, item = np.indices((people if within else 2 * people, questions)).reshape(2, -1)
    variant = (person + item) % 2 if within else person // people
    skill, trust = rng.normal(0, [[0.5], [1]], (2, person.max() + 1))[:, person]
    ease, pull, shift = rng.normal(0, [[1], [0.5], [0.5]], (3, questions))[:, item]
    frame = pd.DataFrame({"participant": person, "item": item, "variant": variant})
    return frame.assign(ease=0.5 + skill + ease, trust=trust + pull + shift * (variant - 0.5))


def classes(frame, rng):
    """The truth is 1. The AI errs on the first quarter of the items, as a block draws them."""
    advice = frame["item"] >= round((1 - ACCURACY) * frame["item"].nunique())
    initial = rng.random(len(frame)) < expit(frame["ease"])
    follows = rng.random(len(frame)) < expit(frame["trust"])
    answer = np.where(follows, advice, initial)
    stated = rng.choice([0.5, 0.7, 0.9], len(frame))
    answers = {"initial": initial, "advice": advice, "answer": answer, "truth": True}
    decided = frame.assign(**answers, probability=stated, item_stratum=advice)
    return decided.astype(dict.fromkeys(answers, int))


def numbers(frame, rng):
    """The truth is 0. A first answer may be very near the advice, which gives huge weights."""
    advice = rng.normal(0, 1, frame["item"].nunique())[frame["item"]].round(1)
    initial = rng.normal(0, 2, len(frame)).round(1)
    answer = initial + expit(frame["trust"]) * (advice - initial) + rng.normal(0, 0.3, len(frame))
    answers = {"initial": initial, "advice": advice, "answer": answer.round(1), "truth": 0.0}
    return frame.assign(**answers, item_stratum="")


def is_called_different(frame, y):
    """By the report's estimator, without its reading of text. NaN if it can't be tested."""
    table = frame.assign(y=y, cohort="").dropna(subset="y")
    found = Trials.of(table, [0, 1])
    rows = comparable(found, CONTRAST)
    if not len(rows) or not (estimator := Estimator(found[rows], CONTRAST)).can_generalise:
        return np.nan
    return estimator.estimate(table[["y"]].to_numpy()[rows]).p().item() < ALPHA


def measures(decided, is_class):
    values = decided.reindex(columns=decision_measures.ANSWERS + decision_measures.NUMBERS).astype(
        float
    )
    return decision_measures.derived(values, values, pd.Series(is_class, decided.index))


def one_study(size, seed):
    rng = np.random.default_rng(seed)
    frame = trials(*size, rng)
    found = {}
    for decided, names in [(classes(frame, rng), OF_CLASSES), (numbers(frame, rng), OF_NUMBERS)]:
        outcomes = measures(decided, is_class=names is OF_CLASSES)
        found |= {name: is_called_different(decided, outcomes[name]) for name in names}
    return found


def main(studies=2000):
    with ProcessPoolExecutor() as pool:
        for size in SIZES:
            found = pd.DataFrame(pool.map(partial(one_study, size), range(studies), chunksize=20))
            found = found.astype(float)
            print("{} people, {} questions, within: {}".format(*size))
            for name, rate in found.mean().items():
                print(f"  {name}: {rate:.1%}, untestable in {found[name].isna().mean():.1%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
