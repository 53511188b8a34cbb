"""Weighted spans in a text: given by their positions, or by their words."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from explainers.bundle.tables import AID_TYPES
from explainers.common.errors import InputError
from explainers.items.nested import is_number, quoted, required, scored, unlike
from explainers.items.plain import PlainTable, aid_rows

Span = tuple[int, int, float]
EXAMPLE = "[[start, end, weight], ...]"
# Texts that the positions may have been counted in by mistake, with how each differs.
RECOUNTS: dict[str, Callable[[str], str]] = {
    "each line break were one character, not two": lambda text: text.replace("\r\n", "\n"),
    "the text had no space at its start": str.lstrip,
    "each accent were part of its letter": lambda text: unicodedata.normalize("NFC", text),
    "each emoji were two characters": lambda text: re.sub("[^\0-\uffff]", "..", text),
}


def span_rows(table: PlainTable, name: str, of: str) -> pa.Table:
    cells = table.filled(name)
    texts = table.cells[of].array
    spans = table.array(cells, lambda item, cell: spans_in(texts[item], cell), AID_TYPES["spans"])
    return aid_rows(cells.index, spans=spans)


def spans_in(text: str, cell: str) -> list[Span]:
    value = required(cell, EXAMPLE)
    match value:
        case dict() | [[str(), _], *_]:
            words = scored(value)
            if words is None:
                raise unlike(cell, "[[word, weight], ...]")
            return located(text, [(word.strip(), weight) for word, weight in words if word.strip()])
    spans = [span_of(entry) for entry in value]
    for start, end, _ in spans:
        if not 0 <= start < end <= len(text):
            raise InputError(
                f"the span from {start} to {end} is empty or outside its text of {len(text):,} "
                "characters"
            )
    require_same_counting(text, spans)
    return spans


def span_of(entry: Any) -> Span:
    match entry:
        case [start, end, weight]:
            pass
        case {"start": start, "end": end, "weight": weight} | {
            "start": start,
            "end": end,
            "score": weight,
        }:
            pass
        case [start, end]:
            weight = 1
        case {"start": start, "end": end} if not any(map(is_number, rest_of(entry))):
            weight = 1
        case _:
            raise unlike(entry, "[start, end, weight]")
    if not (is_number(start) and is_number(end) and is_number(weight)) or start % 1 or end % 1:
        raise unlike(entry, "[start, end, weight]")
    return int(start), int(end), float(weight)


def rest_of(entry: dict[str, Any]) -> list[Any]:
    """A number among these may be a weight by another name."""
    return [value for key, value in entry.items() if key not in ("start", "end")]


def require_same_counting(text: str, spans: list[Span]) -> None:
    """Refuses spans that cut words here, but would all fit if the text were counted otherwise."""
    if text.isascii() and "\r" not in text and not text[:1].isspace():
        return
    if fits_words(text, spans):
        return
    for difference, recount in RECOUNTS.items():
        if fits_words(recount(text), spans):
            raise InputError(
                f"its spans cut through words, but would fit if {difference}. Count them in the "
                "text just as the table has it"
            )


def fits_words(text: str, spans: list[Span]) -> bool:
    def is_inside_a_word(position: int) -> bool:
        return 0 < position < len(text) and text[position - 1 : position + 1].isalnum()

    return not any(
        end > len(text) or is_inside_a_word(start) or is_inside_a_word(end)
        for start, end, _ in spans
    )


def located(text: str, words: list[tuple[str, float]]) -> list[Span]:
    """Distinct words are marked wherever they stand, as in LIME. Tokens are taken in order."""
    if len(dict(words)) == len(words):
        found = [(occurrences(text, word), weight) for word, weight in words]
        if all(places for places, _ in found):
            return sorted((start, end, weight) for places, weight in found for start, end in places)
        absent = [word for word, _ in words if word.lower() not in text.lower()]
        if absent:
            raise InputError(f"the word {quoted(absent[0])} is not in its text")
    spans = []
    end = 0
    for word, weight in words:
        match = re.compile(re.escape(word), re.IGNORECASE).search(text, end)
        if match is None:
            raise InputError(f"the word {quoted(word)} is not in its text after those before it")
        end = match.end()
        spans.append((match.start(), end, float(weight)))
    return spans


def occurrences(text: str, word: str) -> list[tuple[int, int]]:
    """As a whole word: in its own case or, if it isn't there so, in any."""
    lowered = text.lower()
    if word not in text and len(lowered) == len(text):
        text = lowered
        word = word.lower()
    found = []
    start = text.find(word)
    while start >= 0:
        if fits_words(text, [(start, start + len(word), 0)]):
            found.append((start, start + len(word)))
        start = text.find(word, start + 1)
    return found
