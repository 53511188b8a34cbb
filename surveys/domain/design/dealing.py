"""Draws a block in parts, one for each period of a within-subject design."""

from collections import Counter
from dataclasses import dataclass, field

from explainers.common.errors import InputError
from surveys.tasktypes.base.block import ItemBlock, Surroundings
from surveys.tasktypes.base.designer import Drawing, Setting
from surveys.tasktypes.base.frozen import FrozenItems
from surveys.tasktypes.designers import designer_of


@dataclass
class Dealt:
    """What a block's parts came to."""

    parts: list[FrozenItems] = field(default_factory=list)
    used: set[int] = field(default_factory=set)  # the key of each item
    told: set[int] = field(default_factory=set)  # and of each whose right answer an aid tells
    labels: dict[int, Counter[str]] = field(default_factory=dict)  # of each set's questions

    @property
    def claimed(self) -> set[int]:
        """What no other block may show."""
        return self.used | self.told


def deal(block: ItemBlock, count: int, study: Setting, around: Surroundings) -> Dealt:
    """Each part avoids all that the earlier ones show, and evens out their answer key."""
    dealt = Dealt()
    drawing = Drawing(study, block.id or 1, around)
    shown: list[int] = []
    for number, part in enumerate(block.parts(count)):
        others_pins = [item for item in block.pins if item not in part.pins]
        drawing.part = number
        drawing.around = Surroundings(
            items=around.items + shown + others_pins, labels=tallies(around, dealt)
        )
        frozen = designer_of(part).draw(drawing)
        if dealt.used & drawing.used:
            raise InputError("it pins one item, or two that look the same, in two levels' parts")
        dealt.parts.append(frozen)
        drawing.questions_before += part.questions
        dealt.used |= drawing.used
        dealt.told |= drawing.told
        for question_set, labels in enumerate(drawing.labels):
            dealt.labels.setdefault(question_set, Counter()).update(labels)
        shown += [use.item for group in frozen.item_groups() for use in group.uses]
        shown += drawing.revealed
    return dealt


def tallies(around: Surroundings, dealt: Dealt) -> list[dict[str, int]]:
    """For each set, the labels in the other blocks and in the parts so far."""
    totals = {question_set: Counter(labels) for question_set, labels in enumerate(around.labels)}
    for question_set, labels in dealt.labels.items():
        totals.setdefault(question_set, Counter()).update(labels)
    return [dict(labels) for labels in totals.values()]
