"""An attention check among a block's questions."""

from dataclasses import dataclass
from random import Random
from typing import ClassVar

from django.http import QueryDict

from surveys.display.wording import fill
from surveys.tasktypes.base.steps import Record, Reply, Step, chosen

OPTIONS = ["1", "2", "3", "4", "5"]


@dataclass(frozen=True)
class Attention(Step):
    template: ClassVar[str] = "participant/attention.html"
    block: str
    number: int

    @property
    def truth(self) -> str:
        return OPTIONS[(3 + 2 * self.number) % len(OPTIONS)]

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        return {"prompt": fill(self.words.attention, answer=self.truth), "options": OPTIONS}

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        value = OPTIONS[chosen(form, "answer", OPTIONS, self.words)]
        record = Record(
            role="attention",
            block=self.block,
            item=f"attention {self.number + 1}",
            value=value,
            truth=self.truth,
            correct=value == self.truth,
        )
        return Reply([record])

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        return {"answer": OPTIONS.index(self.truth)}
