"""A frozen version, ready to serve: its steps, and each participant's way through them."""

import json
import threading
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any
from uuid import UUID

from cachetools import LRUCache, cached

from surveys.domain.taking.routes import Trial
from surveys.models import Study, Version
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.frozen import FrozenBlock
from surveys.tasktypes.base.steps import Step, TextPage
from surveys.tasktypes.registry import thaw

INSTRUCTIONS = "instructions"
WORDS_PER_MINUTE = 200
SURVEY_CACHE = 2**20  # characters of stored JSON
SPEC_CACHE = 2**18


@dataclass(frozen=True, eq=False)
class Survey:
    spec: StudyFile
    blocks: list[FrozenBlock]

    @cached_property
    def steps(self) -> dict[str, Step]:
        words = self.spec.wording
        steps: dict[str, Step] = {
            INSTRUCTIONS: TextPage(words, words.instructions, self.spec.instructions)
        }
        for position, block in enumerate(self.blocks):
            for key, step in block.steps(words).items():
                steps[f"{position}/{key}"] = step
        return steps

    @cached_property
    def orders(self) -> list[list[int]]:
        """The orders in which participants get the blocks, as positions in the study file."""
        positions = range(len(self.spec.blocks))
        movable = [i for i in positions if self.spec.blocks[i].movable]
        if not (self.spec.counterbalance and movable):
            return [list(positions)]
        orders = []
        for row in williams_square(len(movable)):
            moved = {place: movable[i] for place, i in zip(movable, row, strict=True)}
            orders.append([moved.get(i, i) for i in positions])
        return orders

    @property
    def rotas(self) -> int:
        return self.spec.question_sets * len(self.orders)

    def question_set(self, rota: int) -> int:
        return rota % self.spec.question_sets

    def step_keys(self, rota: int, rng: Random) -> list[str]:
        """Consecutive rotas change both the question set and the order of the blocks."""
        question_set = self.question_set(rota)
        order = self.orders[(rota // self.spec.question_sets + question_set) % len(self.orders)]
        keys = [INSTRUCTIONS] if self.spec.instructions else []
        for position in order:
            keys += [f"{position}/{key}" for key in self.blocks[position].order(question_set, rng)]
        return keys

    def route(self, variant: str, rota: int, rng: Random) -> list[Trial]:
        """Between subjects, the variant never changes."""
        return [Trial(key, variant) for key in self.step_keys(rota, rng)]

    def block_at(self, rota: int, position: int) -> str:
        """Questions are shuffled within a block, so any route of this rota will do."""
        key = self.step_keys(rota, Random(0))[position]  # noqa: S311
        if key == INSTRUCTIONS:
            return key
        return self.blocks[int(key.partition("/")[0])].name

    @property
    def minutes(self) -> int:
        """A rough guess, from fixed allowances for reading and for each kind of page."""
        words = len(f"{self.spec.consent} {self.spec.instructions}".split())
        seconds = sum(block.seconds() for block in self.blocks)
        return max(1, round(words / WORDS_PER_MINUTE + seconds / 60))

    def stored(self) -> list[dict[str, Any]]:
        """The blocks as a version holds them."""
        return [block.stored() for block in self.blocks]


def williams_square(size: int) -> list[list[int]]:
    """Orders in which each number is as often in each place, and after each other number."""
    first = [(i + 1) // 2 if i % 2 else -i // 2 for i in range(size)]  # 0, 1, -1, 2, -2, ...
    rows = [[(number + shift) % size for number in first] for shift in range(size)]
    if size % 2 and size > 1:
        rows += [row[::-1] for row in rows]
    return rows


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
    """What results call each version's variants.

    A stored study may have used one name for different methods, and those must not be pooled.
    """
    meanings: dict[str, dict[tuple[str, ...], str]] = {}
    labels = {}
    for number, survey in surveys.items():
        for name, methods in survey.spec.shown.items():
            known = meanings.setdefault(name, {})
            label = f"{name} (from version {number})" if known else name
            labels[number, name] = known.setdefault(tuple(methods), label)
    return labels
