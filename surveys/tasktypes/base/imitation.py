"""A simulated participant's answers to questions: at random, but passing checks and screening."""

import math
from random import Random

from surveys.display.wording import Wording
from surveys.tasktypes.base.entries import field_keys
from surveys.tasktypes.base.query import Query, exact

OPEN_RANGE = 50  # how far a number strays from its only bound


def imitate_page(page: dict[str, Query], words: Wording, rng: Random) -> dict[str, object]:
    form: dict[str, object] = {}
    for key, query in page.items():
        keys = field_keys(query, key)
        if query.type == "ranking":
            ranks = rng.sample(range(1, len(keys) + 1), len(keys))
            form.update(zip(keys, ranks, strict=True))
        else:
            form |= {field_key: any_entry(query, words, rng) for field_key in keys}
    return form


def any_entry(query: Query, words: Wording, rng: Random) -> list[int] | str:
    if query.type == "text":
        return "Simulated"
    if query.type == "number":
        return f"{any_number(query, rng):.15f}"
    if query.type == "slider":
        return f"{any_stop(query, rng):.20f}"
    options = query.choices(words)
    allowed = [option for option in options if option not in query.screen_out] or options
    return [options.index(option) for option in query.correct or [rng.choice(allowed)]]


def any_number(query: Query, rng: Random) -> float:
    lows = [bound for bound in (query.min, query.screen_below) if bound is not None]
    highs = [bound for bound in (query.max, query.screen_above) if bound is not None]
    low = max(lows, default=min([0, *(high - OPEN_RANGE for high in highs if high <= 0)]))
    high = min(highs, default=low + OPEN_RANGE)
    if low > high:  # the screening lets nobody through
        return low if query.max is None else min(low, query.max)
    if math.floor(high) > math.ceil(low):
        return rng.randint(math.ceil(low), math.floor(high))
    return rng.uniform(low, high)


def any_stop(query: Query, rng: Random) -> float:
    track = query.track
    first = 0
    last = int(track.steps)
    if query.screen_below is not None:
        first = max(first, math.ceil((exact(query.screen_below) - track.low) / track.step))
    if query.screen_above is not None:
        last = min(last, math.floor((exact(query.screen_above) - track.low) / track.step))
    position = rng.randint(first, last) if first <= last else 0
    return float(track.low + position * track.step)
