"""Reads files of answers: long tables as they are, and wide ones with the help of an answer key."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.tables.answers import labels, optional
from explainers.common.cells import level_key, per_distinct
from explainers.common.errors import InputError, listing
from explainers.common.sheets import find_column, matching_columns, read_sheet


def read_answers(
    files: str | Path | Sequence[str | Path],
    key: str | Path | None = None,
    participant: str = "participant",
    variant: str = "variant",
    sheet: str | None = None,
) -> pd.DataFrame:
    """A long table for `analyze`. Of several files with no variant column, each is one variant."""
    paths = [Path(files)] if isinstance(files, str | Path) else [Path(file) for file in files]
    tables = []
    for path in paths:
        table = read_sheet(path, sheet)
        if len(paths) > 1 and not matching_columns(table, variant):
            table[variant] = path.stem
        if key is not None:
            table = lengthen(table, read_sheet(Path(key)), participant, variant, path.stem)
        tables.append(table)
    if len(tables) == 1:
        return tables[0]
    joined = pd.concat(tables, ignore_index=True).fillna("")
    return joined.set_axis(joined.index + 1)


def without_qualtrics_rows(wide: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Qualtrics puts each question's text and an import id under the header. Returns the texts."""
    marks = wide.head(2).apply(lambda row: row.str.contains('"ImportId"').any(), axis=1).tolist()
    if True not in marks:
        return wide, {}
    return wide.iloc[marks.index(True) + 1 :], {
        text: str(name) for name, text in wide.iloc[0].items()
    }


def lengthen(
    wide: pd.DataFrame, key: pd.DataFrame, participant: str, variant: str, source: str
) -> pd.DataFrame:
    """One row for each person becomes one for each answer, scored against the key."""
    wide, by_text = without_qualtrics_rows(wide)
    named = matching_columns(wide, participant) or matching_columns(wide, "ResponseId")
    if participant != "participant":
        named = [find_column(wide, participant)]
    people = pd.DataFrame({variant: wide[find_column(wide, variant)]})
    people[participant] = wide[named[0]] if named else f"{source} line " + wide.index.astype("str")
    people["excluded"] = optional(wide, "excluded")
    people.loc[optional(wide, "Finished").str.lower().isin(["0", "false"]), "excluded"] = (
        "not finished"
    )
    people.loc[optional(wide, "DistributionChannel").isin(["preview", "test"]), "excluded"] = (
        "preview"
    )
    people = wide.drop(columns=people.columns, errors="ignore").join(people)

    items, truths = key[find_column(key, "item")], labels(key[find_column(key, "answer")])
    if len(blank := items[truths == ""]):
        raise InputError(f"The key has no answer for {listing(blank)}.")
    columns = [find_column(wide, by_text.get(item, item)) for item in items]
    people = people.drop(columns=[name for name in columns if name not in (variant, participant)])
    parts = []
    for column, truth, block in zip(columns, truths, optional(key, "block"), strict=True):
        given = labels(wide[column])
        correct = (per_distinct(given, level_key) == level_key(truth)).astype("str")
        scored = {"answer": given, "truth": truth, "correct": correct.where(given != "", "")}
        parts.append(people.assign(item=column, block=block, **scored))
    long = pd.concat(parts)
    if not per_distinct(long["answer"], level_key).isin(truths.map(level_key)).any():
        raise InputError(
            f"No answer is spelled like the key's. The key has {listing(truths.unique())}; "
            f"the answers are {listing(long['answer'].unique())}."
        )
    return long.set_axis(pd.RangeIndex(1, len(long) + 1))
