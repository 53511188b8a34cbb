"""SHAP's `Explanation`, of a table, of texts or of images."""

import re
from typing import Any

import numpy as np
import pandas as pd

from explainers.common.errors import InputError
from explainers.external.from_arrays import by_output, split
from explainers.external.weights import Weights, as_numbers

UNNAMED = re.compile(r"(Feature|Output) \d+")


def is_explanation(values: Any) -> bool:
    return all(hasattr(values, name) for name in ["values", "base_values", "data"])


def read(explanation: Any, of_images: bool) -> Weights:
    if len(explanation.shape) < 2:
        raise InputError("it explains one row. Pass the Explanation of all the items")
    bases = explanation.base_values
    common: dict[str, Any] = {
        "output_names": given_names(explanation.output_names),
        "are_additive": True,
        "bases": None if bases is None else as_numbers(bases),
    }
    data = explanation.data
    if isinstance(data, tuple | list) and all(isinstance(token, str) for token in data[0]):
        weights = [split(as_numbers(row)) for row in explanation.values]
        return Weights(weights, tokens=[list(tokens) for tokens in data], **common)
    weights = by_output(as_numbers(explanation.values), of_images)
    if Weights(weights).are_maps:
        return Weights(weights, images=None if data is None else list(as_numbers(data)), **common)
    if hasattr(data, "toarray"):
        data = data.toarray()
    frame = None if data is None else pd.DataFrame(np.asarray(data))
    return Weights(weights, names=given_names(explanation.feature_names), data=frame, **common)


def given_names(names: Any) -> list[str] | None:
    """None where SHAP made them up, or has others for each row."""
    if names is None or np.ndim(names) != 1:
        return None
    texts = list(map(str, names))
    return None if all(map(UNNAMED.fullmatch, texts)) else texts
