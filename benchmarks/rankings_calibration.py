"""Coverage, width and false verdicts of rankings, where raters and prompts both matter.

    python -m benchmarks.rankings_calibration systems|others|planning [STUDIES]

A width is the median half width, as a multiple of 1.96 true standard deviations of the estimate.
"""

import math
import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

import analysis
from analysis.plan import ALPHA
from analysis.planning.ranking_simulation import power
from analysis.rankings.means import Ratings, mean_differences
from analysis.rankings.sandwich import differences
from analysis.rankings.standings import clusters_of
from analysis.rankings.strengths import Games, fit_strengths, parts_of
from benchmarks.rankings_studies import (
    LENIENCY_SD,
    NOISE_SD,
    POINTS,
    Crowd,
    World,
    comparisons,
    ratings,
)

MERITS = (0.0, 0.3, 0.6, 1.2)
PAIRS = math.comb(len(MERITS), 2)
CROWDS = {
    "3 raters x 10 prompts": Crowd(3, 10, 3),
    "3 x 100": Crowd(3, 100, 3),
    "5 x 40": Crowd(5, 40, 5),
    "30 x 10": Crowd(30, 10, 30),
    "5 x 40, 2 each": Crowd(5, 40, 2),
    "30 x 10, 3 each": Crowd(30, 10, 3),
    "30 x 60, 3 each, a fifth missing": Crowd(30, 60, 3, missing=0.2),
    "40 x 60, 1 each, a third by one rater": Crowd(40, 60, 1, skew=1.3),
}
WORLDS = [World(MERITS, rater_sd=0.5, prompt_sd=0.8), World(MERITS, rater_sd=0.8, prompt_sd=0.3)]


def numbered(column):
    return pd.factorize(column, sort=True)[0]


def strengths_in(frame, systems):
    """The pairs' differences, and then the strengths. None if a system always wins or loses."""
    a, b = numbered(pd.concat([frame["a"], frame["b"]])).reshape(2, -1)
    score = frame["winner"].map({"a": 1, "tie": 0.5, "b": 0}).to_numpy()
    games = Games(a, b, score, clusters_of(frame), systems)
    if parts_of(games.wins()).any():
        return None
    return fit_strengths(games).estimate(contrasts(systems))


def contrasts(systems):
    pairs = differences(*np.triu_indices(systems, 1), systems)
    return np.vstack([pairs, np.eye(systems) - 1 / systems])


def differences_in(frame, systems):
    rating = frame["rating"].to_numpy()
    rated = Ratings(numbered(frame["system"]), rating, clusters_of(frame), systems)
    return mean_differences(rated, *np.triu_indices(systems, 1))


class Calibration(NamedTuple):
    coverage: float
    width: float

    def __str__(self):
        return f"{self.coverage:.1%} ({self.width:.2f})"


class Row(NamedTuple):
    strengths: Calibration
    leads: Calibration
    ratings: Calibration


def summary(values, half_widths, truth):
    """Both arrays are (studies, estimates). An estimate with no interval claims nothing."""
    is_given = ~np.isnan(half_widths)
    coverage = (np.abs(values - truth) <= half_widths)[is_given].mean()
    width = np.mean(np.nanmedian(half_widths, 0) / np.nanstd(values, 0)) / special.ndtri(0.975)
    return Calibration(coverage, width)


def simulated(world, crowd, studies, rng):
    """The estimates from studies of comparisons, and from studies of ratings."""
    count = len(world.merits)
    compared = [strengths_in(comparisons(world, crowd, rng), count) for _ in range(studies)]
    rated = [differences_in(ratings(world, crowd, rng), count) for _ in range(studies)]
    return list(filter(None, compared)), rated


def calibration(studies, truth, part):
    values = np.array([each.value[part] for each in studies])
    half_widths = np.array([each.general.half_width(ALPHA)[part] for each in studies])
    return summary(values, half_widths, truth[part])


def systems_row(world, crowd, studies, rng):
    compared, rated = simulated(world, crowd, studies, rng)
    wanted = contrasts(len(MERITS))
    return Row(
        strengths=calibration(compared, wanted @ world.true_strengths(), slice(PAIRS, None)),
        leads=calibration(compared, wanted @ world.true_strengths(), slice(PAIRS)),
        ratings=calibration(rated, wanted @ world.true_means(), slice(PAIRS)),
    )


def false_verdicts(studies):
    """Holm's procedure gives a verdict just if its first step does."""
    is_clear = [np.abs(each.value) > each.general.half_width(ALPHA / PAIRS) for each in studies]
    return np.array(is_clear)[:, :PAIRS].any(1).mean()


def systems(studies, rng):
    print("crowd | strengths | their differences | ratings' differences | false verdicts")
    for world in WORLDS:
        print(f"Raters' SD {world.rater_sd}, prompts' SD {world.prompt_sd}")
        for name, crowd in CROWDS.items():
            row = systems_row(world, crowd, studies, rng)
            nulls = simulated(replace(world, merits=(0.0,) * len(MERITS)), crowd, studies, rng)
            rates = ", ".join(f"{false_verdicts(kind):.1%}" for kind in nulls)
            print(name, *row, rates, sep=" | ", flush=True)


def other_figures(crowd, rng):
    """Side, length, alpha and the judge's lead over people, with no effect of side or length."""
    frame = comparisons(WORLDS[0], crowd, rng)
    lengths = rng.integers(1, 999, (crowd.prompts, len(MERITS))) + 200 * np.arange(len(MERITS))
    for side in "ab":
        frame[f"length_{side}"] = lengths[frame["item"], frame[side].str[1:].astype(int)]
    frame["judge"] = np.where(frame["length_a"] > frame["length_b"], "a", "b")
    (ranking,) = analysis.analyze(frame).rankings
    rows = [ranking.biases, ranking.alpha, ranking.judge.tail(1)]
    return np.vstack([row[["ci_low", "ci_high"]] for row in rows])


def others(studies, rng):
    print("crowd | side | length | alpha | the judge less people")
    large = [other_figures(Crowd(1000, 1000, 3), rng).mean(1) for _ in range(20)]
    truth = np.mean(large, 0) * [0, 0, 1, 1]
    for name in ["3 x 100", "5 x 40, 2 each", "30 x 60, 3 each, a fifth missing"]:
        bounds = np.array([other_figures(CROWDS[name], rng) for _ in range(studies)])
        values = bounds.mean(2)
        half_widths = bounds[..., 1] - values
        cells = [summary(values[:, [i]], half_widths[:, [i]], truth[i]) for i in range(len(truth))]
        print(name, *cells, sep=" | ", flush=True)


def assumed_for(world, task, each):
    """The planner's assumptions that describe a world of two systems."""
    lead = np.sqrt(2) * np.array([world.rater_sd, world.prompt_sd])
    if task == "rate":
        rater_sd, prompt_sd = POINTS * lead
        stated = {"difference": np.ptp(world.true_means())}
        stated |= {"noise_sd": NOISE_SD, "leniency_sd": LENIENCY_SD}
    else:
        rater_sd, prompt_sd = lead
        stated = {"win_rate": special.expit(np.ptp(world.true_strengths())), "ties": 0.11}
    return analysis.RankingAssumptions(
        task=task, judgements=each, rater_sd=rater_sd, prompt_sd=prompt_sd, **stated
    )


def planning(studies, rng):
    print("task | raters x prompts | planned power | share of studies that `rank` tells apart")
    world = World((0.0, 0.6), rater_sd=0.25, prompt_sd=0.7)
    for task, simulate in [("compare", comparisons), ("rate", ratings)]:
        for crowd in [Crowd(5, 100, 3), Crowd(20, 50, 3), Crowd(20, 100, 3)]:
            planned = power(assumed_for(world, task, crowd.each), crowd.prompts, crowd.raters, 2000)
            tops = [
                analysis.rank(simulate(world, crowd, rng))["worst_rank"][0] for _ in range(studies)
            ]
            found = np.mean(np.array(tops) == 1)
            print(f"{task} | {crowd.raters} x {crowd.prompts} | {planned:.0%} | {found:.0%}")


if __name__ == "__main__":
    part = {"systems": systems, "others": others, "planning": planning}[sys.argv[1]]
    part(int(sys.argv[2]) if sys.argv[2:] else 1000, np.random.default_rng(0))
