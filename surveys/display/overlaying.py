"""Puts the aids that belong on an item, such as its highlights, onto it."""

from typing import Generic, NamedTuple, TypeVar

from surveys.display.forms import Content, Explanation

Shown = TypeVar("Shown", bound=Content)


class Overlaid(NamedTuple, Generic[Shown]):
    content: Shown  # for participant/stimulus.html
    beside: list[Explanation]  # the other aids, each for explanations/any.html


def overlaid(content: Shown, aids: list[Explanation]) -> Overlaid[Shown]:
    return Overlaid(content, aids)
