"""From a table of text to a dataset."""

from dataclasses import replace

import numpy as np
import pandas as pd

from explainers.common.errors import InputError, listing
from explainers.common.sheets import find_column
from explainers.data.columns import infer_table
from explainers.data.dataset import FEWEST_ROWS, Dataset, Rows, hold_out, marked_rows
from explainers.data.leaks import leak_warnings
from explainers.data.options import Column, DataOptions
from explainers.data.schema import Table, parse_column

MOST_INCOMPLETE = 0.2  # leaving out more rows than this would describe another population


def dataset(name: str, text: pd.DataFrame, options: DataOptions) -> Dataset:
    if options.target is None:
        raise InputError(f"Name the column to predict with --target: {listing(text.columns)}.")
    target = find_column(text, options.target)
    given = {find_column(text, key): column for key, column in options.columns.items()}
    split = find_column(text, options.test_column) if options.test_column else None
    labelled = text[text[target] != ""]
    if len(labelled) < FEWEST_ROWS:
        raise InputError(
            f"{len(labelled)} rows have a value for {target!r}; a model needs {FEWEST_ROWS} "
            "or more."
        )

    ignored = {split: Column(type="ignore")} if split and split != target else {}
    inferred = infer_table(labelled, given | ignored, target, options.decimal)
    space = Table(features=inferred.features(without=target))
    if not space.features:
        problem = f"No column is left to predict {target!r} from."
        raise InputError(" ".join([problem, *inferred.notes]))
    outcome = inferred.columns[target].feature

    cells = inferred.cells(text.index)
    is_complete = cells.notna().all(axis=1).to_numpy()
    notes = inferred.notes + incomplete_row_notes(cells, is_complete, labelled.index, target)
    cells = cells[is_complete]
    targets = parse_column(outcome, cells[target])
    rows = Rows(np.flatnonzero(is_complete), space.values(cells), targets)
    if split:
        is_test = marked_rows(text[split][is_complete])
    else:
        is_test = hold_out(len(rows), options.test_share)

    default_about = f"The AI looks at the details of a case and predicts “{outcome.label}”."
    data = Dataset(
        name=name,
        space=space,
        target=outcome,
        train=rows[~is_test],
        test=rows[is_test],
        contents=cells.loc[is_test, space.columns].to_numpy().tolist(),
        about=options.about or default_about,
        noun=options.noun or "Case",
        limits={key: column for key, column in given.items() if key in space.columns},
    )
    return replace(data, notes=notes + leak_warnings(data))


def incomplete_row_notes(
    cells: pd.DataFrame, is_complete: np.ndarray, labelled: pd.Index, target: str
) -> list[str]:
    """Rows with a number missing are left out: filling it in would show an invented value."""
    missing = cells.loc[labelled].isna().sum()
    missing[target] = cells[target].isna().sum()
    where = ", ".join(f"{name!r} ({count:,})" for name, count in missing[missing > 0].items())
    if is_complete.sum() < (1 - MOST_INCOMPLETE) * cells[target].count():
        raise InputError(
            f"{1 - is_complete.mean():.0%} of the rows have missing values, in {where}. "
            "Fill them in, or leave those columns out with --ignore."
        )
    if not where:
        return []
    return [f"{(~is_complete).sum():,} rows are left out for missing values in {where}."]
