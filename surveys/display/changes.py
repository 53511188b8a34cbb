"""Which features each method changes: a CLUE that changes race says something about the model."""

from dataclasses import dataclass

import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.bundle.spaces import space_of
from explainers.common.vocabulary import Kind
from explainers.data.features import Number
from explainers.data.schema import Table
from surveys.display.aids import is_for_any_item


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
    bundle: Bundle, kind: Kind | None, methods: list[str], items: list[int] | None = None
) -> list[FeatureChanges]:
    """Of each method that changes rows of a table: over these items, or over all rejected ones.

    A method that explains no uncertainty counts over all the items that it explains.
    """
    space = space_of(bundle.manifest.columns)
    if not isinstance(space, Table):
        return []
    found = []
    for method in (method for method in methods if method in bundle.manifest.changing_methods):
        wanted = bundle.items.index
        if kind is None or is_for_any_item(bundle, method):
            best = bundle.aid(method).query("rank == 0")
        else:
            best = bundle.explained(method, kind).query("rank == 0")
            wanted = wanted[bundle.is_rejected(kind)]
        best = best[best["item"].isin(wanted if items is None else items)]
        before = cells_of(space, bundle.items["content"][best["item"]])
        after = cells_of(space, best["content"])
        changed = before.ne(after) & (before.notna() | after.notna())
        counts = changed.sum().set_axis([feature.label for feature in space.features])
        counts = counts[counts > 0].sort_values(ascending=False, kind="stable")
        found.append(FeatureChanges(method, len(best), counts.to_dict()))
    return found


def cells_of(space: Table, contents: pd.Series) -> pd.DataFrame:
    """By position, with each number as a number. Any cell may be missing."""
    cells = pd.DataFrame(list(map(list, contents)), columns=space.columns, dtype=object)
    numbers = [each.name for each in space.features if isinstance(each, Number) and not each.date]
    return cells.astype(dict.fromkeys(numbers, float))
