"""Draws a block of judgements, and orders its units so that systems come up evenly."""

import hashlib
import json
from abc import abstractmethod
from collections import defaultdict
from typing import ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd

from explainers.common.errors import InputError
from explainers.items.outputs import Outputs, read_outputs
from surveys.tasktypes.base.designer import Designer, Drawing, Inspection
from surveys.tasktypes.judging import findings, prompts
from surveys.tasktypes.judging.block import Judging
from surveys.tasktypes.judging.frozen import FrozenJudging
from surveys.tasktypes.judging.material import TIE, Prompt, Unit

Settings = TypeVar("Settings", bound=Judging)
MOST_UNITS = 100_000
NOTHING_KNOWN = {"score": None, "accepted": None, "preferred": "", "better": ""}


class JudgingDesigner(Designer[Settings, FrozenJudging], Generic[Settings]):
    frozen: ClassVar[type[FrozenJudging]]
    shown_at_once: ClassVar[int]

    @abstractmethod
    def known(self, found: Outputs) -> dict[str, pd.Series]:
        """For each output, any of NOTHING_KNOWN that the table has."""

    @abstractmethod
    def sides(self, prompt: Prompt) -> list[tuple[int, ...]]:
        """For each of its units, the positions of the outputs."""

    def most_units(self) -> int | None:
        return None

    def draw(self, drawing: Drawing) -> FrozenJudging:
        block = self.block
        words = block.words(drawing.study.words)
        found = read_outputs(drawing.study.bundle(block), block.reading, block.uncertainty)
        rows = found.rows.assign(**NOTHING_KNOWN | self.known(found))
        is_known = (rows["better"] != "") | rows["accepted"].notna()
        rows["is_check"] = is_known.groupby(rows["prompt"]).transform("any")
        rows = rows[rows.groupby("prompt")["system"].transform("size") >= self.shown_at_once]
        rng = np.random.default_rng([drawing.study.seed, block.seed])
        shown = prompts.rendered(found, prompts.sampled(rows, block, rng), block, words)

        check_ids = set(rows["prompt"][rows["is_check"]])
        units = [(i, *sides) for i, prompt in enumerate(shown) for sides in self.sides(prompt)]
        checks = [unit for unit in units if shown[unit[0]].id in check_ids]
        units = [unit for unit in units if shown[unit[0]].id not in check_ids]
        units = in_turns(units, shown, rng)[: self.most_units()]
        self.require_count(len(units))
        manifest = found.bundle.manifest
        return self.frozen(
            settings=block,
            name=f"{manifest.name} {block.task}",
            about=words.term(manifest.about),
            pool=pool_of(block, units, shown),
            prompts=shown,
            units=units,
            checks=[unit for unit in checks if is_answered(unit, shown)],
        )

    def require_count(self, count: int) -> None:
        if count > MOST_UNITS:
            raise InputError(
                f"it has {count:,} {self.frozen.noun}, and the most is {MOST_UNITS:,}. Set `pairs` "
                "or `prompts` to draw a sample"
            )
        if not count:
            raise InputError(
                f"no prompt, apart from checks, has outputs of {self.shown_at_once} or more of "
                "its systems. Check `item` and `system`"
            )

    def inspect(self, frozen: FrozenJudging, inspection: Inspection) -> None:
        bundle = inspection.study.bundle(self.block)
        empty = read_outputs(bundle, self.block.reading, self.block.uncertainty).empty
        findings.inspect(frozen, empty, inspection)


def systems_in(unit: Unit, shown: list[Prompt]) -> tuple[str, ...]:
    return tuple(shown[unit[0]].outputs[side].system for side in unit[1:])


def is_answered(unit: Unit, shown: list[Prompt]) -> bool:
    """Whether a check's known answer settles it: it says nothing of two systems that both lose."""
    prompt = shown[unit[0]]
    if prompt.better in [output.system for output in prompt.outputs]:
        return prompt.better in systems_in(unit, shown)
    return prompt.better == TIE or prompt.outputs[unit[1]].accepted is not None


def in_turns(units: list[Unit], shown: list[Prompt], rng: np.random.Generator) -> list[Unit]:
    """Each system or pair has one in each round, and a pair swaps sides from round to round."""
    by_systems: dict[tuple[str, ...], list[Unit]] = defaultdict(list)
    for position in rng.permutation(len(units)):
        by_systems[systems_in(units[position], shown)].append(units[position])
    places = []
    for group in by_systems.values():
        start = rng.integers(2)
        for turn, (prompt, *sides) in enumerate(group):
            unit = (prompt, *sides[:: -1 if (start + turn) % 2 else 1])
            places.append((turn + rng.random(), unit))
    return [unit for _, unit in sorted(places)]


def pool_of(block: Judging, units: list[Unit], shown: list[Prompt]) -> str:
    """It changes if earlier judgements would leave any of this work undone."""
    criteria = sorted({name for settings in block.variations() for name in settings.meanings()})
    outputs = [(each.id, output.system, output.text) for each in shown for output in each.outputs]
    return hashlib.sha256(json.dumps([criteria, outputs, units]).encode()).hexdigest()[:16]
