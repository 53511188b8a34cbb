"""Reads an answer key, and finds the column of each of its questions."""

from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from analysis.tables.columns import optional_column, read_labels, required_cells
from analysis.tables.responses import Responses
from explainers.common.errors import InputError, listing
from explainers.common.sheets import find_column


@dataclass(frozen=True)
class Question:
    """One row of the key."""

    column: str
    truth: str
    block: str
    order: str  # of several choices in a cell: "any", "exact", or empty if the answers must show it


def read_key(key: pd.DataFrame, responses: Responses) -> list[Question]:
    try:
        items = required_cells(key[find_column(key, "item")])
        truths = read_labels(key[find_column(key, "answer")])
    except InputError as error:
        raise InputError(f"The key needs the columns 'item' and 'answer'. {error}") from error
    if key.empty:
        raise InputError("The key has no rows below its header.")
    unanswered = items[truths == ""]
    if not unanswered.empty:
        raise InputError(f"The key has no answer for {listing(unanswered)}.")
    blocks = optional_column(key, "block")
    orders = optional_column(key, "order").str.lower()
    unknown = orders[~orders.isin(["", "any", "exact"])]
    if not unknown.empty:
        raise InputError(f"The key's `order` must be any or exact, not {listing(unknown)}.")
    questions: dict[tuple[str, str], Question] = {}
    for line, column in sorted(columns_by_line(items, responses).items()):
        if (column, blocks[line]) in questions:
            raise InputError(f"Line {line} of the key names the column {column!r} a second time.")
        questions[column, blocks[line]] = Question(column, truths[line], blocks[line], orders[line])
    return list(questions.values())


def columns_by_line(items: pd.Series, responses: Responses) -> dict[int, str]:
    """Rows that name several questions with the same text take them in order."""
    lines_by_columns: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for line, item in items.items():
        columns = responses.columns_called(item) or [find_column(responses.table, item)]
        lines_by_columns[tuple(columns)].append(line)
    found: dict[int, str] = {}
    for named, lines in lines_by_columns.items():
        if len(named) == 1:
            found |= dict.fromkeys(lines, named[0])
        elif len(named) == len(lines):
            found |= zip(lines, named, strict=True)
        else:
            raise InputError(
                f"{len(named)} questions have the text {items[lines[0]]!r}, and the key has it in "
                f"{len(lines)} of its rows, first on line {lines[0]}. Give each a row, in the "
                f"order of their columns, or name the columns: {listing(named, most=4)}."
            )
    return found
