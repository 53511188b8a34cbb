"""The contrasts of a design: the planned ones, every pair, or each factor and interaction."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, product
from typing import Literal

from analysis import plan
from analysis.formats import MINUS
from analysis.layout import ONLY_FACTOR, Layout
from explainers.common.errors import InputError


@dataclass(frozen=True)
class Contrast:
    """b less a. In an interaction, what differs between them is itself an effect."""

    term: str
    a: str
    b: str
    coefficients: dict[str, float]  # by cell
    effect: str = ""  # in an interaction, the label of that effect
    scope: str = ""  # the factors or the people that it is about
    over: Literal["variants", "people", "time"] = "variants"  # what a and b are

    @property
    def preposition(self) -> str:
        return {"variants": "with", "people": "for", "time": "in"}[self.over]

    @property
    def size(self) -> float:
        """The sum of its coefficients' sizes: 2 for a difference."""
        return sum(map(abs, self.coefficients.values()))

    @property
    def label(self) -> str:
        label = f"{self.b} {MINUS} {self.a}"
        if self.effect:
            label = f"({self.effect}) \N{MULTIPLICATION SIGN} ({label})"
        return f"{self.scope}: {label}" if self.scope else label


def planned(layout: Layout, pairs: Sequence[plan.Pair]) -> list[Contrast]:
    if pairs:
        return [between_sides(layout, *pair) for pair in pairs]
    if len(layout.factors) == 1:
        return every_pair(layout)
    return main_effects(layout) + interactions(layout)


def possible(layout: Layout, pairs: Sequence[plan.Pair]) -> list[Contrast]:
    """Those of the planned contrasts that this part of a study's layout allows."""
    if not pairs:
        return planned(layout, pairs)
    found = []
    for pair in pairs:
        with suppress(InputError):
            found.append(between_sides(layout, *pair))
    return found


def every_pair(layout: Layout) -> list[Contrast]:
    term = next(iter(layout.factors)) if len(layout.factors) == 1 else ONLY_FACTOR
    return [Contrast(term, a, b, {a: -1, b: 1}) for a, b in combinations(layout.variants, 2)]


def between_sides(layout: Layout, a: plan.Side, b: plan.Side) -> Contrast:
    """May raise InputError."""
    lower = variants_in(layout, a)
    upper = variants_in(layout, b)
    if set(lower) & set(upper):
        raise InputError(f"{side_name(a)!r} and {side_name(b)!r} have a variant in common")
    coefficients = dict.fromkeys(lower, -1 / len(lower)) | dict.fromkeys(upper, 1 / len(upper))
    return Contrast("contrast", side_name(a), side_name(b), coefficients)


def variants_in(layout: Layout, side: plan.Side) -> list[str]:
    names = [side] if isinstance(side, str) else side
    return list(dict.fromkeys(variant for name in names for variant in layout.matching(name)))


def side_name(side: plan.Side) -> str:
    return side if isinstance(side, str) else " and ".join(side)


def main_effects(layout: Layout) -> list[Contrast]:
    """Each pair of a factor's levels, averaged over the other factors."""
    return [
        Contrast(factor, a, b, crossing(layout, {factor: (a, b)}), scope=factor)
        for factor, levels in layout.factors.items()
        for a, b in combinations(levels, 2)
    ]


def interactions(layout: Layout) -> list[Contrast]:
    """Differences of differences, of each level from its factor's first."""
    contrasts = []
    for size in range(2, len(layout.factors) + 1):
        for factors in combinations(layout.factors, size):
            choices = [against_first(layout.factors[factor]) for factor in factors]
            for pairs in product(*choices):
                *others, (a, b) = pairs
                labels = [f"{upper} {MINUS} {lower}" for lower, upper in others]
                effect = ") \N{MULTIPLICATION SIGN} (".join(labels)
                coefficients = crossing(layout, dict(zip(factors, pairs, strict=True)))
                scope = " \N{MULTIPLICATION SIGN} ".join(factors)
                contrasts.append(Contrast(":".join(factors), a, b, coefficients, effect, scope))
    return contrasts


def against_first(levels: list[str]) -> list[tuple[str, str]]:
    return [(levels[0], level) for level in levels[1:]]


def crossing(layout: Layout, pairs: dict[str, tuple[str, str]]) -> dict[str, float]:
    """The product of these factors' differences, averaged over the other factors."""
    others = math.prod(len(levels) for name, levels in layout.factors.items() if name not in pairs)
    coefficients = {}
    for variant, levels in layout.variants.items():
        signs = [{a: -1, b: 1}.get(levels[factor], 0) for factor, (a, b) in pairs.items()]
        if all(signs):
            coefficients[variant] = math.prod(signs) / others
    return coefficients
