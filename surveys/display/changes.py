"""Which features each method changes: a CLUE that changes race says something about the model."""

from dataclasses import dataclass

import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.common.vocabulary import Kind
from explainers.data.schema import Table


@dataclass(frozen=True)
class FeatureChanges:
    """How often one method changes each feature. Those that it never changes are left out."""

    method: str
    items: int  # that it has a change for
    counts: dict[str, int]  # by the feature's label, the commonest first

    @property
    def shares(self) -> str:
        return ", ".join(f"{name} {percent(n / self.items)}" for name, n in self.counts.items())

    @property
    def tallies(self) -> str:
        return ", ".join(f"{name} {n} of {self.items}" for name, n in self.counts.items())


def percent(share: float) -> str:
    return "under 1%" if share < 0.005 else f"{share:.0%}"


def feature_changes(
    bundle: Bundle, kind: Kind, methods: list[str], items: list[int] | None = None
) -> list[FeatureChanges]:
    """Of each method that changes rows of a table: over these items, or over all rejected ones."""
    space = bundle.manifest.space
    if not isinstance(space, Table):
        return []
    wanted = bundle.items.index[bundle.is_rejected(kind)] if items is None else items
    found = []
    for method in (method for method in methods if method in bundle.manifest.changing_methods):
        best = bundle.explained(method, kind).query("rank == 0")
        best = best[best["item"].isin(wanted)]
        originals = bundle.values[bundle.items.index.get_indexer(pd.Index(best["item"]))]
        changed = space.unpack(best["content"]) != originals
        counts = pd.Series(changed.sum(0), [feature.label for feature in space.features])
        counts = counts[counts > 0].sort_values(ascending=False, kind="stable")
        found.append(FeatureChanges(method, len(best), counts.to_dict()))
    return found
