"""Reads what a participant entered for a page of questions."""

import json
from dataclasses import dataclass, field

from django.http import QueryDict

from surveys.display.wording import Wording, fill
from surveys.tasktypes.base.query import Query, Track
from surveys.tasktypes.base.steps import InvalidFormError, chosen, typed_number

LONGEST_TEXT = 20_000


@dataclass(frozen=True)
class Entry:
    """One value to store. A matrix has one for each row, and a ranking for each option."""

    query: Query
    name: str
    value: str  # empty if it was skipped
    options: list[str] = field(default_factory=list)  # those that were chosen

    @property
    def is_right(self) -> bool:
        if self.query.type == "multiple":
            return set(self.options) == set(self.query.correct)
        return any(option in self.query.correct for option in self.options)

    @property
    def screens_out(self) -> bool:
        query = self.query
        if query.type in ("number", "slider") and self.value:
            return not within(float(self.value), query.screen_below, query.screen_above)
        return any(option in query.screen_out for option in self.options)


def field_keys(query: Query, key: str) -> list[str]:
    """The form's field for each of the question's stored names."""
    if query.type in ("matrix", "ranking"):
        return [f"{key}_{position}" for position in range(len(query.stored_names()))]
    return [key]


def read_page(form: QueryDict, asked: dict[str, Query], words: Wording) -> list[Entry]:
    """Refuses with every field's message at once."""
    entries: list[Entry] = []
    messages: dict[str, str] = {}
    for key, query in asked.items():
        fields = zip(query.stored_names(), field_keys(query, key), strict=True)
        if query.type == "ranking" and (message := ranking_mistake(form, key, query, words)):
            messages[key] = message
            continue
        for name, field_key in fields:
            try:
                entries.append(read_field(form, field_key, query, name, words))
            except InvalidFormError as error:
                messages |= error.messages
    if messages:
        raise InvalidFormError(messages)
    return entries


def ranking_mistake(form: QueryDict, key: str, query: Query, words: Wording) -> str:
    """A ranking is whole or, if it is optional, empty."""
    given = {str(form.get(field_key, "")) for field_key in field_keys(query, key)}
    if given == {""}:
        return words.required if query.required else ""
    ranks = {str(rank) for rank in range(1, len(query.options) + 1)}
    return "" if given == ranks else fill(words.rank_each, count=len(ranks))


def read_field(form: QueryDict, key: str, query: Query, name: str, words: Wording) -> Entry:
    given = [value for value in form.getlist(key) if value.strip()]
    if not given and query.required:
        raise InvalidFormError({key: words.required})
    options = query.choices(words)
    if query.type == "multiple":
        ticked = [option for position, option in enumerate(options) if str(position) in given]
        return Entry(query, name, json.dumps(ticked, ensure_ascii=False), ticked)
    if not given:
        return Entry(query, name, "")
    match query.type:
        case "text":
            return Entry(query, name, read_text(given[0], key, words))
        case "number" | "slider":
            return Entry(query, name, read_number(form, key, query, words))
        case "ranking":
            return Entry(query, name, str(form[key]))
    position = chosen(form, key, options, words)
    value = options[position] if query.type == "choice" else str(position + 1)
    return Entry(query, name, value, [options[position]])


def read_number(form: QueryDict, key: str, query: Query, words: Wording) -> str:
    number = typed_number(form, key, words)
    if query.type == "slider" and not query.track.stops_at(number):
        raise InvalidFormError({key: fill(words.off_the_scale, **track_texts(query.track))})
    if not within(number, query.min, query.max):
        message = fill(words.out_of_range, low=bound_text(query.min), high=bound_text(query.max))
        raise InvalidFormError({key: message})
    return f"{number:.15g}"


def read_text(typed: str, key: str, words: Wording) -> str:
    text = typed.replace("\r\n", "\n").replace("\0", "\N{REPLACEMENT CHARACTER}")
    if len(text) > LONGEST_TEXT:
        raise InvalidFormError({key: fill(words.too_long, count=LONGEST_TEXT)})
    return text


def within(number: float, low: float | None, high: float | None) -> bool:
    return (low is None or number >= low) and (high is None or number <= high)


def bound_text(bound: float | None) -> str:
    return "…" if bound is None else f"{bound:.15g}"


def track_texts(track: Track) -> dict[str, str]:
    return {name: bound_text(float(number)) for name, number in track._asdict().items()}
