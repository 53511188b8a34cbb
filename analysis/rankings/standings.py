"""The order of the systems, and which of their places can be told apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.rankings.estimates import gathered
from analysis.rankings.means import Ratings, fit_means, mean_differences
from analysis.rankings.obstacles import on_connections, on_samples, on_shared_prompts
from analysis.rankings.sandwich import Clusters, differences
from analysis.rankings.strengths import Games, fit_strengths, parts_of
from analysis.rankings.verdicts import tested, with_intervals
from analysis.tables.judgements import Judgements

DIGITS = 9  # systems that are equal to this many are in the order of their names


@dataclass(frozen=True)
class Standings:
    systems: pd.DataFrame  # the best first
    pairs: pd.DataFrame  # `system` stands above `other`, and `difference` is its lead
    notes: list[str]  # on what can't be estimated, and why


def clusters_of(table: pd.DataFrame) -> Clusters:
    return Clusters(pd.factorize(table["participant"])[0], pd.factorize(table["item"])[0])


def standings_of(judgements: Judgements, sequential: bool) -> Standings:
    if judgements.kind == "comparisons":
        return by_strength(judgements, sequential)
    return by_rating(judgements, sequential)


def by_strength(judgements: Judgements, sequential: bool) -> Standings:
    table = judgements.table
    names = judgements.systems
    a, b = (table[side].to_numpy() for side in "ab")
    games = Games(a, b, table["value"].to_numpy(), clusters_of(table), len(names))
    wins = games.wins()
    played = wins + wins.T
    win_rate = wins.sum(1) / played.sum(1)

    is_fitted = main_part(wins)
    fitted = np.flatnonzero(is_fitted)
    fit = fit_strengths(games.among(is_fitted)) if len(fitted) else None
    centred = np.eye(len(fitted)) - 1 / max(len(fitted), 1)
    own = gathered(len(names), [(fitted, fit.estimate(centred))] if fit else [])
    order = best_first(own.value if is_fitted.all() else win_rate)
    first, second = pairs_in(order)
    inside = np.flatnonzero(is_fitted[first] & is_fitted[second])
    numbers = np.searchsorted(fitted, [first[inside], second[inside]])
    contrasts = differences(numbers[0], numbers[1], len(fitted))
    leads = gathered(len(first), [(inside, fit.estimate(contrasts))] if fit else [])

    systems = with_intervals(own, "strength")
    systems.insert(3, "win_rate", win_rate)
    systems["judgements"] = played.sum(1).round().astype(int)
    pairs = tested(leads, sequential)
    pairs["judgements"] = played[first, second].round().astype(int)
    pairs["win_rate"] = pd.Series(wins[first, second]) / played[first, second]
    notes = on_connections(names, wins, is_fitted) + on_samples(names, games.clusters, own)
    return arranged(names, order, systems, pairs, notes)


def main_part(wins: np.ndarray) -> np.ndarray:
    """The systems that get strengths: a connected part with most of them, if there is one."""
    parts = parts_of(wins)
    sizes = np.bincount(parts)
    return np.asarray(sizes[parts] > len(wins) / 2)


def by_rating(judgements: Judgements, sequential: bool) -> Standings:
    table = judgements.table
    names = judgements.systems
    system = table["system"].to_numpy()
    ratings = Ratings(system, table["value"].to_numpy(), clusters_of(table), len(names))
    own = fit_means(ratings).estimate(np.eye(len(names)))
    order = best_first(own.value)
    first, second = pairs_in(order)
    has_prompt = ratings.prompts.astype(np.float32)
    shared = (has_prompt @ has_prompt.T).astype(int)

    systems = with_intervals(own, "mean")
    systems["prompts"] = shared.diagonal()
    systems["judgements"] = np.bincount(system)
    pairs = tested(mean_differences(ratings, first, second), sequential)
    pairs["prompts"] = shared[first, second]
    notes = on_shared_prompts(names, shared) + on_samples(names, ratings.clusters, own)
    return arranged(names, order, systems, pairs, notes)


def best_first(values: np.ndarray) -> np.ndarray:
    return np.argsort(-values.round(DIGITS), kind="stable")


def pairs_in(order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    above, below = np.triu_indices(len(order), 1)
    return order[above], order[below]


def arranged(
    names: list[str],
    order: np.ndarray,
    systems: pd.DataFrame,
    pairs: pd.DataFrame,
    notes: list[str],
) -> Standings:
    """A system may have any rank that the clear verdicts leave open."""
    first, second = pairs_in(order)
    is_higher = (pairs["verdict"] == "higher").to_numpy()
    is_lower = (pairs["verdict"] == "lower").to_numpy()
    better = np.concatenate([first[is_higher], second[is_lower]])
    worse = np.concatenate([second[is_higher], first[is_lower]])
    systems["best_rank"] = 1 + np.bincount(worse, minlength=len(names))
    systems["worst_rank"] = len(names) - np.bincount(better, minlength=len(names))

    labels = pd.array(names, dtype="str")
    systems.insert(0, "system", labels)
    pairs.insert(0, "system", labels[first])
    pairs.insert(1, "other", labels[second])
    return Standings(systems.iloc[order].reset_index(drop=True), pairs, notes)
