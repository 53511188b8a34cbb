"""Simulated judgements of systems, in which prompts and raters both favour some systems."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from analysis.rankings.strengths import strengths

TIE = 0.3  # a felt lead smaller than this, in log-odds, is a tie
LENIENCY_SD = 0.7
EASE_SD = 0.8
NOISE_SD = 0.7
POINTS = 0.6  # of a rating, for one log-odds


@dataclass(frozen=True)
class Crowd:
    raters: int
    prompts: int
    each: int  # raters for each pair or output
    skew: float = 0  # the nth rater's share of the work goes as n ** -skew
    missing: float = 0  # the share of pairs or outputs that nobody judges

    def dealt(self, units: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each judgement's rater and unit."""
        kept = np.flatnonzero(rng.random(units) >= self.missing)
        eagerness = -self.skew * np.log(np.arange(1, self.raters + 1))
        order = np.argsort(-eagerness - rng.gumbel(size=(len(kept), self.raters)))
        return order[:, : self.each].ravel(), np.repeat(kept, self.each)


@dataclass(frozen=True)
class World:
    """Each standard deviation is that of one system's merit, in log-odds."""

    merits: tuple[float, ...]
    rater_sd: float = 0.5
    prompt_sd: float = 0.8

    @property
    def names(self) -> np.ndarray:
        return np.array([f"s{number:02}" for number in range(len(self.merits))])

    def felt(self, crowd: Crowd, rng: np.random.Generator) -> np.ndarray:
        """(raters, prompts, systems)"""
        systems = len(self.merits)
        of_rater = rng.normal(0, self.rater_sd, (crowd.raters, 1, systems))
        of_prompt = rng.normal(0, self.prompt_sd, (crowd.prompts, systems))
        return self.merits + of_rater + of_prompt

    def true_strengths(self) -> np.ndarray:
        """The Bradley-Terry fit to the win rates of all raters on all prompts."""
        sd = np.sqrt(2) * np.hypot(self.rater_sd, self.prompt_sd)
        normal = sd * special.ndtri((np.arange(4000) + 0.5) / 4000)
        leads = np.subtract.outer(self.merits, self.merits)[..., None] + normal
        wins = (special.expit(leads - TIE) + special.expit(leads + TIE)).mean(-1) / 2
        return strengths(wins * (1 - np.eye(len(wins))))

    def true_means(self) -> np.ndarray:
        return POINTS * np.array(self.merits)


def comparisons(world: World, crowd: Crowd, rng: np.random.Generator) -> pd.DataFrame:
    pairs = np.transpose(np.triu_indices(len(world.merits), 1))
    rater, unit = crowd.dealt(crowd.prompts * len(pairs), rng)
    prompt, pair = np.divmod(unit, len(pairs))
    a, b = rng.permuted(pairs[pair], axis=1).T
    felt = world.felt(crowd, rng)
    lead = felt[rater, prompt, a] - felt[rater, prompt, b] + rng.logistic(size=len(a))
    winner = np.select([lead > TIE, lead < -TIE], ["a", "b"], "tie")
    systems = {"a": world.names[a], "b": world.names[b]}
    return pd.DataFrame({"participant": rater, "item": prompt, **systems, "winner": winner})


def ratings(world: World, crowd: Crowd, rng: np.random.Generator) -> pd.DataFrame:
    rater, unit = crowd.dealt(crowd.prompts * len(world.merits), rng)
    prompt, system = np.divmod(unit, len(world.merits))
    rating = POINTS * world.felt(crowd, rng)[rater, prompt, system]
    rating += rng.normal(0, LENIENCY_SD, crowd.raters)[rater]
    rating += rng.normal(0, EASE_SD, crowd.prompts)[prompt]
    rating += rng.normal(0, NOISE_SD, len(rater))
    return pd.DataFrame(
        {"participant": rater, "item": prompt, "system": world.names[system], "rating": rating}
    )
