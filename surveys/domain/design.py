"""From a study file to its design: the items as shown, and the answer key."""

import hashlib
import itertools
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from surveys.domain import bundles, display
from surveys.models import Project
from surveys.studyfile.schema import StudyFile, without_codes
from surveys.studyfile.wording import Wording
from surveys.tasktypes.base import Drawn, Fields


@dataclass
class Drawing:
    """What the blocks of one study share while their items are chosen."""

    project: Project
    spec: StudyFile
    numbers: Iterator[int]  # for items' names: random, so that a name says nothing
    tallies: list[Counter[str]]  # for each question set, the labels of its questions so far
    position: int = 0  # of the block being drawn
    taken: set[int] = field(default_factory=set)  # the key of every item used so far

    @property
    def words(self) -> Wording:
        return self.spec.wording

    @property
    def sets(self) -> int:
        return self.spec.question_sets

    @property
    def methods(self) -> list[str]:
        return self.spec.methods

    def rng(self, seed: int) -> np.random.Generator:
        return np.random.default_rng([self.spec.seed, self.position, seed])

    def bundle(self, reference: str) -> Bundle:
        return bundles.opened(bundles.find(self.project, reference))

    def stimulus(self, bundle: Bundle, item: int) -> Fields:
        name = f"{self.words.term(bundle.manifest.noun)} {next(self.numbers)}"
        shown = display.stimulus(bundle, bundle.items["content"][item], self.words)
        return {"item": int(item), "name": name} | shown


def draw(project: Project, spec: StudyFile) -> list[Drawn]:
    """The same study file and bundles always give the same design."""
    rng = np.random.default_rng(spec.seed)
    numbers = itertools.chain.from_iterable(
        rng.permutation(np.arange(start, stop)).tolist()
        for start, stop in itertools.pairwise([1, 100, 1000, 10**6])
    )
    drawing = Drawing(project, spec, numbers, [Counter() for _ in range(spec.question_sets)])
    design = []
    names = {block.name for block in spec.blocks}
    for drawing.position, block in enumerate(spec.blocks):
        try:
            drawn = block.draw(drawing)
        except InputError as error:
            called = f" ({block.name})" if block.name else ""
            raise InputError(
                f"Block {drawing.position + 1}{called} can't be filled: {error}"
            ) from error
        name = block.name or drawn["name"][:190]
        if not block.name and name in names:
            name = f"{name} {drawing.position + 1}"
        names.add(name)
        design.append(drawn | {"name": name})
    return design


def canonical(spec: Fields, design: list[Drawn]) -> bytes:
    """It is made to be published, so completion codes are no part of it."""
    frozen = {"study": without_codes(spec), "design": design}
    return json.dumps(frozen, sort_keys=True, indent=1).encode()


def fingerprint(spec: Fields, design: list[Drawn]) -> str:
    return hashlib.sha256(canonical(spec, design)).hexdigest()
