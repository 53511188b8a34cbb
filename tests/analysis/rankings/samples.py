import numpy as np
import pandas as pd

import analysis
from benchmarks.rankings_studies import Crowd, World, comparisons, ratings

WORLD = World((0.0, 1.0, 3.0))
CROWD = Crowd(raters=20, prompts=40, each=3)


def compared(world=WORLD, crowd=CROWD, seed=0):
    return comparisons(world, crowd, np.random.default_rng(seed))


def rated(world=WORLD, crowd=CROWD, seed=0):
    return ratings(world, crowd, np.random.default_rng(seed))


def exported(*tables, **columns):
    """As a study's long table has them."""
    usual = {"role": "judgement", "variant": "raters", "block": "systems", "criterion": "best"}
    usual |= {"correct": None, "excluded": "", "planned_outcome": "correct", "version": 1}
    usual |= {"simulated": 0, "recruiting": 0, "stopping": "planned", "cohort": "all", "answer": ""}
    filled = [
        table.assign(**{name: value for name, value in usual.items() if name not in table})
        for table in tables
    ]
    return pd.concat(filled, ignore_index=True).assign(**columns)


def ranking_of(frame, **options):
    (ranking,) = analysis.analyze(frame, **options).to_dict()["rankings"]
    return ranking


def swapped(frame):
    winner = frame["winner"].replace({"a": "b", "b": "a"})
    return frame.assign(a=frame["b"], b=frame["a"], winner=winner)


def with_winner(frame, system):
    """It wins all of its comparisons."""
    winner = frame["winner"].mask(frame["a"] == system, "a").mask(frame["b"] == system, "b")
    return frame.assign(winner=winner)
