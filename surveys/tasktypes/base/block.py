"""A block as the study file describes it."""

from typing import Any, ClassVar

from pydantic import BaseModel, Field

from analysis.protocol import Scale
from surveys.fields import Line, Markdown, Part

MOST_IDS = 100


class Block(Part):
    task: str
    id: int | None = Field(
        None, ge=1, le=MOST_IDS, description="Given when the draft is saved. It stays when moved."
    )
    name: Line | None = Field(
        None, description="For results and exports. Participants never see it."
    )
    numbered: bool = Field(
        False, description="Written when another block has its default name: its id is added."
    )
    title: Line | None = Field(None, description="The heading that participants see.")
    intro: Markdown = Field("", description="Shown at the start of the block.")

    movable: ClassVar[bool] = True  # whether counterbalancing may move it
    columns: ClassVar[dict[str, str]] = {}  # what `Record.detail` adds to the answers table
    switches: ClassVar[list[str]] = []  # what a variant may list beside the bundle's methods
    presentation: ClassVar[set[str]] = {"name", "title", "intro"}  # fields that choose no items
    subparts: ClassVar[dict[str, type[BaseModel]]] = {}  # lists whose entries are edited singly
    design_page: ClassVar[str] = ""  # a template that lists those on the Design page
    starter: ClassVar[dict[str, Any]] = {}  # the fields of a block that the editor adds

    @property
    def summary(self) -> str:
        """For the Design page."""
        return ""

    def meanings(self) -> dict[str, str]:
        """For the codebook: what each of its items asks, where the item's name doesn't say."""
        return {}

    def ratings(self) -> list[str]:
        """The names of its questions whose answers are stored as numbers."""
        return []

    def categories(self) -> list[str]:
        """The names of its questions whose answers are one of a few options."""
        return []

    def scored_scales(self, name: str) -> list[Scale]:
        """`name` is the one that the block got when it was drawn."""
        return []


class Surroundings(Part):
    """What a block had to allow for when it was drawn. With it, the draw needs no other block."""

    items: list[int] = Field([], description="Those that other blocks were using.")
    labels: list[dict[str, int]] = Field(
        [], description="For each question set, the other blocks' answer key, if it was uneven."
    )


class ItemBlock(Block):
    """A block that asks about a bundle's items."""

    bundle: Line = Field(description="A bundle's name or name@id; on the command line also a path.")
    questions: int = Field(6, ge=1, le=100)
    seed: int = Field(0, ge=0, lt=2**32, description="Change it to draw this block again.")
    pin_questions: list[int | None] = Field(
        [], max_length=2000, description="Items that must be questions, set by set."
    )
    avoid: list[int] = Field([], max_length=2000, description="Items that must not be used.")
    drawn_around: Surroundings | None = Field(
        None, description="Written when the block is drawn, so that it keeps its items."
    )

    @property
    def pin_lists(self) -> dict[str, list[int | None]]:
        """By the name of their field."""
        return {"pin_questions": self.pin_questions}

    @property
    def pins(self) -> list[int]:
        return [item for pins in self.pin_lists.values() for item in filled(pins)]

    @property
    def summary(self) -> str:
        return f"{self.bundle}, {self.questions} questions"


def filled(pins: list[int | None]) -> list[int]:
    """A null among the pins keeps a place free, so that a swap moves nothing else."""
    return [item for item in pins if item is not None]
