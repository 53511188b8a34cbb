"""Reads files of answers: long tables as they are, and wide ones with the help of an answer key."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.tables.wide import lengthen
from explainers.common.sheets import matching_columns, read_sheet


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
    tables = []
    for path in map(Path, files):
        table = read_sheet(path, sheet)
        if len(files) > 1 and not matching_columns(table, variant):
            table[variant] = path.stem
        if key is not None:
            table = lengthen(table, read_sheet(Path(key)), participant, variant, source=path.stem)
        tables.append(table)
    if len(tables) == 1:
        return tables[0]
    joined = pd.concat(tables, ignore_index=True).fillna("")
    return joined.set_axis(joined.index + 1)  # messages count lines from 1
