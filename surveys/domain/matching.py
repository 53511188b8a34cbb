"""Draws questions in pairs that stand equally far from a rejected context item.

Copying that item's answer is right for one question of a pair and wrong for the other. So
closeness alone tells a participant nothing, and what is left to learn is the direction in which
the answer changes. Explanations matter only in that a question is never an item that one shows.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explainers.errors import InputError
from surveys.domain.material import Material
from surveys.domain.pool import Picker, least_used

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

    @property
    def scored(self) -> list[Asked]:
        return [question for questions in self.sets for question in questions]

    @property
    def questions(self) -> list[Asked]:
        return self.practice + self.scored

    @property
    def explained(self) -> list[int]:
        """The context items that are shown with their explanations."""
        return self.context + [item for question in self.questions for item in question.beside[:1]]

    @property
    def items(self) -> list[int]:
        return self.context + [item for q in self.questions for item in [q.item, *q.beside]]


@dataclass(frozen=True)
class Standing:
    """How each of the pool's n items stands to the rejected item that it would be asked beside."""

    near: np.ndarray  # (n,) that item
    distances: np.ndarray  # (n, k) those that a pair must have in common, in calipers
    priority: np.ndarray  # (n,) the lowest are tried first; equal ones in random order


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


class Design(ABC):
    """One draw of a block's questions."""

    def __init__(self, material: Material, picker: Picker, context: list[int]) -> None:
        self.material = material
        self.picker = picker
        self.askable = material.askable & ~material.revealed(context)

    @abstractmethod
    def questions(self, pinned: list[int], wanted: list[int]) -> list[Asked]:
        """The pins, and a question for each wanted label."""


class AtRandom(Design):
    def questions(self, pinned: list[int], wanted: list[int]) -> list[Asked]:
        return [Asked(item) for item in self.picker.fill(pinned, wanted, self.askable)]


class Matched(Design):
    @abstractmethod
    def standing(self, asked: list[Asked], wanted: Counter[int]) -> Standing:
        """For the next pair."""

    @abstractmethod
    def place(self, item: int, near: int | None) -> Asked:
        """Makes the item a question. A pin comes with no rejected item to stand beside."""

    def fits(self, items: list[int], standing: Standing) -> bool:
        return True

    def questions(self, pinned: list[int], wanted: list[int]) -> list[Asked]:
        asked = [self.place(item, None) for item in pinned]
        missing = Counter(wanted)
        while missing:
            standing = self.standing(asked, missing)
            items = self.pair(standing, missing, [question.item for question in asked])
            self.picker.free[items] = False
            asked += [self.place(item, int(standing.near[item])) for item in items]
            missing -= Counter(self.material.labels[items].tolist())
        return asked

    def pair(self, standing: Standing, missing: Counter[int], chosen: list[int]) -> list[int]:
        """Two questions. Where only one of them is missing, it is still drawn with a match."""
        material, picker = self.material, self.picker
        for label in missing:
            picker.options(label, self.askable)  # refuses if none is left
        free = picker.free & self.askable
        agrees = material.agree(material.answers[standing.near], material.answers)
        like_label = self.most_missing(free & agrees, missing)
        still_missing = missing if like_label is None else missing - Counter([like_label])
        unlike_label = self.most_missing(free & ~agrees, still_missing)
        like = self.candidates(free & agrees, like_label, chosen)
        unlike = self.candidates(free & ~agrees, unlike_label, chosen)
        unlike = unlike[standing.priority[unlike].argsort(kind="stable")]

        if len(like) and len(unlike):
            pairs = closest_pairs(standing.distances, unlike, like)
            labels = [unlike_label, like_label]
            proposals = (
                [item for item, label in zip(pair, labels, strict=True) if label is not None]
                for pair in pairs
            )
        else:
            proposals = ([item] for item in [*unlike.tolist(), *like.tolist()])
        first = next(proposals)
        if self.fits(first, standing):
            return first
        return next((items for items in proposals if self.fits(items, standing)), first)

    def most_missing(self, options: np.ndarray, missing: Counter[int]) -> int | None:
        """The label that is needed most among those of the options. None if none is needed."""
        present = np.bincount(self.material.labels[options], minlength=max(missing, default=0) + 1)
        labels = [label for label in missing if present[label]]
        shuffled = self.picker.rng.permutation(labels).tolist()
        return max(shuffled, key=lambda label: missing[label], default=None)

    def candidates(self, options: np.ndarray, label: int | None, chosen: list[int]) -> np.ndarray:
        """The options with this label from the strata that are used least, in random order."""
        if label is not None:
            options = options & (self.material.labels == label)
            options = least_used(options, self.material.strata, chosen)
        return self.picker.in_order(options)


class Neighbours(Matched):
    """All questions share a random context. Its rejected items take turns to get a pair."""

    def __init__(self, material: Material, picker: Picker, context: list[int]) -> None:
        super().__init__(material, picker, context)
        self.anchors = [item for item in context if material.rejected[item]] or context
        distances = material.distances(context)
        self.to_anchors = distances[:, np.isin(context, self.anchors)]
        self.to_context = in_calipers(self.to_anchors.min(1), distances.min(1))

    def standing(self, asked: list[Asked], wanted: Counter[int]) -> Standing:
        material = self.material
        served = Counter(question.near for question in asked)
        strata = Counter(material.strata[[question.item for question in asked]].tolist())

        def turn(anchor: int) -> tuple[int, int, int]:
            return served[anchor], -wanted[material.labels[anchor]], strata[material.strata[anchor]]

        anchor = min(self.anchors, key=turn)
        to_anchor = self.to_anchors[:, self.anchors.index(anchor)]
        unlike = material.askable & ~material.agree(material.answers[anchor], material.answers)
        reach = np.sort(to_anchor[unlike])[:NEAREST].max(initial=0)
        return Standing(
            near=np.full(len(to_anchor), anchor),
            distances=np.hstack([in_calipers(to_anchor), self.to_context]),
            priority=np.maximum(to_anchor, reach),
        )

    def place(self, item: int, near: int | None) -> Asked:
        return Asked(item, self.anchors[self.to_anchors[item].argmin()] if near is None else near)


class Paired(Matched):
    """Each question has a context of its own: the nearest rejected item that is still free."""

    def __init__(self, material: Material, picker: Picker, context: list[int]) -> None:
        super().__init__(material, picker, context)
        self.rejected = np.flatnonzero(material.rejected)
        self.require_rejected()
        self.nearest = material.to_rejected.argmin(1)  # positions in `rejected`

    def require_rejected(self) -> None:
        if not self.picker.free[self.rejected].any():
            raise InputError(
                f"each question needs a rejected item beside it, and its bundle has only "
                f"{len(self.rejected)} to use; ask fewer questions, or set context_by: neighbours"
            )

    def partners(self) -> np.ndarray:
        """Each item's nearest rejected item among those that are free."""
        self.require_rejected()
        free = self.picker.free[self.rejected]
        stale = ~free[self.nearest]
        self.nearest[stale] = np.where(free, self.material.to_rejected[stale], np.inf).argmin(1)
        return self.rejected[self.nearest]

    def standing(self, asked: list[Asked], wanted: Counter[int]) -> Standing:
        partners = self.partners()
        to_partner = self.material.to_rejected[np.arange(len(partners)), self.nearest]
        return Standing(partners, in_calipers(to_partner), priority=np.zeros(len(partners)))

    def fits(self, items: list[int], standing: Standing) -> bool:
        """No item has two parts, and no partner's explanation shows one of these questions."""
        partners = standing.near[items].tolist()
        different = len({*items, *partners}) == 2 * len(items)
        return different and not self.material.revealed(partners)[items].any()

    def place(self, item: int, near: int | None) -> Asked:
        picker, material = self.picker, self.material
        partner = int(self.partners()[item])
        picker.free[partner] = False
        self.askable &= ~material.revealed([partner])
        picker.free[material.revealing(item)] = False
        if not (certain := picker.free & ~material.rejected).any():
            raise picker.shortage("certain")
        return Asked(item, partner, picker.take(certain))


DESIGNS: dict[str, type[Design]] = {"neighbours": Neighbours, "paired": Paired, "random": AtRandom}
