"""What `only` and `for` make of a block for each variant."""

from collections.abc import Iterator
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


def tailored(block: Block, layout: Layout) -> dict[str, Block]:
    """Its settings for each audience that gets it. Those with the same changes share one object."""
    getting = {found for name in block.only for found in addressed(block, layout, name)}
    meant = {name: addressed(block, layout, name) for name in block.for_}
    made: dict[tuple[str, ...], Block] = {(): block}
    settings = {}
    for audience in audiences(block, layout):
        if block.only and audience not in getting:
            continue
        names = tuple(sorted(name for name in meant if audience in meant[name]))
        if names not in made:
            made[names] = block.adjusted(changes_for(block, names, audience))
        settings[audience] = made[names]
    if idle := [name for name in meant if not settings.keys() & meant[name]]:
        raise InputError(f"`for` names {listing(idle)}, which `only` leaves out")
    return settings


def changes_for(block: Block, names: tuple[str, ...], audience: str) -> dict[str, Any]:
    """Wording adds to the block's own. Any other field replaces it."""
    fields: dict[str, Any] = {}
    wording: dict[str, Any] = {}
    for name in names:
        for field, value in block.for_[name].items():
            if field == "wording":
                clashes = list(merge(wording, value or {}))
            else:
                clashes = list(merge(fields, {field: value}))
            if clashes:
                raise InputError(
                    f"`for` gives {audience!r} two values of {listing(clashes)}, through "
                    f"{listing(names)}; keep one"
                )
    return fields | {"wording": block.wording | wording}


def merge(known: dict[str, Any], more: dict[str, Any]) -> Iterator[str]:
    """Adds to `known`, and yields each key that it had with another value."""
    for key, value in more.items():
        if known.setdefault(key, value) != value:
            yield key
