"""The page before a block's decisions, which says only what holds for its reader's variant."""

from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

from surveys.display.wording import fill
from surveys.tasktypes.base.steps import Step
from surveys.tasktypes.decision.material import Material


@dataclass(frozen=True)
class Briefing(Step):
    template: ClassVar[str] = "participant/briefing.html"
    block: Material

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        settings = self.block.settings
        is_advised = bool(self.block.aid_names(methods))
        advice = self.on_advice(methods) if is_advised else []
        return {
            "title": settings.title,
            "about": self.block.about if is_advised else "",
            "intro": settings.intro,
            "rules": [*self.on_questions(), *advice, *self.on_scoring()],
        }

    def on_questions(self) -> list[str]:
        settings = self.block.settings
        rules = [fill(self.words.decide, count=settings.questions)]
        if settings.practice:
            rules.append(fill(self.words.practice_first, count=settings.practice))
        return rules

    def on_advice(self, methods: list[str]) -> list[str]:
        settings = self.block.settings
        words = self.words
        rules = [words.with_advice]
        if self.block.asks_twice(methods):
            rules.append(words.answer_twice)
        if settings.reveal == "click":
            rules.append(words.advice_on_click)
        if settings.reveal == "wait":
            rules.append(fill(words.advice_after_wait, seconds=settings.wait_seconds))
        if settings.advice_above is not None:
            rules.append(words.advice_if_confident)
        return rules

    def on_scoring(self) -> list[str]:
        settings = self.block.settings
        rules = []
        if settings.time_limit:
            rules.append(fill(self.words.time_limit, seconds=settings.time_limit))
        if self.block.tolerance is not None and self.speaks_of_being_right:
            tolerance = f"{Decimal(str(self.block.tolerance)).normalize():f} {self.block.unit}"
            rules.append(fill(self.words.counts_as_right, tolerance=tolerance.strip()))
        if settings.bonus:
            rules.append(fill(self.words.bonus, amount=settings.bonus))
        return rules

    @property
    def speaks_of_being_right(self) -> bool:
        settings = self.block.settings
        asks_chance = settings.confidence == "percent"
        return bool(settings.feedback or settings.practice or settings.bonus or asks_chance)
