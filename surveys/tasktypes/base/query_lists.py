"""What must hold among the questions that are asked together."""

from collections import Counter
from collections.abc import Iterator

from explainers.common.errors import listing
from surveys.tasktypes.base.condition import Condition
from surveys.tasktypes.base.query import Query

MOST_VALUES = 500
LONGEST_ITEM = 200  # characters in the column that holds a questionnaire's stored names
LONGEST_MEASURE = 50  # and in the one that holds those of a question after a trial


def by_stored_name(queries: list[Query]) -> dict[str, Query]:
    return {name: query for query in queries for name in query.stored_names()}


def names_in(queries: list[Query]) -> list[str]:
    names = [query.name for query in queries]
    return names + [row.name for query in queries for row in query.rows]


def list_faults(queries: list[Query], longest_name: int = LONGEST_ITEM) -> Iterator[str]:
    if twice := [name for name, count in Counter(names_in(queries)).items() if count > 1]:
        yield f"give each question its own name, and each row: {listing(twice)} is used twice"
    stored = by_stored_name(queries)
    if len(stored) > MOST_VALUES:
        yield f"questions, rows and ranked options together may number {MOST_VALUES}"
    if too_long := [name for name in stored if len(name) > longest_name]:
        yield (
            f"{listing(too_long, most=1)} is stored as a name, which may have {longest_name} "
            "characters; shorten the option or the question's name"
        )
    earlier: dict[str, Query] = {}
    for query in queries:
        if query.condition and (fault := condition_fault(query.condition, earlier)):
            yield f"the `if` of {query.name!r}: {fault}"
        earlier |= by_stored_name([query])


def condition_fault(condition: Condition, earlier: dict[str, Query]) -> str:
    name = condition.question
    if name not in earlier:
        known = f", only {listing(earlier)}" if earlier else ""
        return f"no earlier question or row is called {name!r}{known}"
    source = earlier[name]
    if source.type == "text":
        return f"{name!r} is free text, which nothing can depend on"
    if not condition.among:
        return "" if source.is_numeric else f"{name!r} is not a number, so use `is`"
    if source.type == "ranking" or not source.options:
        return f"use `above` or `below` with {name!r}, whose answer is stored as a number"
    if unknown := [option for option in condition.among if option not in source.options]:
        return f"{listing(unknown)} is not among the options of {name!r}"
    return ""


def follow_up_faults(queries: list[Query]) -> Iterator[str]:
    """Of the questions that follow each trial."""
    yield from list_faults(queries, LONGEST_MEASURE)
    if checks := [query.name for query in queries if query.correct or query.screens]:
        yield f"{listing(checks)} checks or screens people, which only a questionnaire can do"
