"""Draws questions in pairs that stand equally far from a rejected context item.

Copying that item's answer is right for one question of a pair and wrong for the other. So
closeness alone tells a participant nothing, and what is left to learn is the direction in which
the answer changes. Explanations matter only in that a question is never an item that one shows.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from explainers.common.errors import InputError
from surveys.tasktypes.base.pool import Picker, least_used
from surveys.tasktypes.forecast.pool import ForecastPool

NEAREST = 10  # the items with another answer among which a context item's question is drawn
MOST_TRIED = 300  # candidates for which an equally distant match is looked for
CALIPER = 0.03  # two distances count as equal if they differ by this share


@dataclass(frozen=True)
class Asked:
    item: int
    near: int | None = None  # the rejected context item that it stands beside
    certain: int | None = None  # in a paired block: for variants that show no changed item

    @property
    def beside(self) -> list[int]:
        """The context that it has to itself, the rejected item first."""
        return [] if self.near is None or self.certain is None else [self.near, self.certain]


@dataclass(frozen=True)
class Picked:
    context: list[int]  # shared by all questions; empty in a paired block
    practice: list[Asked]
    sets: list[list[Asked]]
    explains_all: bool = False  # both items beside a paired question, and not just the first

    @property
    def scored(self) -> list[Asked]:
        return [question for questions in self.sets for question in questions]

    @property
    def questions(self) -> list[Asked]:
        return self.practice + self.scored

    @property
    def explained(self) -> list[int]:
        """The context items that are shown with their explanations."""
        count = 2 if self.explains_all else 1
        return self.context + [item for q in self.questions for item in q.beside[:count]]

    @property
    def items(self) -> list[int]:
        return self.context + [item for q in self.questions for item in [q.item, *q.beside]]


@dataclass(frozen=True)
class Relation:
    """How each of the pool's n items relates to the rejected item that it would be asked beside."""

    near: np.ndarray  # (n,) that item
    distances: np.ndarray  # (n, k) those that a pair must have in common, in calipers
    priority: np.ndarray  # (n,) the lowest are tried first; equal ones in random order


@dataclass(frozen=True)
class Side:
    """The candidates for one question of a pair."""

    items: np.ndarray  # in the order in which they are tried
    label: int | None  # None if no question is wanted of this side, which then only sets the match


def in_calipers(*distances: np.ndarray) -> np.ndarray:
    """As columns, on a scale on which two distances that differ by under 1 count as equal."""
    return np.log(np.column_stack(distances).clip(1e-9, 1e9)) / CALIPER


def closest_pairs(
    distances: np.ndarray, unlike: np.ndarray, like: np.ndarray
) -> Iterator[tuple[int, int]]:
    """Each of `unlike` with its best match in `like`: those that match well first, in order."""
    like_distances = distances[like].T.copy()  # long rows are far quicker to reduce
    poor = []
    for item in unlike[:MOST_TRIED].tolist():
        mismatches = np.abs(like_distances - distances[item, :, None]).max(0)
        match = int(like[mismatches.argmin()])
        if mismatches.min() <= 1:
            yield item, match
        else:
            poor.append((mismatches.min(), item, match))
    yield from ((item, match) for _, item, match in sorted(poor))


def proposals(distances: np.ndarray, unlike: Side, like: Side) -> Iterator[list[int]]:
    """The wanted questions of each pair, best first. With nothing to match, single questions."""
    if not len(unlike.items) or not len(like.items):
        yield from ([item] for item in [*unlike.items.tolist(), *like.items.tolist()])
        return
    for pair in closest_pairs(distances, unlike.items, like.items):
        sides = zip(pair, [unlike, like], strict=True)
        yield [item for item, side in sides if side.label is not None]


class Design(ABC):
    """One draw of a block's questions. `pins` are the pinned questions of all sets."""

    def __init__(
        self, pool: ForecastPool, picker: Picker, context: list[int], pins: list[int]
    ) -> None:
        self.pool = pool
        self.picker = picker
        self.askable = pool.askable & ~pool.revealed(context)

    @abstractmethod
    def questions(self, pinned: list[int], wanted: list[int]) -> list[Asked]:
        """The pins, and a question for each wanted label."""


class AtRandom(Design):
    def questions(self, pinned: list[int], wanted: list[int]) -> list[Asked]:
        return [Asked(item) for item in self.picker.fill(pinned, wanted, self.askable)]


class Matched(Design):
    """A `like` question has the answer of the rejected item beside it. An `unlike` one hasn't."""

    @abstractmethod
    def relation(self, chosen: list[int], missing: Counter[int]) -> Relation:
        """For the next pair."""

    @abstractmethod
    def place(self, item: int) -> Asked:
        """Gives a question what it stands beside."""

    def fits(self, items: list[int], relation: Relation) -> bool:
        return True

    def reserve(self, questions: list[int]) -> None:
        self.picker.free[questions] = False

    def questions(self, pinned: list[int], wanted: list[int]) -> list[Asked]:
        asked = [self.place(item) for item in pinned]
        missing = Counter(wanted)
        while missing:
            items = self.next_pair([question.item for question in asked], missing)
            self.reserve(items)
            asked += [self.place(item) for item in items]
            missing -= Counter(self.pool.labels[items].tolist())
        return asked

    def next_pair(self, chosen: list[int], missing: Counter[int]) -> list[int]:
        """The best that fits or, if none does, the best."""
        for label in missing:
            self.picker.require(label, self.askable)
        relation = self.relation(chosen, missing)
        free = self.picker.free & self.askable
        agrees = self.pool.agree(self.pool.answers[relation.near], self.pool.answers)

        like = self.side(free & agrees, missing, chosen)
        still_missing = missing if like.label is None else missing - Counter([like.label])
        unlike = self.side(free & ~agrees, still_missing, chosen)
        by_priority = relation.priority[unlike.items].argsort(kind="stable")
        unlike = replace(unlike, items=unlike.items[by_priority])

        found = proposals(relation.distances, unlike, like)
        best = next(found)
        return next((items for items in chain([best], found) if self.fits(items, relation)), best)

    def side(self, options: np.ndarray, missing: Counter[int], chosen: list[int]) -> Side:
        """The options with the label that is missing most, from the strata that are used least."""
        labels = [label for label in missing if (self.pool.labels[options] == label).any()]
        if not labels:
            return Side(self.picker.in_order(options), None)
        label = max(self.picker.shuffled(labels), key=lambda label: missing[label])
        options = least_used(options & (self.pool.labels == label), self.pool.strata, chosen)
        return Side(self.picker.in_order(options), label)


class Neighbours(Matched):
    """All questions share a random context. Its rejected items, the anchors, get pairs in turn."""

    def __init__(
        self, pool: ForecastPool, picker: Picker, context: list[int], pins: list[int]
    ) -> None:
        super().__init__(pool, picker, context, pins)
        self.anchors = [item for item in context if pool.rejected[item]] or context
        distances = pool.distances(context)
        self.to_anchors = distances[:, np.isin(context, self.anchors)]
        self.nearest_anchor = np.array(self.anchors)[self.to_anchors.argmin(1)]
        self.to_context = in_calipers(self.to_anchors.min(1), distances.min(1))
        self.served: Counter[int] = Counter()  # by anchor, its questions in the set being drawn

    def questions(self, pinned: list[int], wanted: list[int]) -> list[Asked]:
        self.served = Counter(self.nearest_anchor[pinned].tolist())
        return super().questions(pinned, wanted)

    def next_anchor(self, chosen: list[int], missing: Counter[int]) -> int:
        """Of those with the fewest questions, one whose own label and stratum are needed most."""
        pool = self.pool
        strata = Counter(pool.strata[chosen].tolist())
        anchor = min(
            self.anchors,
            key=lambda a: (self.served[a], -missing[pool.labels[a]], strata[pool.strata[a]]),
        )
        self.served[anchor] += 2
        return anchor

    def relation(self, chosen: list[int], missing: Counter[int]) -> Relation:
        pool = self.pool
        anchor = self.next_anchor(chosen, missing)
        to_anchor = self.to_anchors[:, self.anchors.index(anchor)]
        unlike = pool.askable & ~pool.agree(pool.answers[anchor], pool.answers)
        reach = np.sort(to_anchor[unlike])[:NEAREST].max(initial=0)
        nearer_to_another = self.nearest_anchor != anchor
        return Relation(
            near=np.full(len(to_anchor), anchor),
            distances=np.hstack([in_calipers(to_anchor), self.to_context]),
            priority=np.maximum(to_anchor, reach) + nearer_to_another * to_anchor.max(),
        )

    def place(self, item: int) -> Asked:
        return Asked(item, int(self.nearest_anchor[item]))


class Paired(Matched):
    """A question's partner is the nearest rejected item that neither is nor shows a question.

    A question's context follows from the questions alone, so it stays when they are pinned.
    """

    def __init__(
        self, pool: ForecastPool, picker: Picker, context: list[int], pins: list[int]
    ) -> None:
        super().__init__(pool, picker, context, pins)
        self.rejected = np.flatnonzero(pool.rejected)
        self.may_partner = picker.free & pool.rejected
        self.uses = np.zeros(len(pool.ids))  # of each item as a partner
        self.nearest = np.zeros(len(pool.ids), int)  # each item's partner, as a place in `rejected`
        if len(self.rejected):
            self.nearest = pool.to_rejected.argmin(1)
        self.reserve(pins)

    def reserve(self, questions: list[int]) -> None:
        super().reserve(questions)
        for item in questions:
            self.may_partner[[item, *self.pool.revealing(item)]] = False
        left = self.may_partner[self.rejected]
        if not left.any():
            raise InputError(
                f"each question needs a rejected item beside it, and its bundle has only "
                f"{len(self.rejected)} to use; ask fewer questions, or set context_by: neighbours"
            )
        stale = ~left[self.nearest]
        self.nearest[stale] = np.where(left, self.pool.to_rejected[stale], np.inf).argmin(1)

    def relation(self, chosen: list[int], missing: Counter[int]) -> Relation:
        partners = self.rejected[self.nearest]
        to_partner = self.pool.to_rejected[np.arange(len(partners)), self.nearest]
        return Relation(partners, in_calipers(to_partner), priority=self.uses[partners])

    def fits(self, items: list[int], relation: Relation) -> bool:
        """Neither partner is one of these questions, or has an explanation that shows one."""
        partners = relation.near[items].tolist()
        return set(items).isdisjoint(partners) and not self.pool.revealed(partners)[items].any()

    def place(self, item: int) -> Asked:
        partner = int(self.rejected[self.nearest[item]])
        self.picker.free[partner] = False
        self.askable &= ~self.pool.revealed([partner])
        self.uses[partner] += 1
        return Asked(item, partner, self.certain_for(item))

    def certain_for(self, item: int) -> int:
        """The first free one from a place that the question's key, a hash, points to.

        Without uncertainty, any item will do.
        """
        is_certain = ~self.pool.rejected | (not self.pool.has_uncertainty)
        certain = np.flatnonzero(self.picker.free & is_certain)
        if not len(certain) and self.pool.has_uncertainty:
            raise self.picker.shortage("certain")
        if not len(certain):
            raise InputError("it needs three items for each question; ask fewer questions")
        start = self.pool.keys[item] % len(self.pool.ids)
        chosen = int(certain[np.searchsorted(certain, start) % len(certain)])
        self.picker.free[chosen] = False
        return chosen


DESIGNS: dict[str, type[Design]] = {"neighbours": Neighbours, "paired": Paired, "random": AtRandom}
