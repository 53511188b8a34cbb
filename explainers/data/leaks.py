"""Finds features that give the target away."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from explainers.data.dataset import Dataset, evenly_sampled
from explainers.data.features import Category

MOST_ROWS = 5_000
# The share of a constant guess's error that one feature must remove to be a leak.
LEAK_OF_A_CLASS = 0.85
LEAK_OF_A_NUMBER = 0.95


def leak_warnings(data: Dataset) -> list[str]:
    """Warns of each feature that alone removes nearly all the error of a constant guess."""
    train = data.train[evenly_sampled(np.arange(len(data.train)), MOST_ROWS)]
    test = data.test
    if isinstance(data.target, Category):
        tree = DecisionTreeClassifier(max_leaf_nodes=len(data.target.levels) + 8, random_state=0)
        measure = "accuracy"
        baseline = np.unique_counts(test.targets).counts.max() / len(test)
        least_share = LEAK_OF_A_CLASS
    else:
        tree = DecisionTreeRegressor(max_leaf_nodes=32, random_state=0)
        measure = "R²"
        baseline = 0.0
        least_share = LEAK_OF_A_NUMBER
    warnings = []
    for position, name in enumerate(data.space.columns):
        tree.fit(train.values[:, [position]], train.targets)
        score = tree.score(test.values[:, [position]], test.targets)
        if score - baseline > least_share * (1 - baseline):
            warnings.append(
                f"Warning: {name!r} alone all but gives away {data.target.name!r} "
                f"({measure} {score:.2f}). If it is only known "
                "afterwards, leave it out."
            )
    return warnings
