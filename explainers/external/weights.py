"""Any library's attributions in one form, before they are matched with the items."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from explainers.common.errors import InputError

ONLY = -1  # in place of an output's position: there is just one, and nothing says which


@dataclass(frozen=True)
class Weights:
    """Each field has an entry for each explained row, apart from the names.

    A row's weights for one output are (features,), (tokens,) or (height, width).
    """

    by_output: list[dict[int, np.ndarray]]
    output_names: list[str] | None = None
    are_additive: bool = False  # whether they add up to the output, less a base value
    bases: np.ndarray | None = None  # (rows,) or (rows, outputs)
    observed: np.ndarray | None = None  # what the explained model gave: (rows,) or (rows, classes)

    # What was explained, if the library kept it:
    names: list[str] | None = None
    data: pd.DataFrame | None = None  # by position; missing where it isn't known
    rounding: float = 0  # by which `data` may be off
    tokens: list[list[str]] | None = None
    images: list[np.ndarray] | None = None

    def __len__(self) -> int:
        return len(self.by_output)

    @property
    def are_maps(self) -> bool:
        return next(iter(self.by_output[0].values())).ndim == 2


def as_numbers(values: Any) -> np.ndarray:
    """From an array, nested lists or a tensor."""
    if hasattr(values, "detach"):
        values = values.detach().cpu().double()
        return values.numpy()
    try:
        return np.asarray(values, float)
    except (ValueError, TypeError) as error:
        raise InputError(
            "it is no DataFrame, array or tensor of numbers, SHAP Explanation, or list of LIME's "
            "explanations"
        ) from error
