"""The page that asks a block's own questions after each of its trials."""

from dataclasses import dataclass
from random import Random
from typing import ClassVar

from django.http import QueryDict
from pydantic import BaseModel

from surveys.display.forms import Item
from surveys.tasktypes.base.entries import read_page
from surveys.tasktypes.base.imitation import imitate_page
from surveys.tasktypes.base.query import Query
from surveys.tasktypes.base.query_pages import Keyed, first_page, keyed, page_context, still_to_ask
from surveys.tasktypes.base.steps import Record, Reply, Step


class Remaining(BaseModel):
    waiting: list[str]  # the keys of the questions that may still be asked


@dataclass(frozen=True)
class FollowUp(Step):
    """Each answer is a further measure of the trial. What is shuffled varies with the item."""

    template: ClassVar[str] = "participant/followup.html"
    block: str
    item: Item
    queries: list[Query]

    def waiting(self, memo: str) -> Keyed:
        queries = keyed(self.queries)
        if not memo:
            return queries
        return {key: queries[key] for key in Remaining.model_validate_json(memo).waiting}

    def show(self, methods: list[str], memo: str) -> dict[str, object]:
        page = first_page(self.waiting(memo))
        return {"stimulus": self.item} | page_context(page, self.words, self.item.item)

    def take(self, form: QueryDict, methods: list[str], memo: str) -> Reply:
        waiting = self.waiting(memo)
        entries = read_page(form, first_page(waiting), self.words)
        records = [
            Record("question", self.block, str(self.item.item), entry.value, measure=entry.name)
            for entry in entries
        ]
        remaining = still_to_ask(waiting, entries)
        return Reply(records, memo=Remaining(waiting=remaining) if remaining else None)

    def imitate(self, memo: str, right: bool, rng: Random) -> dict[str, object]:
        return imitate_page(first_page(self.waiting(memo)), self.words, rng)
