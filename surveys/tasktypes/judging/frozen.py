"""A frozen block of judgements: its prompts, its units and its steps."""

import json
from random import Random
from statistics import mean
from typing import ClassVar

from pydantic import Field

from surveys.display.wording import Wording
from surveys.tasktypes.base import ordering
from surveys.tasktypes.base.attention import Attention
from surveys.tasktypes.base.shared_out import BLANK, FrozenSharedOut, key_for, rank_in
from surveys.tasktypes.base.steps import Step, TextPage
from surveys.tasktypes.judging.block import Judging
from surveys.tasktypes.judging.material import Prompt, Shown, Unit
from surveys.tasktypes.judging.steps import Briefing, Judgement

BRIEFING = "intro"
CHECK = "c"
PREVIEWED = 20
CHARACTERS_A_SECOND = 20  # in ordinary reading


class FrozenJudging(FrozenSharedOut):
    settings: Judging = Field(exclude=True)
    about: str = ""
    prompts: list[Prompt]
    units: list[Unit]  # in the order in which they are handed out
    checks: list[Unit] = []

    page: ClassVar[type[Judgement]]

    @property
    def size(self) -> int:
        return len(self.units)

    def prompt_of(self, unit: int) -> int:
        return self.units[unit][0]

    def systems_of(self, unit: int) -> list[str]:
        return [output.system for output in self.shown(unit).outputs]

    def shown(self, rank: int, is_check: bool = False) -> Shown:
        """Each time that a unit comes again, its sides are swapped."""
        units = self.checks if is_check else self.units
        turn, unit = divmod(rank, len(units))
        position, *sides = units[unit]
        prompt = self.prompts[position]
        outputs = [prompt.outputs[side] for side in sides]
        return Shown(prompt, outputs[::-1] if turn % 2 else outputs, is_check)

    @property
    def asked(self) -> int:
        return min(self.settings.questions, self.size)

    def steps(self, words: Wording) -> dict[str, Step]:
        steps: dict[str, Step] = {
            BRIEFING: Briefing(words, self.settings, self.about, self.page.task(words), self.pages),
            BLANK: TextPage(words, None, ""),
        }
        for number in range(self.settings.checks):
            steps[f"a{number}"] = Attention(words, self.name, number)
        return steps

    @property
    def pages(self) -> int:
        """A check with a known answer looks like any other page."""
        return self.asked + min(self.settings.checks, len(self.checks))

    def step_for(self, key: str, words: Wording) -> Step:
        rank = rank_in(key)
        shown = self.shown(int(key[1:]), is_check=True) if rank is None else self.shown(rank)
        return self.page(words, self.name, self.settings, shown)

    def order(self, question_set: int, rng: Random) -> list[str]:
        count = len(self.checks)
        known = rng.sample(range(count), min(self.settings.checks, count))
        checks = [f"{CHECK}{number + count * rng.randrange(2)}" for number in known]
        if not count:
            checks = [f"a{number}" for number in range(self.settings.checks)]
        return [BRIEFING, *ordering.spread(checks, [BLANK] * self.asked, rng)]

    def previewed(self) -> list[str]:
        return [*map(key_for, range(min(PREVIEWED, self.size))), BRIEFING]

    def seconds(self) -> float:
        pages = [self.step_for(key, Wording()) for key in self.previewed()[:-1]]
        each = mean(
            page.characters / CHARACTERS_A_SECOND + page.seconds_to_answer
            for page in pages
            if isinstance(page, Judgement)
        )
        return 20 + self.pages * each

    def characters(self, item: str, detail: str) -> int:
        cells = json.loads(detail or "{}")
        return sum(cell or 0 for name, cell in cells.items() if name.startswith("length"))

    def facts(self) -> list[str]:
        systems = {output.system for prompt in self.prompts for output in prompt.outputs}
        prompts = len({unit[0] for unit in self.units})
        return [
            self.settings.summary,
            f"{self.size:,} {self.noun} of {len(systems)} systems on {prompts:,} prompts",
            *(f"{name}: {text}" for name, text in self.settings.meanings().items()),
        ]
