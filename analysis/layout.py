"""A study's factors and their levels, and which of them vary within a participant."""

from functools import cached_property
from itertools import product

from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import Frozen

ONLY_FACTOR = "variant"  # what the factor is called where a study just lists its variants
EVERY_LEVEL = "all"  # in an arm's name, stands for a factor that varies within a participant
MOST_VARIANTS = 50

Levels = dict[str, str]  # by factor


def name_of(levels: Levels) -> str:
    return "/".join(levels.values())


class Layout(Frozen):
    """A variant is one level of each factor. An arm is all the variants that one person gets."""

    factors: dict[str, list[str]]  # the first level of each is its baseline
    within: list[str] = []

    @cached_property
    def variants(self) -> dict[str, Levels]:
        combinations = product(*self.factors.values())
        cells = [dict(zip(self.factors, levels, strict=True)) for levels in combinations]
        return {name_of(levels): levels for levels in cells}

    @cached_property
    def arms(self) -> dict[str, list[str]]:
        """Each one's variants. Between subjects, an arm is its one variant, by the same name."""
        arms: dict[str, list[str]] = {}
        for variant in self.variants:
            arms.setdefault(self.arm_of(variant), []).append(variant)
        return arms

    def arm_of(self, variant: str) -> str:
        return name_of(self.arm_levels(variant))

    def arm_levels(self, variant: str) -> Levels:
        return self.variants[variant] | dict.fromkeys(self.within, EVERY_LEVEL)

    def between_levels(self, variant: str) -> Levels:
        """Those of its levels that a participant keeps throughout."""
        levels = self.variants[variant]
        return {factor: level for factor, level in levels.items() if factor not in self.within}

    def levels_called(self, name: str) -> Levels:
        """By a level's own name, which several factors may have, or by `factor=level`."""
        return {
            factor: level
            for factor, levels in self.factors.items()
            for level in levels
            if name in (level, f"{factor}={level}")
        }

    def matching(self, name: str) -> list[str]:
        """The variants that a name means: a variant's own, a level's, or `factor=level`."""
        if name in self.variants:
            return [name]
        meanings = list(self.levels_called(name).items())
        if not meanings:
            known = dict.fromkeys(level for levels in self.factors.values() for level in levels)
            raise InputError(f"there is no variant or level {name!r}, only {listing(known)}")
        if len(meanings) > 1:
            spelled_out = [f"{factor}={level}" for factor, level in meanings]
            raise InputError(f"{name!r} could mean {listing(spelled_out)}; write one of those")
        factor, level = meanings[0]
        return [variant for variant, levels in self.variants.items() if levels[factor] == level]
