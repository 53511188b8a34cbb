"""A forecasting block's pool, with what relates its items: distances, answers and explanations."""

import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from scipy.spatial.distance import cdist

from explainers.bundle.views import is_of
from explainers.common.errors import InputError
from surveys.tasktypes.base.pool import Pool, distinct, key_of_cells, keys_of
from surveys.tasktypes.forecast import geometry
from surveys.tasktypes.forecast.block import Forecast
from surveys.tasktypes.forecast.target import Target

AT_ONCE = 256  # columns of distances that are held in double precision
MOST_PAIRED = 2_000  # items, where any can be the partner of any other
CHANGED_CACHE = 32 * 2**20  # bytes
CACHE_ENTRY = 2**20  # bytes that each counts for at least


@dataclass(frozen=True)
class Changed:
    """The changed and similar items that a bundle's methods have for the pool's items."""

    items: np.ndarray  # (m,) the item that each explains
    methods: np.ndarray  # (m,)
    answers: np.ndarray  # (m,) the model's verdict on each
    known: np.ndarray  # (m,) whether the bundle has that verdict
    points: np.ndarray  # (m, dimensions), of which there are none without distances
    keys: np.ndarray  # (m,)
    rows_of: dict[int, np.ndarray]  # for an item's id, its rows here, best first

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        return CACHE_ENTRY + self.points.nbytes + self.methods.nbytes + self.answers.nbytes


def pool_key(target: Target[Forecast], question_sets: int) -> tuple[object, ...]:
    """All that a pool depends on. A block's draws and its check, whatever their seed, share one."""
    settings = target.block.model_dump_json(exclude={"id", "numbered", "seed", "drawn_around"})
    return target.bundle.id, settings, target.listed, question_sets


@cached(LRUCache(maxsize=8), key=pool_key, lock=threading.Lock())
def pool_table(target: Target[Forecast], question_sets: int) -> pd.DataFrame:
    table = distinct(target.bundle, target.candidates(question_sets), target.block.pins)
    if target.block.paired and not target.bundle.manifest.uncertainty:
        share = MOST_PAIRED // table["label"].nunique()
        table = table[table["pinned"] | (table.groupby("label").cumcount() < share)]
    return table


@dataclass(frozen=True, eq=False)
class ForecastPool(Pool):
    """Its table also has each item's `truth`, and whether it is `askable`."""

    target: Target[Forecast]
    question_sets: int

    @classmethod
    def of(cls, target: Target[Forecast], question_sets: int) -> "ForecastPool":
        return cls(target.bundle, pool_table(target, question_sets), target, question_sets)

    @property
    def block(self) -> Forecast:
        return self.target.block

    @property
    def has_uncertainty(self) -> bool:
        return self.bundle.manifest.uncertainty is not None

    @cached_property
    def has_distances(self) -> bool:
        return geometry.has_distances(self.bundle)

    @cached_property
    def design(self) -> str:
        """The block's `context_by`. Without distances, it is random."""
        if self.has_distances or self.block.context_by == "random":
            return self.block.context_by
        if self.block.has_own_design:
            raise InputError(
                f"`context_by: {self.block.context_by}` needs a distance between items, and texts "
                "and photos have none; set it to `random`"
            )
        return "random"

    @cached_property
    def truths(self) -> list[str]:
        return self.table["truth"].tolist()

    @cached_property
    def rejected(self) -> np.ndarray:
        """Those that get explanations and questions near them. Without uncertainty, all do."""
        if not self.has_uncertainty:
            return np.ones(len(self.ids), bool)
        return self.bundle.is_rejected(self.block.uncertainty)[self.ids].to_numpy()

    @cached_property
    def askable(self) -> np.ndarray:
        return self.table["askable"].to_numpy(bool)

    @cached_property
    def tolerance(self) -> float | None:
        return self.target.tolerance()

    @cached_property
    def answers(self) -> np.ndarray:
        return self.comparable(self.table["truth"])

    def comparable(self, truths: pd.Series) -> np.ndarray:
        return truths.to_numpy(str if self.tolerance is None else float)

    def agree(self, answers: np.ndarray, truths: np.ndarray) -> np.ndarray:
        """Whether each answer would be scored as right."""
        if self.tolerance is None:
            return np.asarray(answers == truths)
        return np.asarray(np.abs(answers - truths).round(12) <= self.tolerance)

    @cached_property
    def contents(self) -> pd.Series:
        return self.bundle.items["content"][self.ids]

    @cached_property
    def points(self) -> np.ndarray:
        if not self.has_uncertainty:
            return geometry.points_of(self.bundle, self.contents, self.contents)
        rows = self.bundle.items.index.get_indexer(self.table.index)
        return self.bundle.points(self.bundle.values[rows])

    def distances(self, items: list[int]) -> np.ndarray:
        """From every item of the pool to each of these: (n, len(items))."""
        return cdist(self.points, self.points[items], "cityblock")

    @cached_property
    def to_rejected(self) -> np.ndarray:
        """From every item to every rejected item but itself: (n, rejected)."""
        rejected = np.flatnonzero(self.rejected)
        distances = np.empty((len(self.ids), len(rejected)), np.float32)
        for start in range(0, len(rejected), AT_ONCE):
            columns = slice(start, start + AT_ONCE)
            distances[:, columns] = self.distances(rejected[columns].tolist())
        distances[rejected, np.arange(len(rejected))] = np.inf
        return distances

    @cached_property
    def explanations(self) -> pd.DataFrame:
        """The bundle's, of this pool's items and this block's kind of uncertainty, or of none."""
        table = self.bundle.explanations
        is_wanted = table["kind"] == self.block.uncertainty
        is_wanted |= table["method"].isin(self.target.for_any_item)
        return table[is_wanted & table["item"].isin(self.ids)]

    @cached_property
    @cached(
        LRUCache(CHANGED_CACHE, lambda changed: changed.size),
        key=lambda pool: pool_key(pool.target, pool.question_sets),
        lock=threading.Lock(),
    )
    def changed(self) -> Changed:
        table = self.explanations.dropna(subset="content").sort_values("rank", kind="stable")
        contents = table["content"]
        truths = self.target.truths_after(table)
        if self.has_uncertainty:
            values = self.bundle.unpack(contents)
            keys = keys_of(values)
            points = self.bundle.points(values)
        else:
            keys = np.array(list(map(key_of_cells, contents)), np.int64)
            points = np.empty((len(table), 0))
            if self.has_distances:
                points = geometry.points_of(self.bundle, contents, self.contents)
        return Changed(
            items=self.table.index.get_indexer(pd.Index(table["item"])),
            methods=table["method"].to_numpy(str),
            answers=self.comparable(truths),
            known=truths.notna().to_numpy(),
            points=points,
            keys=keys,
            rows_of=table.groupby("item").indices,
        )

    @cached_property
    def coverage(self) -> dict[str, set[int]]:
        """For each method that explains any of the pool's items, those items."""
        explained = {str(name): rows["item"] for name, rows in self.explanations.groupby("method")}
        aids = self.bundle.tables.aids
        for name in self.target.for_any_item:
            explained[name] = aids["item"].filter(is_of(aids, [name])).to_pandas()
        found = {name: self.table.index.isin(items) for name, items in explained.items()}
        return {name: set(np.flatnonzero(has).tolist()) for name, has in found.items() if has.any()}

    @cached_property
    def aid_counts(self) -> np.ndarray:
        """For each item, how many of the aids that anyone sees have something for it."""
        counts = np.zeros(len(self.ids), int)
        for name in self.target.shown:
            counts[list(self.coverage.get(name, []))] += 1
        return counts

    def changes(self, item: int) -> np.ndarray:
        return self.changed.rows_of.get(self.ids[item], np.empty(0, int))

    def shown_changes(self, item: int, methods: list[str]) -> list[int]:
        """The rows of `changed` that a variant with these methods shows beside the item.

        Those without the model's verdict are left out, since they teach no answer.
        """
        rows = self.changes(item)
        return [
            row
            for method in dict.fromkeys([*self.target.everyone, *methods])
            for row in rows[self.changed.methods[rows] == method][: self.block.alternatives]
            if self.changed.known[row]
        ]

    def revealed(self, items: list[int]) -> np.ndarray:
        """A mask of the items whose very values any method shows beside one of these."""
        rows = [row for item in items for row in self.changes(item)]
        return np.isin(self.keys, self.changed.keys[rows])

    def revealing(self, item: int) -> np.ndarray:
        """The items beside which any method shows this one's very values."""
        return self.changed.items[self.changed.keys == self.keys[item]]
