"""A frozen version, ready to serve: its steps, and each participant's way through them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random
from uuid import UUID

from surveys.models import Study, Version
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base import Drawn, Step


@dataclass(frozen=True, eq=False)
class Survey:
    spec: StudyFile
    design: list[Drawn]

    @cached_property
    def steps(self) -> dict[str, Step]:
        words = self.spec.wording
        steps = {
            "instructions": Step(
                words, {"title": words.instructions, "intro": self.spec.instructions}
            )
        }
        for i, (block, drawn) in enumerate(zip(self.spec.blocks, self.design, strict=True)):
            steps |= {f"{i}/{key}": step for key, step in block.steps(drawn, words).items()}
        return steps

    @cached_property
    def orders(self) -> list[list[int]]:
        """A Williams square: each block is as often in each place, and after each other block."""
        blocks = self.spec.blocks
        places = [i for i, block in enumerate(blocks) if block.movable and self.spec.counterbalance]
        count = len(places)
        first = [(i + 1) // 2 if i % 2 else -i // 2 for i in range(count)]
        rows = [[places[(i + shift) % count] for i in first] for shift in range(count)]
        rows += [row[::-1] for row in rows] if count % 2 and count > 1 else []
        moves = [dict(zip(places, row, strict=True)) for row in rows or [[]]]
        return [[moved.get(i, i) for i in range(len(blocks))] for moved in moves]

    @property
    def rotas(self) -> int:
        return self.spec.question_sets * len(self.orders)

    def question_set(self, rota: int) -> int:
        return rota % self.spec.question_sets

    def path(self, rota: int, rng: Random) -> list[str]:
        """Consecutive rotas change both the question set and the order of the blocks."""
        question_set = self.question_set(rota)
        order = self.orders[(rota // self.spec.question_sets + question_set) % len(self.orders)]
        return ["instructions"] * bool(self.spec.instructions) + [
            f"{i}/{key}"
            for i in order
            for key in self.spec.blocks[i].route(self.design[i], question_set, rng)
        ]

    def block_at(self, rota: int, position: int) -> str:
        """Questions are shuffled within a block, so any path of this rota will do."""
        index, _, key = self.path(rota, Random(0))[position].partition("/")  # noqa: S311
        return str(self.design[int(index)]["name"]) if key else index

    @property
    def minutes(self) -> int:
        """A rough guess, from fixed allowances for reading and for each kind of page."""
        reading = len(f"{self.spec.consent} {self.spec.instructions}".split()) / 200
        pairs = zip(self.spec.blocks, self.design, strict=True)
        return max(1, round(reading + sum(block.seconds(drawn) for block, drawn in pairs) / 60))


@lru_cache(maxsize=64)
def survey_of(version_id: UUID | str) -> Survey:
    version = Version.objects.get(pk=version_id)
    return Survey(StudyFile.stored(version.spec), version.design)


def opened_surveys(study: Study) -> dict[int, Survey]:
    """By the version's number, oldest first."""
    versions = study.versions.values_list("number", "pk")
    return {number: survey_of(pk) for number, pk in versions.filter(number__gt=0) if number}


def variant_labels(surveys: dict[int, Survey]) -> dict[tuple[int, str], str]:
    """What results call each version's variants.

    A stored study may have used one name for different methods, and those must not be pooled.
    """
    meanings: dict[str, dict[tuple[str, ...], str]] = {}
    labels = {}
    for number, survey in surveys.items():
        for name, methods in survey.spec.variants.items():
            known = meanings.setdefault(name, {})
            label = f"{name} (from version {number})" if known else name
            labels[number, name] = known.setdefault(tuple(methods), label)
    return labels
