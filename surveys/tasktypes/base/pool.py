"""The items that a block may use, and a picker that hands them out evenly.

Here an item is its position in the pool. `Pool.ids` turns that into its id in the bundle.
"""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError, listing

T = TypeVar("T")
MOST_PER_STRATUM = 5_000  # items of one label and stratum; of more, an arbitrary 5,000 are used


def keys_of(values: np.ndarray) -> np.ndarray:
    """A number for each row, which is equal for rows that look the same."""
    return np.array([key_of((row + 0.0).tobytes()) for row in values], np.int64)


def key_of(content: bytes) -> int:
    return int.from_bytes(hashlib.sha256(content).digest()[:8], signed=True)


@cached(LRUCache(maxsize=16), key=lambda bundle: bundle.id)
def item_keys(bundle: Bundle) -> pd.Series:
    """By the item's id."""
    return content_keys(bundle, bundle.items["content"])


def content_keys(bundle: Bundle, contents: pd.Series) -> pd.Series:
    manifest = bundle.manifest
    if manifest.concepts and manifest.space.type == "picture":  # photos, of any size
        return contents.map(key_of)
    if manifest.uncertainty or manifest.concepts:
        return pd.Series(keys_of(bundle.unpack(contents)), contents.index)
    return contents.map(key_of_cells)


def key_of_cells(content: Any) -> int:
    return key_of(content if isinstance(content, bytes) else repr(list(content)).encode())


def distinct(bundle: Bundle, candidates: pd.DataFrame, pins: list[int]) -> pd.DataFrame:
    """One of the candidates that look the same, with its `key` and its number of `copies`."""
    if unfit := [item for item in pins if item not in candidates.index]:
        raise InputError(f"the pinned item {listing(unfit)} is borderline or not in the bundle")
    table = candidates.assign(key=item_keys(bundle), pinned=candidates.index.isin(pins))
    repeated = table["key"][pins].duplicated()
    if repeated.any():
        raise InputError(
            f"the pinned item {repeated.idxmax()} looks the same as another pinned item"
        )
    table["copies"] = table.groupby("key")["key"].transform("size")
    table = table.sort_values(["pinned", "key"], ascending=False).drop_duplicates("key")
    return table.groupby(["label", "stratum"]).head(MOST_PER_STRATUM).sort_values("key")


@dataclass(frozen=True, eq=False)
class Pool:
    bundle: Bundle
    table: pd.DataFrame  # by id, from `distinct`: the `label` to balance, and a `stratum` in it

    @cached_property
    def ids(self) -> list[int]:
        return self.table.index.tolist()

    @cached_property
    def keys(self) -> np.ndarray:
        return self.table["key"].to_numpy()

    @cached_property
    def label_names(self) -> list[str]:
        return sorted(self.table["label"].unique())

    @cached_property
    def labels(self) -> np.ndarray:
        """Positions in `label_names`."""
        return pd.Index(self.label_names).get_indexer(pd.Index(self.table["label"]))

    @cached_property
    def strata(self) -> np.ndarray:
        return self.table.groupby(["label", "stratum"]).ngroup().to_numpy()

    def positions(self, ids: list[int]) -> list[int]:
        return [self.table.index.get_loc(item) for item in ids]

    def alike(self, ids: list[int]) -> np.ndarray:
        """A mask of the items that look the same as any of these."""
        return np.isin(self.keys, item_keys(self.bundle).filter(ids))

    def count_labels(self, items: list[int]) -> Counter[str]:
        """With a zero for each label that none of them has."""
        counts = Counter(dict.fromkeys(self.label_names, 0))
        counts.update(self.label_names[label] for label in self.labels[items])
        return counts


def least_used(options: np.ndarray, groups: np.ndarray, chosen: list[int]) -> np.ndarray:
    """Narrows a mask of items to those whose group has the fewest members among `chosen`."""
    used = np.bincount(groups[chosen], minlength=groups.max() + 1)[groups]
    return options & (used == used[options].min(initial=len(chosen)))


class Picker:
    """One draw from a pool: a random order of the items, and which of them are still free."""

    def __init__(self, pool: Pool, rng: np.random.Generator, barred: np.ndarray) -> None:
        self.pool = pool
        self.rng = rng
        self.free = ~barred
        self.barred = barred
        # As if every copy of an item were shuffled too: a common item tends to come early.
        turns = rng.exponential(size=len(pool.ids)) / pool.table["copies"].to_numpy()
        self.order = turns.argsort()

    def quota(self, pinned: list[int], count: int, tally: Counter[str]) -> list[int]:
        """The labels that even out these pins, and with any odd item those in `tally`."""
        if len(pinned) > count:
            raise InputError(f"{len(pinned)} items are pinned where {count} are wanted; unpin some")
        names = self.pool.label_names
        order = self.rng.permutation(len(names)).tolist()
        have = Counter(self.pool.labels[pinned].tolist())
        wanted: list[int] = []
        for _ in range(count - len(pinned)):
            label = min(order, key=lambda label: (have[label], tally[names[label]]))
            have[label] += 1
            wanted.append(label)
        return wanted

    def require(self, label: int, among: np.ndarray | bool = True) -> np.ndarray:
        """A mask of the free items with this label. Refuses if there is none."""
        options = self.free & among & (self.pool.labels == label)
        if not options.any():
            raise self.shortage(self.pool.label_names[label])
        return options

    def shortage(self, label: str) -> InputError:
        stock = self.pool.count_labels(np.flatnonzero(~self.barred).tolist())
        return InputError(
            f"it needs more than the {stock[label]} different {label} items that are left "
            "in its bundle; ask for fewer items or question sets"
        )

    def in_order(self, options: np.ndarray) -> np.ndarray:
        """The items of a mask, in this draw's random order."""
        return self.order[options[self.order]]

    def take(self, options: np.ndarray) -> int:
        """One of the options, at random."""
        item = int(self.in_order(options)[0])
        self.free[item] = False
        return item

    def shuffled(self, entries: list[T]) -> list[T]:
        return [entries[i] for i in self.rng.permutation(len(entries))]

    def fill(
        self, pinned: list[int], wanted: list[int], among: np.ndarray | bool = True
    ) -> list[int]:
        """The pins and a random item for each wanted label, spread evenly over the strata."""
        items = list(pinned)
        for label in wanted:
            items.append(self.take(least_used(self.require(label, among), self.pool.strata, items)))
        return items
