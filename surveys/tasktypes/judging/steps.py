"""The pages of a block of judgements. None is given a system's name."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import ClassVar

from django.http import QueryDict

from surveys.display.wording import Wording, fill
from surveys.tasktypes.base.entries import Entry, read_page
from surveys.tasktypes.base.imitation import imitate_page
from surveys.tasktypes.base.query import Query
from surveys.tasktypes.base.query_pages import Keyed, keyed, page_context
from surveys.tasktypes.base.shared_out import JUDGEMENT, KNOWN, REASON
from surveys.tasktypes.base.steps import Record, Reply, Step
from surveys.tasktypes.judging.block import Judging
from surveys.tasktypes.judging.material import Shown


@dataclass(frozen=True)
class Briefing(Step):
    template: ClassVar[str] = "participant/briefing.html"
    settings: Judging
    about: str
    task: str
    pages: int

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        return {
            "title": self.settings.title,
            "about": self.about,
            "intro": self.settings.intro,
            "rules": [self.task, fill(self.words.up_to, count=self.pages)],
        }


@dataclass(frozen=True)
class Judgement(Step, ABC):
    template: ClassVar[str] = "judging/judgement.html"
    block: str
    settings: Judging
    shown: Shown

    @staticmethod
    @abstractmethod
    def task(words: Wording) -> str:
        """What the briefing says that people do."""

    @cached_property
    @abstractmethod
    def criteria(self) -> list[Query]: ...

    @property
    @abstractmethod
    def headings(self) -> list[str]:
        """One for each output."""

    @abstractmethod
    def judged(self, entry: Entry, is_first: bool) -> Record:
        """From `record`."""

    @abstractmethod
    def checked(self, entry: Entry) -> Record:
        """From `check`. The known answer is about the first criterion."""

    @abstractmethod
    def passing_answer(self) -> object:
        """What a form that passes the check has for the first criterion."""

    @cached_property
    def queries(self) -> Keyed:
        queries = list(self.criteria)
        if self.settings.reason != "none":
            required = self.settings.reason == "required"
            queries.append(Query(name=REASON, text=self.words.why, type="text", required=required))
        return keyed(queries)

    @property
    def characters(self) -> int:
        return sum(output.length or 0 for output in self.shown.outputs)

    @property
    def seconds_to_answer(self) -> float:
        return 5 + 4 * len(self.criteria) + 30 * (self.settings.reason == "required")

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        prompt = self.shown.prompt
        content = prompt.content
        outputs = [output.shown for output in self.shown.outputs]
        return page_context(self.queries, self.words, 0) | {
            "title": self.settings.title,
            "stimulus": content if content.parts or content.rows or content.image else None,
            "verdict": prompt.verdict,
            "aids": prompt.aids,
            "outputs": list(zip(self.headings, outputs, strict=True)),
        }

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        entries = read_page(form, self.queries, self.words)
        verdicts = entries[: len(self.criteria)]
        records = [self.judged(entry, entry is verdicts[0]) for entry in verdicts]
        records += [
            self.record(REASON, each.value) for each in entries[len(verdicts) :] if each.value
        ]
        if not self.shown.is_check:
            return Reply(records)
        return Reply([self.checked(verdicts[0]), *(replace(each, role=KNOWN) for each in records)])

    def record(self, measure: str, value: str) -> Record:
        return Record(JUDGEMENT, self.block, self.shown.prompt.id, value, measure)

    def check(self, value: str, truth: str, correct: bool) -> Record:
        item = self.shown.prompt.id
        return Record("attention", self.block, item, value, truth=truth, correct=correct)

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        form = imitate_page(self.queries, self.words, rng)
        first = next(iter(self.queries))
        return form | {first: self.passing_answer()} if self.shown.is_check else form
