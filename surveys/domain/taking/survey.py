"""A frozen version, ready to serve: its steps, and each participant's way through them."""

import json
import threading
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from random import Random
from typing import Any, NamedTuple
from uuid import UUID

from cachetools import LRUCache, cached

from surveys import pictures
from surveys.domain.taking.orders import block_orders, williams_square
from surveys.domain.taking.routes import Trial
from surveys.domain.taking.showings import Showing, showings_of
from surveys.models import Study, Version
from surveys.studyfile.designs import periods
from surveys.studyfile.schema import StudyFile
from surveys.studyfile.tailoring import rotates
from surveys.tasktypes.base.block import BundleBlock
from surveys.tasktypes.base.draws import Draws
from surveys.tasktypes.base.frozen import FrozenBlock
from surveys.tasktypes.base.shared_out import SharedOutBlock
from surveys.tasktypes.base.steps import Step, TextPage
from surveys.tasktypes.registry import thaw

INSTRUCTIONS = "instructions"
WORDS_PER_MINUTE = 200
SURVEY_CACHE = 2**20  # characters of stored JSON
SPEC_CACHE = 2**18


class Page(NamedTuple):
    """All that a trial needs of its survey."""

    step: Step
    methods: list[str]
    block: FrozenBlock | None = None  # with the variant's settings; the instructions have none


class Visit(NamedTuple):
    """One time that a participant goes through a block."""

    position: int  # the block's, in the study file
    draw: int
    variant: str  # outside the blocks that each level has, the arm


@dataclass(frozen=True, eq=False)
class Survey:
    """A rota is all that is balanced within an arm: a turn, a question set and an order of blocks.

    The turn is the order of the arm's variants, or which way round matched draws are.
    """

    spec: StudyFile
    blocks: list[FrozenBlock]

    @cached_property
    def showings(self) -> list[dict[str, list[Showing]]]:
        """By a block's position, a variant or an arm that gets it, and a draw."""
        return [showings_of(block, self.spec) for block in self.blocks]

    def showing(self, visit: Visit) -> Showing:
        return self.showings[visit.position][visit.variant][visit.draw]

    def page(self, trial: Trial) -> Page:
        """A step's key is `position/key`, or `position.draw/key` for a draw after the first."""
        if trial.step == INSTRUCTIONS:
            words = self.spec.wording
            return Page(TextPage(words, words.instructions, self.spec.instructions), [])
        place, _, key = trial.step.partition("/")
        position, _, draw = place.partition(".")
        showing = self.showing(Visit(int(position), int(draw or 0), trial.variant))
        methods = self.spec.shown_in(showing.block.settings, trial.variant)
        return Page(showing.step(key), methods, showing.block)

    @cached_property
    def orders(self) -> list[list[int]]:
        """The orders in which participants get the blocks, as positions in the study file."""
        return block_orders(self.spec)

    @cached_property
    def level_orders(self) -> list[list[int]]:
        return williams_square(periods(self.spec.layout))

    @cached_property
    def matched_draws(self) -> dict[int, int]:
        """By the position of each block of a matched pair, its own draw."""
        blocks = {i: block for i, block in enumerate(self.blocks) if isinstance(block, Draws)}
        return {position: block.own for position, block in blocks.items() if block.own is not None}

    @property
    def turns(self) -> int:
        return 2 if self.matched_draws else len(self.level_orders)

    @property
    def rotas(self) -> int:
        return self.turns * self.spec.question_sets * len(self.orders)

    def question_set(self, rota: int) -> int:
        return rota // self.turns % self.spec.question_sets

    def order_of(self, arm: str, rota: int) -> list[str]:
        """The arm's variants in the order in which this rota meets them."""
        variants = self.spec.layout.arms[arm]
        return [variants[i] for i in self.level_orders[rota % len(self.level_orders)]]

    def block_order(self, rota: int) -> list[int]:
        """Consecutive rotas change the order of the blocks along with the turn and the set."""
        rounds, turn = divmod(rota, self.turns)
        row = rounds // self.spec.question_sets + self.question_set(rota) + turn
        return self.orders[row % len(self.orders)]

    def visits(self, arm: str, rota: int) -> list[Visit]:
        visits = []
        for in_run, positions in groupby(self.block_order(rota), self.rotates):
            if in_run:
                visits += self.run(list(positions), self.order_of(arm, rota))
            else:
                visits += [Visit(i, self.draw_outside_run(i, rota), arm) for i in positions]
        return [visit for visit in visits if visit.variant in self.showings[visit.position]]

    def rotates(self, position: int) -> bool:
        return rotates(self.spec.blocks[position], self.spec.layout)

    def run(self, positions: list[int], variants: list[str]) -> list[Visit]:
        """Each period has its own part of a block's items, whichever variant comes then."""
        return [
            Visit(position, period if self.blocks[position].draw_count > 1 else 0, variant)
            for period, variant in enumerate(variants)
            for position in positions
        ]

    def draw_outside_run(self, position: int, rota: int) -> int:
        if position not in self.matched_draws:
            return 0
        return (self.matched_draws[position] + rota) % 2

    def route(self, arm: str, rota: int, rng: Random) -> list[Trial]:
        """Between subjects, an arm is one variant, and that never changes."""
        route = [Trial(INSTRUCTIONS, arm)] if self.spec.instructions else []
        for visit in self.visits(arm, rota):
            place = f"{visit.position}.{visit.draw}" if visit.draw else str(visit.position)
            keys = self.showing(visit).order(self.question_set(rota), rng)
            route += [Trial(f"{place}/{key}", visit.variant) for key in keys]
        return route

    @cached_property
    def limited_arms(self) -> set[str]:
        """Those that have nothing to do once each of their blocks' units has had its raters."""
        limited = set()
        for arm in self.spec.layout.arms:
            blocks = [self.spec.blocks[visit.position] for visit in self.visits(arm, 0)]
            material = [block for block in blocks if isinstance(block, BundleBlock)]
            ends = [isinstance(block, SharedOutBlock) and block.raters for block in material]
            if ends and all(ends):
                limited.add(arm)
        return limited

    @property
    def ends_with_its_work(self) -> bool:
        return len(self.limited_arms) == len(self.spec.layout.arms)

    def block_name(self, trial: Trial) -> str:
        if trial.step == INSTRUCTIONS:
            return INSTRUCTIONS
        position, _, _ = trial.visit[0].partition(".")
        return self.blocks[int(position)].name

    @cached_property
    def minutes(self) -> int:
        """A rough guess for the longest arm, from allowances for reading and each kind of page."""
        words = len(f"{self.spec.consent} {self.spec.instructions}".split())
        seconds = max(
            sum(self.showing(visit).seconds for visit in self.visits(arm, 0))
            for arm in self.spec.layout.arms
        )
        return max(1, round(words / WORDS_PER_MINUTE + seconds / 60))

    @cached_property
    def has_pictures(self) -> bool:
        """Whether any is served apart from its page."""
        return bool(pictures.files_of(self.stored()))

    def stored(self) -> list[dict[str, Any]]:
        """The blocks as a version holds them."""
        return [block.stored() for block in self.blocks]


def survey_weight(survey: Survey) -> int:
    """However large they are, four fit: loading one again would hold up its participants."""
    return min(len(json.dumps([survey.spec.written(), survey.stored()])), SURVEY_CACHE // 4)


def spec_weight(spec: StudyFile) -> int:
    """A very large one leaves room for a few ordinary ones."""
    return min(len(json.dumps(spec.written())), SPEC_CACHE * 3 // 4)


def cache_key(version_id: UUID | str) -> str:
    """The ORM, plain SQL and forms each spell an id in their own way."""
    return str(version_id).replace("-", "")


@cached(LRUCache(SURVEY_CACHE, survey_weight), cache_key, threading.Lock())
def survey_of(version_id: UUID | str) -> Survey:
    spec = spec_of(version_id)
    design = Version.objects.values_list("design", flat=True).get(pk=version_id)
    return Survey(spec, [thaw(*pair) for pair in zip(spec.blocks, design, strict=True)])


@cached(LRUCache(SPEC_CACHE, spec_weight), cache_key, threading.Lock())
def spec_of(version_id: UUID | str) -> StudyFile:
    return StudyFile.stored(Version.objects.values_list("spec", flat=True).get(pk=version_id))


def live_spec(study: Study) -> StudyFile:
    """What participants get now; for a study that never opened, its draft."""
    return spec_of(study.current_id) if study.current_id else StudyFile.stored(study.draft)


def opened_versions(study: Study) -> dict[int, UUID]:
    """Each one's id by its number, oldest first."""
    versions = study.versions.filter(number__isnull=False).values_list("number", "pk")
    return {number: pk for number, pk in versions if number}


def opened_specs(study: Study) -> dict[int, StudyFile]:
    return {number: spec_of(pk) for number, pk in opened_versions(study).items()}


def opened_surveys(study: Study) -> dict[int, Survey]:
    return {number: survey_of(pk) for number, pk in opened_versions(study).items()}


def variant_labels(surveys: dict[int, Survey]) -> dict[tuple[int, str], str]:
    """What results call each version's variants and, after those, its arms.

    A stored study may have used one name for different methods, and those must not be pooled.
    """
    meanings: dict[str, dict[tuple[str, ...], str]] = {}
    labels = {}
    for number, survey in surveys.items():
        for name, methods in (survey.spec.shown | survey.spec.shown_throughout).items():
            known = meanings.setdefault(name, {})
            label = f"{name} (from version {number})" if known else name
            labels[number, name] = known.setdefault(tuple(methods), label)
    return labels
