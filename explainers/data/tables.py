"""From a table of text to a dataset."""

from dataclasses import replace

import numpy as np
import pandas as pd

from explainers.common.cells import decimal_mark
from explainers.common.errors import InputError, listing
from explainers.common.sheets import find_column
from explainers.data.columns import Inferred, infer
from explainers.data.dataset import FEWEST_ROWS, Dataset, Rows, hold_out
from explainers.data.options import Column, DataOptions
from explainers.data.schema import Category, Table, parse_column

MOST_INCOMPLETE = 0.2  # leaving out more rows than this would describe another population


def dataset(name: str, text: pd.DataFrame, options: DataOptions) -> Dataset:
    if options.target is None:
        raise InputError(f"Name the column to predict with --target: {listing(text.columns)}.")
    target = find_column(text, options.target)
    said = {find_column(text, name): column for name, column in options.columns.items()}
    split = find_column(text, options.test_column) if options.test_column else None
    labelled = text[text[target] != ""]
    if len(labelled) < FEWEST_ROWS:
        raise InputError(
            f"{len(labelled)} rows have a value for {target!r}; a model needs {FEWEST_ROWS} "
            "or more."
        )

    columns, notes = read_columns(labelled, said, target, split, options.decimal)
    if len(columns) < 2:
        raise InputError(" ".join([f"No column is left to predict {target!r} from.", *notes]))
    cells = pd.DataFrame({name: column.text for name, column in columns.items()}, text.index)
    complete = complete_rows(cells, labelled.index, target, notes)
    cells = cells[complete]
    outcome = columns.pop(target).feature
    space = Table(features=[column.feature for column in columns.values()])
    rows = Rows(np.flatnonzero(complete), space.values(cells), parse_column(outcome, cells[target]))
    is_test = (
        marked_rows(text[split][complete]) if split else hold_out(len(rows), options.test_share)
    )
    data = Dataset(
        name=name,
        space=space,
        target=outcome,
        train=rows[~is_test],
        test=rows[is_test],
        contents=cells.loc[is_test, space.columns].to_numpy().tolist(),
        about=options.about
        or f"The AI looks at the details of a case and predicts “{outcome.label}”.",
        noun=options.noun or "Case",
        limits={name: column for name, column in said.items() if name in columns},
    )
    return replace(data, notes=notes + giveaways(data, space))


def read_columns(
    text: pd.DataFrame, said: dict[str, Column], target: str, split: str | None, decimal: str | None
) -> tuple[dict[str, Inferred], list[str]]:
    decimal = decimal or decimal_mark(text)
    columns, notes = {}, []
    for name in text.columns:
        column = said.get(name, Column())
        if name != target and (column.type == "ignore" or name == split):
            continue
        found = infer(text[name], column, decimal)
        if isinstance(found, Inferred) and found.text.nunique() < 2:
            found = "it is the same in every row"
        if isinstance(found, Inferred):
            columns[name] = found
        elif name == target:
            raise InputError(f"Column {name!r} can't be the target: {found}.")
        else:
            notes.append(f"Column {name!r} is left out: {found}.")
    return columns, notes


def complete_rows(
    cells: pd.DataFrame, labelled: pd.Index, target: str, notes: list[str]
) -> np.ndarray:
    """Marks the rows with no number missing. Filling one in would show people an invented value."""
    complete = cells.notna().all(axis=1).to_numpy()
    gaps = cells.loc[labelled].isna().sum()
    gaps[target] = cells[target].isna().sum()
    where = ", ".join(f"{name!r} ({count:,})" for name, count in gaps[gaps > 0].items())
    if complete.sum() < (1 - MOST_INCOMPLETE) * cells[target].count():
        raise InputError(
            f"{1 - complete.mean():.0%} of the rows have missing values, in {where}. "
            "Fill them in, or leave those columns out with --ignore."
        )
    if where:
        notes.append(f"{(~complete).sum():,} rows are left out for missing values in {where}.")
    return complete


def marked_rows(column: pd.Series) -> np.ndarray:
    marks = column.str.lower()
    is_test = marks.isin(["1", "true", "yes", "test"])
    if len(odd := column[~is_test & ~marks.isin(["0", "false", "no", "train"])]):
        raise InputError(f"Column {column.name!r} must say train or test, not {odd.iloc[0]!r}.")
    if min(is_test.sum(), (~is_test).sum()) < 10:
        raise InputError(f"Column {column.name!r} must mark at least 10 train and 10 test rows.")
    return is_test.to_numpy()


def giveaways(data: Dataset, space: Table) -> list[str]:
    """Warns of each feature that alone removes nearly all the error of a constant guess."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor  # slow to import

    train, test = data.train[np.arange(len(data.train))[:: 1 + len(data.train) // 5000]], data.test
    if isinstance(data.target, Category):
        tree = DecisionTreeClassifier(max_leaf_nodes=len(data.target.levels) + 8, random_state=0)
        constant, bar = np.unique_counts(test.targets).counts.max() / len(test), 0.85
    else:
        tree, constant, bar = DecisionTreeRegressor(max_leaf_nodes=32, random_state=0), 0.0, 0.95
    warnings = []
    for i, name in enumerate(space.columns):
        tree.fit(train.values[:, [i]], train.targets)
        score = tree.score(test.values[:, [i]], test.targets)
        if score - constant > bar * (1 - constant):
            warnings.append(
                f"Warning: {name!r} alone all but gives away {data.target.name!r} "
                f"({'accuracy' if constant else 'R²'} {score:.2f}). If it is only known "
                "afterwards, leave it out with --ignore."
            )
    return warnings
