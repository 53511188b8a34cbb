"""Pins, swaps and redraws the items of one block."""

from typing import Any

from explainers.common.errors import InputError
from surveys.domain.design import drafts, drawing, editing
from surveys.models import Study
from surveys.studyfile import repeating
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import ItemBlock
from surveys.tasktypes.base.frozen import FrozenBlock, FrozenItems, Use

Changes = dict[str, Any]  # to a block's fields


def item_block(spec: StudyFile, number: int) -> ItemBlock:
    """`number` is its position, from 1."""
    block = spec.blocks[number - 1] if 1 <= number <= len(spec.blocks) else None
    if not isinstance(block, ItemBlock):
        raise InputError(f"Block {number} has no items.")
    return block


def steer(
    study: Study, number: int, action: str, item: int | None, who: str, revision: int | None = None
) -> None:
    """Pins, unpins or swaps an item; without one, unpins all or draws the unpinned again."""
    drafts.require_revision(study, revision)
    block = item_block(drafts.draft_of(study), number)
    if not repeating.draws_items(block):
        raise InputError(f"Block {number} repeats {block.repeats!r}. Change the items there.")
    design = drawing.of_draft(study)  # so that the other blocks are settled, and stay as they are
    if action == "redraw":
        changes: Changes = {"seed": block.seed + 1}
    elif action == "unpin":
        changes = unpinning(block, item)
    elif item is None:
        raise InputError("Name the item.")
    elif action in block.pin_lists:
        changes = unpinning(block, item)
        changes[action].append(item)
    elif action == "swap":
        changes = swapping(block, design.blocks.get(number - 1), item, number)
    else:
        raise InputError(f"Block {number} can't do {action!r}.")

    fields = editing.document(study)
    fields["blocks"][number - 1] |= changes
    spec = editing.as_spec(fields)
    if action != "unpin":
        require_fillable(study, spec, number)
    drafts.save_draft(study, spec, who, study.revision)


def require_fillable(study: Study, spec: StudyFile, number: int) -> None:
    design = drawing.draw(study.project, drafts.as_next_draft(study, spec))
    if error := design.errors.get(number - 1):
        raise InputError(error)


def unpinning(block: ItemBlock, item: int | None) -> Changes:
    """One item or, for None, all."""
    if item is None:
        return {field: [] for field in block.pin_lists}
    return {field: [pin for pin in pins if pin != item] for field, pins in block.pin_lists.items()}


def swapping(block: ItemBlock, frozen: FrozenBlock | None, item: int, number: int) -> Changes:
    """Avoids the item, and pins the others so that they stay."""
    groups = frozen.item_groups() if isinstance(frozen, FrozenItems) else []
    if not any(use.item == item for group in groups for use in group.uses):
        raise InputError(f"Block {number} doesn't use item {item}.")
    changes: Changes = {"avoid": [*block.avoid, item]}
    for group in groups:
        if group.pin_field:
            changes[group.pin_field] = [staying(use, item, block.pins) for use in group.uses]
    return changes


def staying(use: Use, swapped: int, pins: list[int]) -> int | None:
    """The item, unless it is swapped out or stood, unpinned, beside the one that is."""
    released = use.near == swapped and use.item not in pins
    return None if use.item == swapped or released else use.item
