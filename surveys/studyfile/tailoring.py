"""What `only` and `for` make of a block for each variant."""

from typing import Any

from analysis.layout import Layout
from explainers.common.errors import InputError, listing
from surveys.tasktypes.base.block import Block


def rotates(block: Block, layout: Layout) -> bool:
    """Whether a participant goes through it once for each of their variants."""
    return bool(layout.within) and block.in_each_level


def audiences(block: Block, layout: Layout) -> dict[str, list[str]]:
    """The names that its trials can have as their variant, and the variants behind each."""
    if rotates(block, layout):
        return {variant: [variant] for variant in layout.variants}
    return layout.arms


def addressed(block: Block, layout: Layout, name: str) -> list[str]:
    """Those of its audiences that a name in `only` or `for` means."""
    meant = set(layout.matching(name))
    found = []
    for audience, variants in audiences(block, layout).items():
        if meant.issuperset(variants):
            found.append(audience)
        elif meant.intersection(variants):
            raise InputError(
                f"{name!r} varies within a participant, but this block is shown only once; "
                "give it `each_level: true`"
            )
    return found


def entries(block: Block, layout: Layout) -> dict[str, tuple[str, ...]]:
    """For each audience that gets the block, the names in `for` that mean it."""
    getting = {found for name in block.only for found in addressed(block, layout, name)}
    meant = {name: addressed(block, layout, name) for name in block.for_}
    found = {
        audience: tuple(sorted(name for name in meant if audience in meant[name]))
        for audience in audiences(block, layout)
        if audience in getting or not block.only
    }
    if idle := [name for name in meant if not found.keys() & meant[name]]:
        raise InputError(f"`for` names {listing(idle)}, which `only` leaves out")
    return found


def tailored(block: Block, layout: Layout) -> dict[str, Block]:
    """Its settings for each audience that gets it. Those with the same changes share one object."""
    made: dict[tuple[str, ...], Block] = {(): block}
    settings = {}
    for audience, names in entries(block, layout).items():
        if names not in made:
            changes = changes_for(block, names, audience)
            changes["wording"] = block.wording | changes.get("wording", {})
            made[names] = block.adjusted(changes)
        settings[audience] = made[names]
    return settings


def changes_by_variant(block: Block, layout: Layout) -> dict[str, dict[str, Any]]:
    """What `for` changes for each variant whose participants get the block."""
    behind = audiences(block, layout)
    return {
        variant: changes_for(block, names, audience)
        for audience, names in entries(block, layout).items()
        for variant in behind[audience]
    }


def changes_for(block: Block, names: tuple[str, ...], audience: str) -> dict[str, Any]:
    """Those of several entries together. Each may have its own part of the wording."""
    changes: dict[str, Any] = {}
    for name in names:
        for field, value in block.for_[name].items():
            if field == "wording":
                clashes = merge(changes.setdefault("wording", {}), value)
            else:
                clashes = merge(changes, {field: value})
            if clashes:
                raise InputError(
                    f"`for` gives {audience!r} two values of {listing(clashes)}, through "
                    f"{listing(names)}; keep one"
                )
    return changes


def merge(known: dict[str, Any], more: dict[str, Any]) -> list[str]:
    """Adds to `known`, and returns the keys that it had with another value."""
    clashes = [key for key, value in more.items() if known.get(key, value) != value]
    known.update(more)
    return clashes
