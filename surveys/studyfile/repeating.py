"""Blocks that repeat an earlier one, for designs with a before and an after."""

from collections.abc import Sequence

from explainers.common.errors import InputError, listing
from surveys.tasktypes.base.block import Block, ItemBlock


def originals(blocks: Sequence[Block]) -> dict[int, int]:
    """By the position of a block that repeats another, that one's position."""
    named: dict[str | None, int] = {}
    found = {}
    for position, block in enumerate(blocks):
        if isinstance(block, ItemBlock) and block.repeats:
            if block.repeats not in named:
                raise InputError(
                    f"block {position + 1} repeats {block.repeats!r}, but no earlier block with "
                    "items has that `name`"
                )
            found[position] = named[block.repeats]
        if isinstance(block, ItemBlock):
            named[block.name] = position
    return found


def resolved(blocks: Sequence[Block]) -> list[Block]:
    """A block that repeats another has that one's settings for choosing items."""
    found = list(blocks)
    with_items = {i: block for i, block in enumerate(blocks) if isinstance(block, ItemBlock)}
    pairs = originals(blocks)
    for position, earlier in pairs.items():
        block = with_items[position]
        original = with_items[earlier]
        repetitions = list(pairs.values()).count(earlier)
        if fault := fault_of(block, original, repetitions):
            raise InputError(f"block {position + 1} repeats {block.repeats!r}, {fault}")
        found[position] = following(block, original)
    return found


def fault_of(block: ItemBlock, original: ItemBlock, repetitions: int) -> str:
    if original.repeats:
        return f"which repeats {original.repeats!r}; name that one"
    if block.task != original.task:
        return f"so its `task` must be {original.task!r} too"
    if block.matched and repetitions > 1:
        return "as another block does; with `matched`, only one can"
    if not block.matched and (block.pins or block.avoid or block.seed):
        return "so it has no items of its own; pin, avoid and draw again in that block"
    given = sorted(block.model_fields_set & block.shared_fields())
    if differing := [name for name in given if getattr(block, name) != getattr(original, name)]:
        return f"which decides its {listing(differing)}; remove that here"
    return ""


def following(block: ItemBlock, original: ItemBlock) -> ItemBlock:
    """What it takes over stays unwritten, so that it follows an edit to the original."""
    values = {name: getattr(block, name) for name in type(block).model_fields}
    shared = {name: getattr(original, name) for name in block.shared_fields()}
    written = set(block.model_fields_set)
    return type(block).model_construct(_fields_set=written, **values | shared)


def draws_items(block: ItemBlock) -> bool:
    return block.matched or not block.repeats


def family(blocks: Sequence[Block], position: int) -> dict[int, ItemBlock]:
    """The blocks that may show the same items as this one, by position. The original is first."""
    repeated = originals(blocks)
    first = repeated.get(position, position)
    return {
        member: block
        for member, block in enumerate(blocks)
        if isinstance(block, ItemBlock) and repeated.get(member, member) == first
    }


def sources(blocks: Sequence[Block], position: int) -> list[int]:
    """The positions of the blocks that draw the items which this one shows."""
    return [member for member, block in family(blocks, position).items() if draws_items(block)]


def as_drawn(blocks: Sequence[Block], position: int) -> ItemBlock:
    """With enough of everything for each variant and block that shows its items."""
    members = family(blocks, position)
    showings = [settings for block in members.values() for settings in block.variations()]
    block = members[position]
    most = {name: max(getattr(settings, name) for settings in showings) for name in block.ample}
    return block.model_copy(update=most)


def require_same_bundle(blocks: Sequence[Block], position: int) -> None:
    """Of blocks that name their very bundles."""
    members = family(blocks, position)
    original = members[min(members)]
    if members[position].bundle != original.bundle:
        raise InputError(f"it repeats {original.name!r}, so its `bundle` must be {original.bundle}")
