"""Reads files of answers: long tables as they are, and wide ones with the help of an answer key."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.tables.responses import Responses
from analysis.tables.wide import lengthen
from explainers.common.sheets import matching_columns, read_columns, read_sheet


def read_answers(
    files: str | Path | Sequence[str | Path],
    key: str | Path | None = None,
    participant: str = "participant",
    variant: str = "variant",
    sheet: str | None = None,
) -> pd.DataFrame:
    """A long table for `analyze`. Of several files with no variant column, each is one variant."""
    if isinstance(files, str | Path):
        files = [files]
    paths = list(map(Path, files))
    key_table = None if key is None else read_sheet(Path(key))
    notes = [] if key_table is None else [f"The key: {note}" for note in key_table.attrs["notes"]]
    tables = []
    for path in paths:
        columns = read_columns(path, sheet, packs=False, allow_repeats=key is not None)
        table = columns.frame()
        if len(paths) > 1 and not matching_columns(table, variant):
            table[variant] = path.stem
        found = columns.notes
        if key_table is not None:
            responses = Responses(table, columns.descriptions, source=path.stem)
            table = lengthen(responses, key_table, participant, variant)
            # Questions' texts under the header are to be expected.
            found = ([] if responses.is_from_qualtrics else found) + table.attrs["notes"]
        notes += [f"{path.name}: {note}" for note in found]
        tables.append(table)
    answers = tables[0] if len(tables) == 1 else joined(tables)
    answers.attrs["notes"] = notes
    return answers


def joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(tables, ignore_index=True).fillna("")
    separators = {each.attrs.get("separator") for each in tables}
    table.attrs = {"separator": ";"} if ";" in separators else {}  # a sign of decimal commas
    return table.set_axis(table.index + 1)  # messages count lines from 1
