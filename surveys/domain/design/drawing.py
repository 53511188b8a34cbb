"""From a study file to its frozen blocks. The same file and bundles always give the same ones.

No two items of a study may look the same, and yet an edit to one block must leave the others as
they are. So a block that has been drawn notes what it had to allow for, in `drawn_around`, and
needs no other block from then on. Only a new or changed block makes way.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from surveys.display.wording import Wording
from surveys.domain.design import drafts
from surveys.domain.design.dealing import Dealt, deal
from surveys.domain.library import bundles
from surveys.domain.taking.survey import Survey
from surveys.models import Project, Study
from surveys.studyfile import identity, repeating
from surveys.studyfile.designs import periods
from surveys.studyfile.schema import StudyFile
from surveys.studyfile.tailoring import rotates, tailored
from surveys.tasktypes.base.block import Block, BundleBlock, ItemBlock, Surroundings
from surveys.tasktypes.base.designer import Drawing, Setting
from surveys.tasktypes.base.draws import Draws, wording_key
from surveys.tasktypes.base.frozen import FrozenBlock, FrozenItems
from surveys.tasktypes.base.pool import item_keys
from surveys.tasktypes.designers import designer_of
from surveys.tasktypes.registry import TASK_TYPES


@dataclass(frozen=True)
class Design:
    """Its mappings are by a block's position, from 0."""

    spec: StudyFile  # with what each block was drawn around
    blocks: dict[int, FrozenBlock]
    errors: dict[int, str]  # of those that can't be filled
    parts: dict[int, list[FrozenItems]]  # the draws that a block made itself, with their settings

    def survey(self) -> Survey:
        if self.errors:
            raise InputError("\n".join(self.errors.values()))
        return Survey(self.spec, list(self.blocks.values()))


def setting_of(project: Project, spec: StudyFile) -> Setting:
    bundle = partial(bundles.of_block, project, spec.methods)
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
    parts: dict[int, list[FrozenItems]] = field(default_factory=dict)  # by a block's position
    around: dict[int, Surroundings] = field(default_factory=dict)  # likewise

    def draw(self, position: int) -> Block:
        """Chooses its items, if it has any of its own. Returns it with what it was drawn around."""
        block = self.spec.blocks[position]
        if not isinstance(block, ItemBlock):
            return block
        if not repeating.draws_items(block):
            return block.model_copy(update={"drawn_around": Surroundings()})
        bundle = self.study.bundle(block)
        if needs := TASK_TYPES[block.task].needs:
            bundle.require(needs)
        self.require_free_pins(block, bundle)

        around = block.drawn_around or self.first_surroundings()
        dealt = self.deal(position, around, self.study.words)
        others = self.claimed_by_others(block)
        if dealt.claimed & others:
            keys = item_keys(bundle)
            items = keys[keys.isin(others)].drop_duplicates().index.tolist()
            around = around.model_copy(update={"items": items})
            dealt = self.deal(position, around, self.study.words)

        self.users |= dict.fromkeys(dealt.claimed, position)
        for question_set, labels in dealt.labels.items():
            self.tallies.setdefault(question_set, Counter()).update(labels)
        self.parts[position] = dealt.parts
        self.around[position] = around
        return block.model_copy(update={"drawn_around": around})

    def deal(self, position: int, around: Surroundings, words: Wording) -> Dealt:
        """Words choose no items, so other words give the same ones."""
        block = repeating.as_drawn(self.spec.blocks, position)
        count = periods(self.spec.layout) if rotates(block, self.spec.layout) else 1
        return deal(block, count, replace(self.study, words=words), around)

    def freeze(self, position: int, settings: Block) -> FrozenBlock:
        """Once every block has been drawn."""
        if not isinstance(settings, ItemBlock):
            drawing = Drawing(self.study, settings.id or 1, Surroundings())
            return designer_of(settings).draw(drawing)
        sources = repeating.sources(self.spec.blocks, position)
        self.require_drawn(sources)
        repeating.require_same_bundle(self.spec.blocks, position)
        draws = [part for source in sources for part in self.parts[source]]
        reworded = self.reworded(settings, sources, draws)
        frozen = draws[0]
        if len(draws) > 1 or reworded:
            own = sources.index(position) if len(sources) > 1 else None
            frozen = Draws.of(draws, reworded, own)
        measures = designer_of(settings).measures(draws[0])
        return frozen.model_copy(update={"settings": settings, "measures": measures})

    def require_drawn(self, sources: list[int]) -> None:
        for source in sources:
            if source not in self.parts:
                raise InputError(f"it shows the items of block {source + 1}")

    def reworded(
        self, block: ItemBlock, sources: list[int], draws: list[FrozenItems]
    ) -> dict[str, Sequence[FrozenItems]]:
        """The draws in each wording that a variant gets, where that changes what is frozen."""
        given = tailored(block, self.spec.layout).values()
        wordings = {wording_key(settings): settings for settings in given if settings.wording}
        found: dict[str, Sequence[FrozenItems]] = {}
        for key, settings in wordings.items():
            words = settings.words(self.study.words)
            dealt = [self.deal(source, self.around[source], words) for source in sources]
            others = [part for each in dealt for part in each.parts]
            if others != draws:
                found[key] = others
        return found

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
        return set(item_keys(self.study.bundle(block)).filter(block.pins))


def draw(project: Project, spec: StudyFile) -> Design:
    pinned = identity.with_ids(drafts.pinned(project, spec))
    return drawn(project, json.dumps(pinned.written()))


@lru_cache(maxsize=8)
def drawn(project: Project, written: str) -> Design:
    """The file names its very bundles, so the result depends on nothing else."""
    spec = StudyFile.stored(json.loads(written))
    drawer = Drawer(spec, setting_of(project, spec))
    for block in spec.blocks:
        if isinstance(block, BundleBlock):
            bundles.referred_to(project, block.bundle)  # a lost file is no fault of the design
    positions = range(len(spec.blocks))
    settings = {}
    blocks = {}
    errors: dict[int, str] = {}
    for position in sorted(positions, key=lambda i: not is_settled(spec.blocks[i])):
        with noting_failure(spec, position, errors):
            settings[position] = drawer.draw(position)
    for position, block in settings.items():
        with noting_failure(spec, position, errors):
            blocks[position] = drawer.freeze(position, block)
    blocks = named(blocks)
    settled = [blocks[i].settings if i in blocks else spec.blocks[i] for i in positions]
    spec = identity.with_blocks(spec, settled)
    return Design(spec, blocks, dict(sorted(errors.items())), drawer.parts)


@contextmanager
def noting_failure(spec: StudyFile, position: int, errors: dict[int, str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        name = spec.blocks[position].name
        called = f" ({name})" if name else ""
        errors[position] = f"Block {position + 1}{called} can't be filled: {error}"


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
