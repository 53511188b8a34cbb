"""Lays questions out in pages. One that depends on an answer comes on a page after that answer."""

from dataclasses import dataclass
from random import Random

from surveys.display.wording import Wording
from surveys.tasktypes.base.entries import Entry, field_keys, track_texts
from surveys.tasktypes.base.query import Query

Keyed = dict[str, Query]  # by the key of their field in the form


def keyed(queries: list[Query]) -> Keyed:
    return {f"q{position}": query for position, query in enumerate(queries)}


def first_page(waiting: Keyed) -> Keyed:
    page: Keyed = {}
    unanswered: set[str] = set()
    for key, query in waiting.items():
        if query.condition and query.condition.question in unanswered:
            break
        page[key] = query
        unanswered.update(query.stored_names())
    return page


def page_starts(queries: list[Query]) -> list[int]:
    """The position of each page's first question, for someone who meets every condition."""
    starts = [0]
    while (end := starts[-1] + len(first_page(keyed(queries[starts[-1] :])))) < len(queries):
        starts.append(end)
    return starts


def still_to_ask(waiting: Keyed, entries: list[Entry]) -> list[str]:
    """The keys of the questions that these entries neither answer nor rule out."""
    answers = {entry.name: entry for entry in entries}
    ruled_out: set[str] = set()
    keys = []
    for key, query in waiting.items():
        if query.stored_names()[0] in answers:
            continue
        if is_ruled_out(query, answers, ruled_out):
            ruled_out.update(query.stored_names())
        else:
            keys.append(key)
    return keys


def is_ruled_out(query: Query, answers: dict[str, Entry], ruled_out: set[str]) -> bool:
    if query.condition is None:
        return False
    if answer := answers.get(query.condition.question):
        return not query.condition.holds(answer.value, answer.options)
    return query.condition.question in ruled_out


def shuffled(query: Query, count: int, shuffle: int) -> list[int]:
    """Consecutive shuffles rotate one random order, so each position comes once in each place."""
    positions = list(range(count))
    if not query.shuffle:
        return positions
    square, shift = divmod(shuffle, count)
    Random(f"{query.name} {square}").shuffle(positions)  # noqa: S311
    return positions[shift:] + positions[:shift]


@dataclass(frozen=True)
class ShownQuery:
    """For `participant/queries.html`."""

    key: str
    query: Query
    words: Wording
    shuffle: int

    @property
    def optional(self) -> bool:
        return not self.query.required

    @property
    def options(self) -> list[str]:
        return self.query.choices(self.words)

    @property
    def option_order(self) -> list[int]:
        return shuffled(self.query, len(self.options), self.shuffle)

    @property
    def lines(self) -> dict[str, str]:
        """A matrix's rows or a ranking's options, by their fields' keys, in the order shown."""
        texts = [row.text for row in self.query.rows] or self.options
        keys = field_keys(self.query, self.key)
        return {keys[i]: texts[i] for i in shuffled(self.query, len(texts), self.shuffle)}

    @property
    def ranks(self) -> list[str]:
        return [str(rank) for rank in range(1, len(self.options) + 1)]

    @property
    def track(self) -> dict[str, str]:
        return track_texts(self.query.track)


def page_context(page: Keyed, words: Wording, shuffle: int) -> dict[str, object]:
    return {
        "queries": [ShownQuery(key, query, words, shuffle) for key, query in page.items()],
        "has_slider": any(query.type == "slider" for query in page.values()),
    }
