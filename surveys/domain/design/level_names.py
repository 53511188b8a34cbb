"""Keeps `only`, `for` and contrasts meaning the same when the editor changes factors or levels."""

from dataclasses import dataclass, field
from typing import Any

from analysis.layout import Layout, Levels, name_of


def spelling(layout: Layout, factor: str, level: str) -> str:
    """A level's own name, unless another factor has a level of that name."""
    sharing = [levels for levels in layout.factors.values() if level in levels]
    return level if len(sharing) == 1 else f"{factor}={level}"


def names_of(layout: Layout) -> list[str]:
    """Every level and then, with several factors, every variant."""
    levels = [
        spelling(layout, factor, level)
        for factor, levels in layout.factors.items()
        for level in levels
    ]
    return list(dict.fromkeys([*levels, *layout.variants]))


def levels_meant(layout: Layout, name: str) -> Levels:
    return layout.variants.get(name) or layout.levels_called(name)


@dataclass(frozen=True)
class Renaming:
    before: Layout
    after: Layout
    factors: dict[str, str] = field(default_factory=dict)  # new names by old
    levels: dict[tuple[str, str], str] = field(default_factory=dict)  # by old factor and level

    def name(self, name: str) -> str:
        """One that can no longer be said stays as it is, for the schema to refuse."""
        meant = {
            self.factors.get(factor, factor): self.levels.get((factor, level), level)
            for factor, level in levels_meant(self.before, name).items()
        }
        if levels_meant(self.after, name) == meant:
            return name
        if len(meant) == 1:
            ((factor, level),) = meant.items()
            return spelling(self.after, factor, level)
        return name_of(meant) if meant.keys() == self.after.factors.keys() else name

    def names(self, names: Any) -> Any:
        """In lists of any depth."""
        return self.name(names) if isinstance(names, str) else list(map(self.names, names))

    def apply(self, fields: dict[str, Any]) -> None:
        for block in fields["blocks"]:
            if "only" in block:
                block["only"] = self.names(block["only"])
            if "for" in block:
                block["for"] = {self.name(name): entry for name, entry in block["for"].items()}
        if "contrasts" in fields["plan"]:
            fields["plan"]["contrasts"] = self.names(fields["plan"]["contrasts"])
