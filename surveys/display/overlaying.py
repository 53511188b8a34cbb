"""Puts the aids that belong on an item, such as its highlights, onto it."""

from typing import Generic, NamedTuple, TypeVar

from surveys.display.forms import Content, Explanation
from surveys.display.parts import Passage, Spans

Shown = TypeVar("Shown", bound=Content)


class Overlaid(NamedTuple, Generic[Shown]):
    content: Shown  # for participant/stimulus.html
    beside: list[Explanation]  # the other aids, each for explanations/any.html


def overlaid(content: Shown, aids: list[Explanation]) -> Overlaid[Shown]:
    """A text takes the first spans that are of it. Any others stay beside, on their own copy."""
    parts = list(content.parts)
    unmarked = {part.column: i for i, part in enumerate(parts) if isinstance(part, Passage)}
    beside: list[Explanation] = []
    for aid in aids:
        if isinstance(aid, Spans) and aid.of in unmarked:
            position = unmarked.pop(aid.of)
            parts[position] = parts[position].model_copy(update={"highlights": aid})
        else:
            beside.append(aid)
    if len(beside) == len(aids):
        return Overlaid(content, aids)
    return Overlaid(content.model_copy(update={"parts": parts}), beside)
