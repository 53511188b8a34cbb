"""From a table of text to a dataset. Only one column at a time is held as text."""

from dataclasses import replace

import numpy as np

from explainers.common.errors import InputError, listing
from explainers.common.sheets import Columns, find_column
from explainers.data.dataset import FEWEST_ROWS, Dataset, Rows, hold_out, marked_rows
from explainers.data.inference import Inference, habits_of
from explainers.data.leaks import leak_warnings
from explainers.data.options import DataOptions
from explainers.data.rules.finding import rules_of
from explainers.data.schema import Table

EXACT_TYPES = [np.int8, np.int16, np.float32]  # narrower than a float64, if they lose nothing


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
    if options.test_column:
        split = find_column(table, options.test_column)
        is_test = marked_rows(table[split].iloc[ids])
        inference.record(split, "unused", "it marks the test rows")
    else:
        is_test = hold_out(len(ids), options.test_share)

    features = []
    train_columns = []
    test_columns = []
    test_cells = []
    for column in inference.features(ids):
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
    train = Rows(ids[~is_test], joined(train_columns), targets[~is_test])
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


def narrowed(values: np.ndarray) -> np.ndarray:
    """The very same numbers, in as few bytes as hold them."""
    with np.errstate(invalid="ignore", over="ignore"):
        for dtype in EXACT_TYPES:
            narrow = values.astype(dtype)
            if np.array_equal(narrow, values, equal_nan=True):
                return narrow
    return values


def joined(columns: list[np.ndarray]) -> np.ndarray:
    """A matrix (n, columns). It empties the list as it goes, so that nothing is held twice."""
    dtype = np.result_type(*{column.dtype for column in columns})
    matrix = np.empty((len(columns[0]), len(columns)), dtype, order="F")
    while columns:
        matrix[:, len(columns) - 1] = columns[-1]
        columns.pop()
    return matrix
