"""From a table of text to a dataset. Of a long one, one column at a time is held as text."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from explainers.common.errors import InputError, listing
from explainers.common.sheets import Columns, find_column
from explainers.data.dataset import FEWEST_ROWS, Dataset, Rows, hold_out, marked_rows
from explainers.data.inference import Inference, habits_of
from explainers.data.inferred import Inferred
from explainers.data.leaks import leak_warnings
from explainers.data.matrices import matrix_of, narrowed
from explainers.data.options import DataOptions
from explainers.data.rules.finding import rules_of
from explainers.data.schema import Table

SHORT_TABLE = 2000  # rows, in which copies may leave too few different test items


def dataset(name: str, table: Columns, options: DataOptions) -> Dataset:
    if options.target is None:
        raise InputError(
            f"The columns are {listing(table.columns)}. Name the one to predict.", option="target"
        )
    given = {find_column(table, key): column for key, column in options.columns.items()}
    inference = Inference(table, given, habits_of(table, options))
    target = inference.target(find_column(table, options.target))
    ids = np.flatnonzero(target.is_known)
    if len(ids) < FEWEST_ROWS:
        raise InputError(
            f"{len(ids)} rows have a value for {target.feature.name!r}; a model needs "
            f"{FEWEST_ROWS} or more."
        )
    columns: Iterable[Inferred] = inference.features(ids)
    if options.test_column:
        split = find_column(table, options.test_column)
        is_test = marked_rows(table[split].iloc[ids])
        inference.record(split, "unused", "it marks the test rows")
    elif len(ids) <= SHORT_TABLE:
        columns = list(columns)
        is_test = hold_out(len(ids), options.test_share, looks=looks_of(columns, len(ids)))
    else:
        is_test = hold_out(len(ids), options.test_share)

    features = []
    train_columns = []
    test_columns = []
    test_cells = []
    for column in columns:
        values = column.values()
        features.append(column.feature)
        train_columns.append(narrowed(values[~is_test]))
        test_columns.append(values[is_test])
        test_cells.append(column.text(is_test))
    if not features:
        problem = f"No column is left to predict {target.feature.name!r} from."
        raise InputError(" ".join([problem, *inference.notes]))

    space = Table(features=features)
    targets = target.values(ids)
    train = Rows(ids[~is_test], matrix_of(train_columns), targets[~is_test])
    default_about = f"The AI looks at the details of a case and predicts “{target.feature.label}”."
    data = Dataset(
        name=name,
        space=space,
        target=target.feature,
        train=train,
        test=Rows(ids[is_test], np.column_stack(test_columns), targets[is_test]),
        contents=np.column_stack(test_cells).tolist(),
        about=options.about or default_about,
        noun=options.noun or "Case",
        rules=rules_of(space, train.values, given, options.never),
        source_columns=inference.source_columns,
    )
    notes = [*table.notes, *inference.notes]
    if unlabelled := len(table) - len(ids):
        notes.append(f"Rows with no {target.feature.name!r} are left out: {unlabelled:,}.")
    return replace(data, notes=notes + leak_warnings(data))


def looks_of(columns: list[Inferred], rows: int) -> np.ndarray:
    """A number (n,) that is equal for rows with equal cells."""
    codes = np.array([column.codes for column in columns]).reshape(len(columns), rows)
    return np.unique(codes.T, axis=0, return_inverse=True)[1]
