"""Counts the changed rows that break a dependency of the training rows.

It shares no code with `explainers.data.rules`, and asks for less evidence, so it also counts
patterns that the product takes for chance.
"""

import itertools

import numpy as np

ROWS_PER_VALUE = 3  # on average, in a column that determines another
SUPPORT = 20  # rows behind "this value always goes with that one"
USUAL = 0.5  # a value that more rows than this have is implied by chance too easily
SWAPPED = 0.1  # the share of random pairs that must break "a is never above b"


def broken(train, items, changed):
    """For each dependency, by its description, which of the changed rows newly break it."""
    return {
        name: np.asarray(breaks(changed) & ~breaks(items)) for name, breaks in dependencies(train)
    }


def dependencies(train):
    for first, second in itertools.permutations(train, 2):
        yield from implications(train, first, second)
    numeric = train.select_dtypes("number")
    shuffled = numeric.sample(frac=1, random_state=0).set_axis(numeric.index)
    for a, b in itertools.permutations(numeric, 2):
        if not (train[a] > train[b]).any() and (train[a] > shuffled[b]).mean() > SWAPPED:
            yield f"{a} <= {b}", lambda rows, a=a, b=b: rows[a] > rows[b]
    for a, b in itertools.combinations(numeric, 2):
        for total in numeric.columns.drop([a, b]):
            rest = (train[total] - train[a] - train[b]).dropna()
            if len(rest) > SUPPORT and np.ptp(rest) < 1e-6:
                yield f"{total} = {a} + {b}", off_by(total, a, b, rest.iloc[0])


def off_by(total, a, b, constant):
    return lambda rows: (rows[total] - rows[a] - rows[b] - constant).abs() > 1e-6


def implications(train, first, second):
    groups = train.dropna(subset=[first, second]).groupby(first)[second]
    table = groups.agg(["nunique", "size", "first"])
    if table.empty:
        return
    if (table["nunique"] == 1).all() and table["size"].mean() >= ROWS_PER_VALUE:
        name = f"{first} determines {second}"
    else:
        name = f"values of {first} imply one of {second}"
        shares = table["first"].map(train[second].value_counts(normalize=True))
        table = table[(table["nunique"] == 1) & (table["size"] >= SUPPORT) & (shares <= USUAL)]

    def breaks(rows):
        expected = rows[first].map(table["first"])
        return expected.notna() & rows[second].notna() & (expected != rows[second])

    if len(table):
        yield name, breaks
