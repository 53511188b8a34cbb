"""LIME's explanations, one for each row: of a table, a text or an image."""

from typing import Any

import numpy as np
import pandas as pd

from explainers.common.errors import InputError
from explainers.external.weights import ONLY, Weights

ROUNDING = 0.005  # it keeps a row's values to two decimals


def are_explanations(values: Any) -> bool:
    is_list = isinstance(values, list | tuple | pd.Series) and len(values) > 0
    return is_list and all(hasattr(value, "local_exp") for value in values)


def read(explanations: list[Any]) -> Weights:
    first = explanations[0]
    if hasattr(first, "segments"):
        maps = [over_segments(explanation) for explanation in explanations]
        return Weights(maps, images=[explanation.image for explanation in explanations])
    is_regression = first.mode == "regression"
    observed = [e.predicted_value if is_regression else e.predict_proba for e in explanations]
    common: dict[str, Any] = {
        "observed": np.array(observed, float),
        "output_names": None if is_regression else given_names(first.class_names),
    }
    mappers = [explanation.domain_mapper for explanation in explanations]
    if hasattr(first.domain_mapper, "indexed_string"):
        tokens = [list(mapper.indexed_string.as_list) for mapper in mappers]
        return Weights(list(map(over_tokens, explanations)), tokens=tokens, **common)
    if first.domain_mapper.feature_indexes is not None:
        raise InputError("it explains sparse rows. Give LIME dense ones")
    rows = [explained_row(mapper) for mapper in mappers]
    return Weights(
        list(map(over_features, explanations)),
        names=given_names([name for name, _ in rows[0]]),
        data=pd.DataFrame([[value for _, value in row] for row in rows]),
        rounding=ROUNDING,
        **common,
    )


def given_names(names: list[Any]) -> list[str] | None:
    """None where LIME numbered them."""
    texts = list(map(str, names))
    return None if texts == [str(number) for number in range(len(texts))] else texts


def explained_row(mapper: Any) -> list[tuple[str, str]]:
    """Names and values. It keeps a category as the name `sex=Male` with the value `True`."""
    row = []
    for name, value in zip(mapper.feature_names, mapper.feature_values, strict=True):
        if value == "True":
            name, _, value = name.partition("=")
        row.append((name, value))
    return row


def listed(explanation: Any, size: int) -> dict[int, np.ndarray]:
    """By output: a weight for each of its features, and zero for those that it left out."""
    found = explanation.local_exp
    if getattr(explanation, "mode", None) == "regression":  # under 0, it has them negated
        found = {ONLY: found[1]}
    weights = {int(output): np.zeros(size) for output in found}
    for output, pairs in found.items():
        for feature, weight in pairs:
            weights[output][feature] = weight
    return weights


def over_features(explanation: Any) -> dict[int, np.ndarray]:
    """Unless LIME made ranges of a number, its weight is a slope. The product is its share."""
    row = np.asarray(explanation.domain_mapper.scaled_row)
    return {output: weights * row for output, weights in listed(explanation, len(row)).items()}


def over_tokens(explanation: Any) -> dict[int, np.ndarray]:
    text = explanation.domain_mapper.indexed_string
    spread = {}
    for output, weights in listed(explanation, text.num_words()).items():
        spread[output] = np.zeros(len(text.as_list))
        for places, weight in zip(text.positions, weights, strict=True):
            spread[output][places] = weight
    return spread


def over_segments(explanation: Any) -> dict[int, np.ndarray]:
    segments = explanation.segments
    if segments.min() < 0 or len(np.unique(segments)) != segments.max() + 1:
        raise InputError(
            "its segments aren't numbered from 0 without gaps, so LIME never hid the last one. "
            "With scikit-image's `slic`, pass start_label=0"
        )
    by_segment = listed(explanation, segments.max() + 1)
    return {output: weights[segments] for output, weights in by_segment.items()}
