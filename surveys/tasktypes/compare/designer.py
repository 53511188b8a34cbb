from itertools import combinations

import pandas as pd

from explainers.common.errors import InputError, listing
from explainers.items.outputs import Outputs
from surveys.tasktypes.compare.tasktype import Compare, FrozenCompare
from surveys.tasktypes.judging import known
from surveys.tasktypes.judging.designer import JudgingDesigner
from surveys.tasktypes.judging.material import TIE, Prompt


class CompareDesigner(JudgingDesigner[Compare]):
    frozen = FrozenCompare
    shown_at_once = 2

    def known(self, found: Outputs) -> dict[str, pd.Series]:
        block = self.block
        systems = found.rows["system"].unique()
        if block.against and block.against.casefold() not in map(str.casefold, systems):
            raise InputError(f"against: there is no {block.against!r}, only {listing(systems)}")
        columns = {}
        if block.judge and known.are_scores(found, block.judge, "judge"):
            columns["score"] = known.scores(found, block.judge, "judge")
        elif block.judge:
            columns["preferred"] = known.systems_named(found, block.judge, "judge")
        if block.truth:
            columns["better"] = known.systems_named(found, block.truth, "truth")
            if (columns["better"] == TIE).any() and not all(v.tie for v in block.variations()):
                raise InputError("truth: a check's answer is a tie, which nobody can choose")
        return columns

    def sides(self, prompt: Prompt) -> list[tuple[int, ...]]:
        systems = [output.system.casefold() for output in prompt.outputs]
        pairs = combinations(range(len(systems)), 2)
        against = self.block.against
        if not against or prompt.better:
            return list(pairs)
        return [(a, b) for a, b in pairs if against.casefold() in (systems[a], systems[b])]

    def most_units(self) -> int | None:
        return self.block.pairs
