"""The orders in which participants get the blocks."""

import math

from surveys.studyfile.repeating import originals
from surveys.studyfile.schema import StudyFile
from surveys.studyfile.tailoring import rotates

Unit = list[int]  # the positions of a block and of those that repeat it, which move together


def williams_square(size: int) -> list[list[int]]:
    """Orders in which each number is as often in each place, and after each other number."""
    first = [(i + 1) // 2 if i % 2 else -i // 2 for i in range(size)]  # 0, 1, -1, 2, -2, ...
    rows = [[(number + shift) % size for number in first] for shift in range(size)]
    if size % 2 and size > 1:
        rows += [row[::-1] for row in rows]
    return rows


def block_orders(spec: StudyFile) -> list[list[int]]:
    """As positions in the study file."""
    groups = interchangeable(spec) if spec.counterbalance else []
    squares = [williams_square(len(units)) for units in groups]
    orders = []
    for row in range(math.lcm(*map(len, squares))):
        moved: dict[int, int] = {}
        for units, square in zip(groups, squares, strict=True):
            for places, taker in zip(units, square[row % len(square)], strict=True):
                moved.update(zip(places, units[taker], strict=True))
        orders.append([moved.get(position, position) for position in range(len(spec.blocks))])
    return orders


def interchangeable(spec: StudyFile) -> list[list[Unit]]:
    """Only like swaps with like, so that a before stays before its after, and a run together."""
    groups: dict[object, list[Unit]] = {}
    for unit in units_of(spec):
        if is_movable(spec, unit):
            blocks = [spec.blocks[position] for position in unit]
            kind = tuple((rotates(block, spec.layout), block.explains) for block in blocks)
            groups.setdefault(kind, []).append(unit)
    return list(groups.values())


def units_of(spec: StudyFile) -> list[Unit]:
    repeated = originals(spec.blocks)
    units: dict[int, Unit] = {}
    for position in range(len(spec.blocks)):
        units.setdefault(repeated.get(position, position), []).append(position)
    return list(units.values())


def is_movable(spec: StudyFile, unit: Unit) -> bool:
    """A test without explanations keeps its place, as does half of a planned before and after."""
    blocks = [spec.blocks[position] for position in unit]
    names = {block.name for block in blocks if block.name}
    pairs = [(outcome.baseline, outcome.block) for outcome in spec.plan.outcomes]
    if any(before and (before in names) != (after in names) for before, after in pairs):
        return False
    return blocks[0].movable and any(block.explains for block in blocks)
