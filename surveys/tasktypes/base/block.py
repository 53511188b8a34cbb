"""A block as the study file describes it."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator, model_validator

from analysis.protocol import Scale
from explainers.common.errors import InputError, listing, validated
from surveys.display.wording import Wording
from surveys.fields import Line, Markdown, Part
from surveys.tasktypes.base import pacing
from surveys.tasktypes.base.columns import RESERVED
from surveys.tasktypes.base.money import Money
from surveys.tasktypes.base.query import Query
from surveys.tasktypes.base.query_lists import by_stored_name, follow_up_faults, names_in

MOST_IDS = 100
Changes = Annotated[dict[str, Any], Field(max_length=200)]


class Block(Part):
    model_config = ConfigDict(serialize_by_alias=True)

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
    only: list[Line] = Field(
        [], max_length=50, description="The variants or levels that get it. Empty means all."
    )
    for_: dict[Line, Changes] = Field(
        {}, alias="for", max_length=50, description="Other settings for a variant or a level."
    )
    each_level: bool | None = Field(
        None,
        description="Within subjects: go through it in each level. By default, blocks with "
        "explained items are.",
    )
    wording: Changes = Field({}, description="Replaces entries of the study's wording here.")
    least_seconds: int = Field(
        0, ge=0, le=pacing.MOST_SECONDS, description="None of its pages can be left sooner."
    )
    too_soon: Line = Field(pacing.TOO_SOON, description="What someone reads who tries to.")

    movable: ClassVar[bool] = True  # whether counterbalancing may move it
    exports: ClassVar[dict[str, str]] = {}  # what `Record.detail` adds to the answers table
    further_measures: ClassVar[dict[str, str]] = {}  # and what its other records add
    derived: ClassVar[dict[str, str]] = {}  # and the measures that analysis works out from both
    numeric_exports: ClassVar[set[str]] = set()  # those of the first two that are numbers
    about_an_ai: ClassVar[bool] = True  # whether it begins by describing one to every variant
    switches: ClassVar[list[str]] = []  # what a variant may list beside the bundle's methods
    presentation: ClassVar[set[str]] = {  # fields that choose no items
        *("name", "title", "intro", "only", "for_", "wording", "least_seconds", "too_soon")
    }
    subparts: ClassVar[dict[str, type[BaseModel]]] = {}  # lists whose entries are edited singly
    design_page: ClassVar[str] = ""  # a template that lists those on the Design page
    starter: ClassVar[dict[str, Any]] = {}  # the fields of a block that the editor adds

    @field_validator("wording")
    @classmethod
    def known_wording(cls, wording: Changes) -> Changes:
        return validated(Wording, wording).model_dump(mode="json", exclude_unset=True)

    @model_validator(mode="after")
    def valid_changes(self) -> Self:
        for name, changes in self.for_.items():
            if refused := [field for field in changes if field not in self.adjustable()]:
                raise ValueError(
                    f"for.{name}: {listing(refused)} can't differ between variants, which all get "
                    f"the same items. These can: {listing(sorted(self.adjustable()), most=30)}"
                )
            try:
                adjusted = self.adjusted(changes)
            except InputError as error:
                raise ValueError(f"for.{name}: {'; '.join(str(error).splitlines())}") from error
            # Rows and scales become lists, since PostgreSQL reorders a mapping.
            lists = changes.keys() & self.subparts.keys()
            changes |= adjusted.model_dump(mode="json", include=lists, exclude_unset=True)
        return self

    @model_validator(mode="after")
    def comparable_answers(self) -> Self:
        """Answers are compared by their question's name, whichever variant gave them."""
        if not self.for_:
            return self
        blocks = [self.adjusted(changes) for changes in [{}, *self.for_.values()]]
        numeric = {name for block in blocks for name in block.ratings()}
        for block in blocks:
            others = set(block.meanings()) - set(block.ratings())
            if mixed := sorted(numeric & others):
                raise ValueError(
                    f"for: {listing(mixed)} is a rating for only some variants; rename it there"
                )
        return self

    @classmethod
    def added_columns(cls) -> dict[str, str]:
        """All that its task type may add to the table of answers, with their meanings."""
        return cls.further_measures | cls.exports | cls.derived

    @classmethod
    def adjustable(cls) -> set[str]:
        """The fields that `for` may set."""
        return (cls.presentation | set(cls.subparts)) - {"name", "only", "for_"}

    def adjusted(self, changes: Changes) -> Self:
        """As a variant gets it."""
        fields = {name: getattr(self, name) for name in type(self).model_fields if name != "for_"}
        return validated(type(self), fields | changes)

    def variations(self) -> list[Self]:
        """The block itself, and as each entry of `for` has it."""
        return [self, *(self.adjusted(self.for_[name]) for name in sorted(self.for_))]

    def words(self, study: Wording) -> Wording:
        """The study's wording with this block's own."""
        if not self.wording:
            return study
        terms = study.terms | self.wording.get("terms", {})
        return Wording.model_validate(dict(study) | self.wording | {"terms": terms})

    @property
    def in_each_level(self) -> bool:
        return bool(self.each_level)

    @property
    def explains(self) -> bool:
        """Whether its pages get their variant's methods."""
        return True

    @property
    def tells_answers(self) -> bool:
        """Whether participants learn the right answers to its questions."""
        return False

    @property
    def promise(self) -> Money | None:
        """The bonus that each right answer earns."""
        return None

    @property
    def summary(self) -> str:
        """For the Design page."""
        return ""

    def meanings(self) -> dict[str, str]:
        """For the codebook: what each of its items asks, where the item's name doesn't say."""
        return {}

    def rated(self) -> dict[str, Query]:
        """Its questions whose answers are stored as numbers, by the name of each stored value."""
        return {}

    def ratings(self) -> list[str]:
        return list(self.rated())

    def categories(self) -> list[str]:
        """The names of its questions whose answers are one of a few options."""
        return []

    def free_texts(self) -> list[str]:
        """The names of its questions whose answers are typed words."""
        return []

    def scored_scales(self, name: str, words: Wording) -> list[Scale]:
        """`name` is the one that the block got when it was drawn."""
        return []


class Surroundings(Part):
    """What a block had to allow for when it was drawn. With it, the draw needs no other block."""

    items: list[int] = Field([], description="Those that other blocks were using.")
    labels: list[dict[str, int]] = Field(
        [], description="For each question set, the other blocks' answer key, if it was uneven."
    )


class BundleBlock(Block):
    """A block whose material is a bundle or a plain table."""

    bundle: Line = Field(
        validation_alias=AliasChoices("bundle", "items"),
        description="A bundle's name or name@id; on the command line also a path.",
    )

    takes_tables: ClassVar[bool] = False

    @classmethod
    def bundle_field(cls) -> str:
        """What a study file calls `bundle` in this task."""
        return cls.model_fields["bundle"].serialization_alias or "bundle"


class ItemBlock(BundleBlock):
    """A block that draws some of a bundle's items, and asks everyone about those."""

    questions: int = Field(6, ge=1, le=100)
    seed: int = Field(0, ge=0, lt=2**32, description="Change it to draw this block again.")
    pin_questions: list[int | None] = Field(
        [], max_length=2000, description="Items that must be questions, set by set."
    )
    avoid: list[int] = Field([], max_length=2000, description="Items that must not be used.")
    drawn_around: Surroundings | None = Field(
        None, description="Written when the block is drawn, so that it keeps its items."
    )
    explained: bool = Field(True, description="Turn it off to show no variant any explanation.")
    repeats: Line | None = Field(
        None, description="An earlier block's name. This one gets its context and questions."
    )
    matched: bool = Field(
        False,
        description="With repeats: other items, which swap places with that block's for half of "
        "the participants.",
    )
    ask: list[Query] = Field([], max_length=10, description="Asked after each of its questions.")

    presentation: ClassVar[set[str]] = Block.presentation | {"ask"}
    subparts: ClassVar[dict[str, type[BaseModel]]] = {"ask": Query}
    ample: ClassVar[set[str]] = set()  # counts: the most that anyone is shown is drawn

    @model_validator(mode="after")
    def matches_something(self) -> Self:
        if self.matched and not self.repeats:
            raise ValueError("`matched` needs `repeats`, with the name of an earlier block")
        return self

    @field_validator("ask")
    @classmethod
    def askable(cls, queries: list[Query]) -> list[Query]:
        if faults := list(follow_up_faults(queries)):
            raise ValueError("; ".join(faults))
        if taken := [name for name in names_in(queries) if name in RESERVED]:
            raise ValueError(f"exports have a column {listing(taken)} already; choose another name")
        return queries

    @classmethod
    def shared_fields(cls) -> set[str]:
        """Those that a block which repeats another takes from it."""
        own = {"id", "numbered", "task", "bundle", "each_level", "explained", "repeats", "matched"}
        steering = {"seed", "avoid", "drawn_around"}
        pins = {name for name in cls.model_fields if name.startswith("pin_")}
        return set(cls.model_fields) - cls.presentation - cls.ample - own - steering - pins

    @property
    def in_each_level(self) -> bool:
        return self.explained if self.each_level is None else self.each_level

    @property
    def explains(self) -> bool:
        return self.explained

    def parts(self, count: int) -> list[Self]:
        """Blocks that share its questions and its pins between them, as evenly as can be."""
        if count == 1:
            return [self]
        return [self.model_copy(update=self.part(number, count)) for number in range(count)]

    def part(self, number: int, count: int) -> dict[str, Any]:
        """The fields in which one of those differs from the whole."""
        size, larger = divmod(self.questions, count)
        start = number * size + min(number, larger)
        if number < larger:
            size += 1
        padded = self.pin_questions + [None] * self.questions
        starts = range(start, len(self.pin_questions), self.questions)  # one in each set
        pins = [pin for first in starts for pin in padded[first : first + size]]
        return {"questions": size, "pin_questions": pins}

    @property
    def follow_ups(self) -> dict[str, Query]:
        """What any variant is asked after a question, by the name of each stored value."""
        return by_stored_name([query for block in self.variations() for query in block.ask])

    def meanings(self) -> dict[str, str]:
        return {name: query.meanings()[name] for name, query in self.follow_ups.items()}

    def rated(self) -> dict[str, Query]:
        return {name: query for name, query in self.follow_ups.items() if query.is_numeric}

    def free_texts(self) -> list[str]:
        return [name for name, query in self.follow_ups.items() if query.type == "text"]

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
