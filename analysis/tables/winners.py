"""Reads who won a comparison, as people write that: by its side, or by the system's name."""

import numpy as np
import pandas as pd

from explainers.common.cells import level_key
from explainers.common.errors import InputError
from explainers.common.vocabulary import simplified

SIDES = {
    1.0: ["a", "model_a", "system_a", "left", "first"],
    0.0: ["b", "model_b", "system_b", "right", "second"],
    0.5: ["tie", "draw", "equal", "tie (bothbad)", "both_bad"],
}
SCORE_OF = {simplified(word): score for score, words in SIDES.items() for word in words}
NO_VERDICT = ["", "na", "n/a", "#n/a", "nan", "null"]  # "none" may be a system
OWN_WORDS = {"a", "b", "tie"}


def read_winners(
    column: pd.Series, a: np.ndarray, b: np.ndarray, systems: list[str], is_export: bool
) -> np.ndarray:
    """1 where a won, 0 where b did, 0.5 for a tie, and NaN for no verdict.

    `a` and `b` are positions among the systems. A study's export always gives the side.
    """
    cell, distinct = pd.factorize(column)
    words = distinct.tolist()
    number_of = {level_key(name): number for number, name in enumerate(systems)}
    named = np.array([number_of.get(level_key(word), -1) for word in words], int)[cell]
    by_side = np.array([SCORE_OF.get(simplified(word), np.nan) for word in words])[cell]
    by_name = np.select([named == a, named == b, by_side == 0.5], [1, 0, 0.5], np.nan)
    is_blank = np.array([word.lower() in NO_VERDICT for word in words], bool)[cell]

    scores = np.where(np.isnan(by_side), by_name, by_side)
    if (is_unknown := np.isnan(scores) & ~is_blank).any():
        row = is_unknown.argmax()
        raise InputError(
            f"Column {column.name!r} must hold a, b, tie or the name of one of the two systems, "
            f"but line {column.index[row]} has {column.iloc[row]!r}."
        )
    is_known = ~np.isnan(scores)
    are_sides = not np.isnan(by_side[is_known]).any()
    are_names = not np.isnan(by_name[is_known]).any()
    if are_names and not are_sides:
        return by_name
    is_as_documented = set(words) <= OWN_WORDS | {""} and not OWN_WORDS & set(systems)
    is_in_doubt = np.abs(by_side - by_name) > 0
    if is_in_doubt.any() and not (is_export or is_as_documented or (are_sides and not are_names)):
        row = is_in_doubt.argmax()
        raise InputError(
            f"Column {column.name!r}, line {column.index[row]}: {column.iloc[row]!r} could mean "
            "a side or the system of that name. Rename the system, or write left and right."
        )
    return scores
