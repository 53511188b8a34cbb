"""The parts of a frozen item whose columns have any forms, and the highlights on its texts.

Each has the template `participant/parts/<form>.html`.
"""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from explainers.common.vocabulary import Frozen


class Row(NamedTuple):
    label: str
    text: str


class Key(NamedTuple):
    """What weights of each sign mean. One that doesn't occur is empty."""

    above: str
    below: str


class Marked(NamedTuple):
    text: str
    shade: int  # from -5 to 5; 0 is unmarked

    @property
    def strength(self) -> int:
        return abs(self.shade)


class Spans(Frozen):
    """An aid. It holds the whole text, so that it can also be shown apart from its item."""

    form: Literal["spans"]
    heading: str
    caption: str
    of: str  # the column
    pieces: list[Marked]
    key: Key
    graded: bool  # whether its marks differ in strength
    description: str  # for someone who can't see them


class Edit(NamedTuple):
    """A stretch of a changed text."""

    kept: str
    removed: str
    added: str


class Facts(Frozen):
    """Neighbouring numbers, categories and empty cells."""

    form: Literal["facts"]
    rows: list[Row]


class Passage(Frozen):
    form: Literal["text", "markdown"]
    column: str
    label: str
    text: str
    highlights: Spans | None = None  # set by `overlaid`, and never stored


class Difference(Frozen):
    form: Literal["difference"]
    label: str
    edits: list[Edit]


class Photo(Frozen):
    form: Literal["photo"]
    label: str
    source: str  # a data URL, or an address from `surveys.pictures`
    width: int  # as shown, where there is room
    height: int
    enlarged: bool = False
    ink: bool = False


Part = Annotated[Facts | Passage | Difference | Photo, Field(discriminator="form")]
