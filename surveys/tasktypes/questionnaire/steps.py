"""A questionnaire's pages."""

from dataclasses import dataclass
from random import Random
from typing import ClassVar

from django.http import QueryDict
from pydantic import BaseModel

from surveys.display.wording import fill
from surveys.tasktypes.base.entries import Entry, read_page
from surveys.tasktypes.base.imitation import imitate_page
from surveys.tasktypes.base.query_pages import Keyed, first_page, keyed, page_context, still_to_ask
from surveys.tasktypes.base.steps import Record, Reply, Step
from surveys.tasktypes.questionnaire.block import Questionnaire


class Progress(BaseModel):
    again: list[str] = []  # the keys of the comprehension checks that were wrong
    tries: int = 0  # used on those so far
    waiting: list[str] = []  # the keys of the other questions that may still be asked


def needs_retry(entry: Entry) -> bool:
    is_comprehension = bool(entry.query.correct) and not entry.query.attention
    return is_comprehension and not entry.is_right


@dataclass(frozen=True)
class Form(Step):
    """After a wrong comprehension answer, the next page asks only those questions again."""

    template: ClassVar[str] = "questionnaire/questionnaire.html"
    block: Questionnaire
    name: str
    shuffle: int = 0
    first: int = 0  # the question that it starts at, which only a preview changes

    def progress(self, memo: str) -> Progress:
        if memo:
            return Progress.model_validate_json(memo)
        return Progress(waiting=list(keyed(self.block.questions))[self.first :])

    def with_keys(self, keys: list[str]) -> Keyed:
        queries = keyed(self.block.questions)
        return {key: queries[key] for key in keys}

    def asked(self, progress: Progress) -> Keyed:
        return self.with_keys(progress.again) or first_page(self.with_keys(progress.waiting))

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        progress = self.progress(memo)
        left = self.block.tries - progress.tries
        return page_context(self.asked(progress), self.words, self.shuffle) | {
            "title": self.block.title,
            "intro": self.block.intro,
            "retry": fill(self.words.try_again, count=left) if progress.again else "",
        }

    def record(self, entry: Entry) -> Record:
        if not entry.query.correct:
            return Record("questionnaire", self.name, entry.name, entry.value)
        role = "attention" if entry.query.attention else "comprehension"
        truth = "; ".join(entry.query.correct)
        return Record(role, self.name, entry.name, entry.value, truth=truth, correct=entry.is_right)

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        progress = self.progress(memo)
        asked = self.asked(progress)
        entries = read_page(form, asked, self.words)
        records = [self.record(entry) for entry in entries]
        if any(entry.screens_out for entry in entries):
            return Reply(records, ending="screened_out")

        wrong = {entry.name for entry in entries if needs_retry(entry)}
        again = [key for key, query in asked.items() if query.name in wrong]
        settled = [entry for entry in entries if entry.name not in wrong]
        unasked = [key for key in progress.waiting if key not in asked]
        waiting = still_to_ask(self.with_keys(unasked), settled)
        if not again:
            return Reply(records, memo=Progress(waiting=waiting) if waiting else None)
        tries = progress.tries + 1
        if tries >= self.block.tries:
            return Reply(records, ending="failed_check")
        return Reply(records, memo=Progress(again=again, tries=tries, waiting=waiting))

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        return imitate_page(self.asked(self.progress(memo)), self.words, rng)
