"""Sentences on what the judgements can't tell, and why."""

import numpy as np

from analysis.formats import counted, some_of
from analysis.rankings.estimates import Estimates
from analysis.rankings.sandwich import Clusters
from analysis.rankings.strengths import parts_of

MOST_GROUPS = 5  # that get a sentence each


def named(names: list[str], is_member: np.ndarray) -> str:
    return some_of([names[system] for system in np.flatnonzero(is_member)])


def on_connections(names: list[str], wins: np.ndarray, is_fitted: np.ndarray) -> list[str]:
    if is_fitted.all():
        return []
    notes = []
    islands = parts_of(wins, "weak")
    if islands.max() > 0:
        groups = [named(names, islands == each) for each in range(islands.max() + 1)]
        rest = "; and others" if len(groups) > MOST_GROUPS else ""
        notes.append(
            f"The systems fall into {len(groups)} groups that are not connected by any comparison "
            f"({'; '.join(groups[:MOST_GROUPS])}{rest}). Nothing ranks one group against another, "
            "not even the win rates: analyse each on its own."
        )
    parts = parts_of(wins)
    sweeps = [sweep(names, wins, parts == part) for part in np.unique(parts[~is_fitted])]
    notes += [sentence for sentence in sweeps if sentence][:MOST_GROUPS]
    if is_fitted.any():
        notes.append(
            f"The strengths leave out {named(names, ~is_fitted)}, and have mean zero among the "
            "rest. The order is that of the win rates."
        )
    else:
        notes.append("So there are no strengths and no tests. The order is that of the win rates.")
    return notes


def sweep(names: list[str], wins: np.ndarray, is_member: np.ndarray) -> str:
    """Of a group that won, or lost, all of its comparisons with the rest."""
    won = wins[is_member][:, ~is_member].sum()
    lost = wins[~is_member][:, is_member].sum()
    if (won > 0) == (lost > 0):
        return ""
    result = "won" if won else "lost"
    total = counted(round(won + lost), "comparison")
    return (
        f"{named(names, is_member)} {result} every comparison with the other systems ({total}), so "
        "no finite difference in strength fits."
    )


def on_shared_prompts(names: list[str], shared: np.ndarray) -> list[str]:
    """`shared` is (systems, systems): how many prompts both have."""
    if len(names) == 1:
        return ["Only one system has ratings, so there is nothing to compare."]
    notes = []
    if (shared != shared.max()).any():
        notes.append(
            "The systems were rated on different prompts. Each mean is over the system's own, and "
            "each difference over those that both have, so go by the differences."
        )
    if apart := int(np.triu(shared == 0).sum()):
        notes.append(f"With no prompt in common, {counted(apart, 'pair')} can't be compared.")
    return notes


def on_samples(names: list[str], clusters: Clusters, own: Estimates) -> list[str]:
    if clusters.prompt.max() == 0:
        return [
            "There is only one prompt, so nothing can be said of others: there are no intervals "
            "and no tests."
        ]
    if clusters.rater.max() == 0:
        return [
            "There is only one rater, so nothing can be said of other people. Any interval holds "
            "for this very rater alone."
        ]
    has_no_interval = ~np.isnan(own.value) & np.isnan(own.general.se)
    if not has_no_interval.any():
        return []
    return [
        f"There is no interval for {named(names, has_no_interval)}: the judgements that it "
        "would rest on are mostly from one rater or on one prompt, or don't vary between them."
    ]
