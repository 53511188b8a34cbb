"""From a study file to its frozen blocks. The same file and bundles always give the same ones.

No two items of a study may look the same, and yet an edit to one block must leave the others as
they are. So a block that has been drawn notes what it had to allow for, in `drawn_around`, and
needs no other block from then on. Only a new or changed block makes way.
"""

import json
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial

from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from surveys.domain.design import drafts
from surveys.domain.library import bundles
from surveys.domain.taking.survey import Survey
from surveys.models import Project, Study
from surveys.studyfile import identity
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import Block, ItemBlock, Surroundings
from surveys.tasktypes.base.designer import Drawing, Setting
from surveys.tasktypes.base.frozen import FrozenBlock
from surveys.tasktypes.base.pool import item_keys
from surveys.tasktypes.designers import designer_of
from surveys.tasktypes.registry import TASK_TYPES


@dataclass(frozen=True)
class Design:
    """Its mappings are by a block's position, from 0."""

    spec: StudyFile  # with what each block was drawn around
    blocks: dict[int, FrozenBlock]
    errors: dict[int, str]  # of those that can't be filled

    def survey(self) -> Survey:
        if self.errors:
            raise InputError("\n".join(self.errors.values()))
        return Survey(self.spec, list(self.blocks.values()))


def setting_of(project: Project, spec: StudyFile) -> Setting:
    bundle = cache(partial(bundles.referred_to, project))
    return Setting(bundle, spec.wording, spec.shown, spec.question_sets, spec.seed)


def is_settled(block: Block) -> bool:
    return isinstance(block, ItemBlock) and block.drawn_around is not None


@dataclass
class Drawer:
    """Draws one study's blocks, one after another."""

    spec: StudyFile
    study: Setting
    users: dict[int, int] = field(default_factory=dict)  # by an item's key, its block's position
    tallies: dict[int, Counter[str]] = field(default_factory=dict)  # by set, the labels so far

    def draw(self, position: int) -> FrozenBlock:
        block = self.spec.blocks[position]
        if not isinstance(block, ItemBlock):
            return designer_of(block).draw(self.drawing(block, Surroundings()))
        bundle = self.study.bundle(block.bundle)
        if needs := TASK_TYPES[block.task].needs:
            bundle.require(needs)
        self.require_free_pins(block, bundle)

        drawing = self.drawing(block, block.drawn_around or self.first_surroundings())
        frozen = designer_of(block).draw(drawing)
        others = self.claimed_by_others(block)
        if drawing.used & others:
            keys = item_keys(bundle)
            items = keys[keys.isin(others)].drop_duplicates().index.tolist()
            drawing = self.drawing(block, drawing.around.model_copy(update={"items": items}))
            frozen = designer_of(block).draw(drawing)

        self.users |= dict.fromkeys(drawing.used, position)
        for question_set, labels in enumerate(drawing.labels):
            self.tallies.setdefault(question_set, Counter()).update(labels)
        settings = block.model_copy(update={"drawn_around": drawing.around})
        return frozen.model_copy(update={"settings": settings})

    def drawing(self, block: Block, around: Surroundings) -> Drawing:
        return Drawing(self.study, block.id or 1, around)

    def first_surroundings(self) -> Surroundings:
        """Most blocks happen to share no item with another, so their file needn't list any."""
        tallies = self.tallies.values()
        if all(len(set(tally.values())) == 1 for tally in tallies):
            return Surroundings()
        return Surroundings(labels=[dict(tally) for tally in tallies])

    def require_free_pins(self, block: ItemBlock, bundle: Bundle) -> None:
        for item, key in item_keys(bundle).filter(block.pins).items():
            if key in self.users:
                raise InputError(
                    f"block {self.users[key] + 1} uses the pinned item {item}, or one that looks "
                    "the same; swap it out there first"
                )

    def claimed_by_others(self, block: ItemBlock) -> set[int]:
        """The keys of the items in use or pinned. A settled block ignores a changed one's pins."""
        claimed = set(self.users)
        for other in self.spec.blocks:
            if isinstance(other, ItemBlock) and (is_settled(other) or not is_settled(block)):
                claimed |= self.pinned_keys(other)
        return claimed - self.pinned_keys(block)

    def pinned_keys(self, block: ItemBlock) -> set[int]:
        return set(item_keys(self.study.bundle(block.bundle)).filter(block.pins))


def draw(project: Project, spec: StudyFile) -> Design:
    pinned = identity.with_ids(drafts.pinned(project, spec))
    return drawn(project, json.dumps(pinned.written()))


@lru_cache(maxsize=8)
def drawn(project: Project, written: str) -> Design:
    """The file names its very bundles, so the result depends on nothing else."""
    spec = StudyFile.stored(json.loads(written))
    drawer = Drawer(spec, setting_of(project, spec))
    for block in spec.blocks:
        if isinstance(block, ItemBlock):
            drawer.study.bundle(block.bundle)  # a lost file is no fault of the design
    positions = range(len(spec.blocks))
    blocks = {}
    errors = {}
    for position in sorted(positions, key=lambda i: not is_settled(spec.blocks[i])):
        try:
            blocks[position] = drawer.draw(position)
        except InputError as error:
            name = spec.blocks[position].name
            called = f" ({name})" if name else ""
            errors[position] = f"Block {position + 1}{called} can't be filled: {error}"
    blocks = named(blocks)
    settled = [blocks[i].settings if i in blocks else spec.blocks[i] for i in positions]
    return Design(identity.with_blocks(spec, settled), blocks, dict(sorted(errors.items())))


def named(blocks: dict[int, FrozenBlock]) -> dict[int, FrozenBlock]:
    """In order. Of blocks with one default name, the later made get their id added, for good."""
    names = {block.settings.name for block in blocks.values()}
    found = {}
    for position, block in sorted(blocks.items(), key=lambda entry: entry[1].settings.id or 0):
        settings = block.settings
        name = settings.name or block.name[:190]
        if not settings.name and (settings.numbered or name in names):
            settings = settings.model_copy(update={"numbered": True})
            name = f"{name} {settings.id}"
            while name in names:  # a researcher gave another block this very name
                name = f"{name} {settings.id}"
        names.add(name)
        found[position] = block.model_copy(update={"name": name, "settings": settings})
    return dict(sorted(found.items()))


def of_draft(study: Study) -> Design:
    """Draws the draft, and notes in it what its blocks were drawn around. That is no edit."""
    design = draw(study.project, drafts.draft_of(study))
    settled = design.spec.written()
    if settled != study.draft:
        study.draft = settled
        Study.objects.filter(pk=study.pk, revision=study.revision).update(draft=settled)
    return design
