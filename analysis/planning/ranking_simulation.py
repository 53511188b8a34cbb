"""Simulates studies of two systems, and runs the report's test in each.

A batch of studies goes through the estimator at once, as pairs of systems that never meet.
"""

import math

import numpy as np
from scipy import optimize, special

from analysis.ranking_assumptions import RankingAssumptions
from analysis.rankings.estimates import Estimates
from analysis.rankings.means import Ratings, fit_means
from analysis.rankings.sandwich import Clusters, differences
from analysis.rankings.strengths import Games, fit_strengths

BATCH = 50  # studies


def power(assumed: RankingAssumptions, prompts: int, raters: int, studies: int) -> float:
    rng = np.random.default_rng([prompts, raters])
    simulate = compared if assumed.task == "compare" else rated
    clear = 0
    for done in range(0, studies, BATCH):
        found = simulate(assumed, min(BATCH, studies - done), prompts, raters, rng)
        if found:
            is_clear = np.abs(found.value) > found.general.half_width(assumed.alpha)
            clear += int(is_clear.sum())
    return clear / studies


def dealt(
    studies: int, prompts: int, raters: int, judgements: int, rng: np.random.Generator
) -> Clusters:
    """Different people for each prompt, at random. Codes run on from study to study."""
    chosen = np.empty((studies * prompts, 0), int)
    for taken in range(judgements):
        another = rng.integers(raters - taken, size=len(chosen))
        for earlier in np.sort(chosen).T:
            another += another >= earlier
        chosen = np.column_stack([chosen, another])
    rater = chosen.reshape(studies, -1)
    rater += raters * np.arange(studies)[:, None]
    return Clusters(rater.ravel(), np.repeat(np.arange(studies * prompts), judgements))


def leads(assumed: RankingAssumptions, clusters: Clusters, rng: np.random.Generator) -> np.ndarray:
    """How far the first system's lead lies from its mean, for each judgement."""
    of_rater = rng.normal(0, assumed.rater_sd, clusters.rater.max() + 1)
    of_prompt = rng.normal(0, assumed.prompt_sd, clusters.prompt.max() + 1)
    return np.asarray(of_rater[clusters.rater] + of_prompt[clusters.prompt])


def threshold(share: float, sd: float) -> float:
    """What logistic noise and a normal lead together stay below, this share of the time."""
    normal = sd * special.ndtri((np.arange(2000) + 0.5) / 2000)
    return float(optimize.brentq(lambda x: special.expit(x - normal).mean() - share, -500, 500))


def compared(
    assumed: RankingAssumptions, studies: int, prompts: int, raters: int, rng: np.random.Generator
) -> Estimates | None:
    """A study in which one system always wins has no test, and is left out."""
    clusters = dealt(studies, prompts, raters, assumed.judgements, rng)
    felt = leads(assumed, clusters, rng) + rng.logistic(size=len(clusters.rater))
    sd = math.hypot(assumed.prompt_sd, assumed.rater_sd)
    losses = 1 - assumed.win_rate - assumed.ties / 2
    score = np.mean([felt > threshold(share, sd) for share in [losses, losses + assumed.ties]], 0)

    study = clusters.prompt // prompts
    can_test = score.reshape(studies, -1).mean(1) % 1 > 0
    if not can_test.any():
        return None
    games = Games(2 * study, 2 * study + 1, score, clusters, 2 * studies)
    games = games.among(np.repeat(can_test, 2))
    return fit_strengths(games).estimate(within_studies(games.systems))


def rated(
    assumed: RankingAssumptions, studies: int, prompts: int, raters: int, rng: np.random.Generator
) -> Estimates | None:
    """A prompt's two outputs are dealt apart, so leniency doesn't cancel within it."""
    first, second = (dealt(studies, prompts, raters, assumed.judgements, rng) for _ in range(2))
    clusters = Clusters(
        np.append(first.rater, second.rater), np.append(first.prompt, second.prompt)
    )
    is_second = np.repeat([0, 1], len(first.rater))
    lead = assumed.difference + leads(assumed, clusters, rng)
    leniency = rng.normal(0, assumed.leniency_sd, studies * raters)[clusters.rater]
    rating = (0.5 - is_second) * lead + leniency + rng.normal(0, assumed.noise_sd, len(lead))
    system = 2 * (clusters.prompt // prompts) + is_second
    ratings = Ratings(system, rating, clusters, 2 * studies)
    return fit_means(ratings, paired=True).estimate(within_studies(ratings.systems))


def within_studies(systems: int) -> np.ndarray:
    firsts = np.arange(0, systems, 2)
    return differences(firsts, firsts + 1, systems)
