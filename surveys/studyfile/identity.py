"""Gives each block a lasting id, so that an edit to one block leaves the others' items alone."""

from collections.abc import Callable
from itertools import chain, product
from typing import Any

from surveys.studyfile import repeating
from surveys.studyfile.designs import periods
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import MOST_IDS, Block, BundleBlock, ItemBlock

BOOKKEEPING = {"id", "numbered", "drawn_around"}


def settings(block: Block) -> dict[str, Any]:
    return block.model_dump(exclude=BOOKKEEPING)


def drawing_settings(block: Block) -> dict[str, Any]:
    return block.model_dump(exclude=BOOKKEEPING | block.presentation)


def source(block: Block) -> str:
    return block.bundle if isinstance(block, BundleBlock) else ""


# How a block with no id is recognised among those of the draft that it replaces, surest first.
LIKENESSES: list[Callable[[Block], object]] = [
    settings,
    drawing_settings,
    lambda block: (block.task, block.name, source(block)),
]


def with_blocks(spec: StudyFile, blocks: list[Block]) -> StudyFile:
    return spec.model_copy(update={"blocks": repeating.resolved(blocks)})


def with_ids(spec: StudyFile, last_id: int = 0) -> StudyFile:
    """Blocks that have no id get the next ones after `last_id`."""
    taken = {block.id for block in spec.blocks}
    candidates = chain(range(last_id + 1, MOST_IDS + 1), range(1, last_id + 1))
    free = (block_id for block_id in candidates if block_id not in taken)
    blocks = [
        block if block.id else block.model_copy(update={"id": next(free)}) for block in spec.blocks
    ]
    return with_blocks(spec, blocks)


def following(spec: StudyFile, previous: StudyFile, last_id: int) -> StudyFile:
    """`spec` as the draft after `previous`. A block that is drawn as before keeps its items."""
    spec = with_ids(with_blocks(spec, recognised(spec.blocks, previous.blocks)), last_id)
    same_draws = spec.seed == previous.seed and spec.question_sets == previous.question_sets
    same_draws = same_draws and periods(spec.layout) == periods(previous.layout)
    before = {block.id: block for block in previous.blocks}
    blocks = [inheriting(block, before.get(block.id), same_draws) for block in spec.blocks]
    return with_blocks(spec, blocks)


def recognised(blocks: list[Block], previous: list[Block]) -> list[Block]:
    """With the ids of the previous blocks that they are."""
    ids = {position: block.id for position, block in enumerate(blocks) if block.id}
    unclaimed = {place: old for place, old in enumerate(previous) if old.id not in ids.values()}
    for likeness in LIKENESSES:
        new_looks = {i: likeness(block) for i, block in enumerate(blocks) if i not in ids}
        old_looks = {place: likeness(old) for place, old in unclaimed.items()}
        pairs = product(new_looks, old_looks)
        for position, place in sorted(pairs, key=lambda pair: pair[0] != pair[1]):  # unmoved first
            is_free = position not in ids and place in unclaimed
            if is_free and new_looks[position] == old_looks[place]:
                ids[position] = unclaimed.pop(place).id or 0
    return [
        block.model_copy(update={"id": ids[position]}) if position in ids else block
        for position, block in enumerate(blocks)
    ]


def inheriting(block: Block, before: Block | None, same_draws: bool) -> Block:
    """A new or changed block forgets what it was drawn around, so it is the one to make way."""
    if before is not None and before.numbered:
        block = block.model_copy(update={"numbered": True})
    if not isinstance(block, ItemBlock):
        return block
    fields = block.model_dump(exclude_unset=True, exclude={"drawn_around"})
    if same_draws and isinstance(before, ItemBlock):
        unchanged = drawing_settings(before) == drawing_settings(block)
        if unchanged and before.drawn_around is not None:
            fields["drawn_around"] = before.drawn_around
    return block.model_validate(fields)


def content(spec: StudyFile) -> dict[str, Any]:
    """All that a researcher decided."""
    blocks = [settings(block) | {"id": block.id} for block in with_ids(spec).blocks]
    return spec.written(defaults=True) | {"blocks": blocks}


def changed_fields(before: StudyFile, after: StudyFile) -> list[str]:
    old = content(before)
    return sorted(key for key, value in content(after).items() if value != old[key])
