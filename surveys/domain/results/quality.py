"""The tables of flags, and of what browsers reported."""

from collections.abc import Iterator
from typing import IO

import pandas as pd

from analysis.tables.export import writer_for
from surveys.domain.results.codebook import CODEBOOK
from surveys.domain.results.tables import Piece, Tables
from surveys.domain.taking.flags import flags_of
from surveys.domain.taking.traces import Reported
from surveys.models import Trace
from surveys.studyfile.recording import RECORDED

PERSON = ["participant", "cohort", "variant", "excluded"]
FLAGS = {"flag": "The sign that was found.", "evidence": "What it rests on."}
PAGES = {
    "move": "The form that it came with, counted from 1.",
    "block": "Of the first thing that was entered on that page, if any.",
    "item": "Likewise.",
} | {name: meaning for columns in RECORDED.values() for name, meaning in columns.items()}


def flags(tables: Tables, piece: Piece) -> pd.DataFrame:
    found = flags_of(tables.study, piece.people.index.tolist())
    rows = [[number, *flag] for number in piece.people.index for flag in found[number]]
    return pd.DataFrame(rows, columns=["participant_id", *FLAGS]).astype(
        dict.fromkeys(FLAGS, "str")
    )


def pages(tables: Tables, piece: Piece) -> pd.DataFrame:
    """Those that came with a report."""
    numbers = list(Reported.model_fields)
    keys = ["participant_id", "move"]
    traces = Trace.objects.filter(participant__in=piece.people.index.tolist()).order_by(*keys)
    table = pd.DataFrame(traces.values_list(*keys, *numbers), columns=[*keys, *numbers])
    table = table.astype(dict.fromkeys(keys, "int64") | dict.fromkeys(numbers, "float64"))
    entered = piece.trials.drop_duplicates(keys)[[*keys, "block", "item"]]
    table = table.dropna(how="all", subset=numbers).merge(entered, "left", keys)
    return table.assign(move=table["move"] + 1)[["participant_id", *PAGES]]


TABLES = {"flags": (flags, FLAGS), "pages": (pages, PAGES)}


def write(tables: Tables, name: str, file: IO[bytes], form: str) -> None:
    rows_of, meanings = TABLES[name]

    def pieces() -> Iterator[pd.DataFrame]:
        for piece in tables.pieces():
            rows = rows_of(tables, piece).astype({"participant_id": "int64"})
            table = rows.join(piece.people[PERSON], on="participant_id")
            yield table[[*PERSON, *meanings]].assign(simulated=tables.status["simulated"])

    meant = {column: CODEBOOK[column] for column in [*PERSON, "simulated"]} | meanings
    writer_for(form)(pieces(), file, pd.DataFrame(meant.items(), columns=["column", "meaning"]))
