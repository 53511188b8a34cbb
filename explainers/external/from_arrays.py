"""Bare numbers: Captum's tensors, and the arrays of SHAP's `shap_values`."""

from typing import Any

import numpy as np

from explainers.bundle.attachments import CHANNELS, as_grid
from explainers.common.errors import InputError
from explainers.external.weights import ONLY, Weights, as_numbers


def read(values: Any, rows: int, of_images: bool) -> Weights:
    if isinstance(values, tuple):
        raise InputError("it is a tuple. Pass only the attributions of the input that is shown")
    numbers = as_numbers(values)
    is_by_class = isinstance(values, list) and numbers.ndim > 2 and len(numbers) != rows
    if is_by_class:  # as SHAP returned them before its release 0.45
        numbers = np.moveaxis(numbers, 0, -1)
    if numbers.ndim < 2:
        raise InputError(f"it has the shape {numbers.shape}, but needs a row for each item")
    return Weights(by_output(numbers, of_images), are_additive=True)


def by_output(numbers: np.ndarray, of_images: bool) -> list[dict[int, np.ndarray]]:
    """From (rows, features) or a batch of images, either with a last axis of outputs or without."""
    if of_images and (numbers.ndim > 3 or (numbers.ndim == 3 and is_a_map(numbers.shape[1:]))):
        has_outputs = numbers.ndim == 5
        return [as_maps(row, has_outputs) for row in numbers]
    if numbers.ndim > 3:
        raise InputError(f"it has the shape {numbers.shape}, but the items have no image")
    return [split(row) for row in numbers]


def is_a_map(shape: tuple[int, ...]) -> bool:
    return min(shape) > max(CHANNELS)


def split(row: np.ndarray) -> dict[int, np.ndarray]:
    """(features,) or (features, outputs)."""
    if row.ndim == 1 or row.shape[1] == 1:
        return {ONLY: row.ravel()}
    return dict(enumerate(row.T))


def as_maps(row: np.ndarray, has_outputs: bool) -> dict[int, np.ndarray]:
    try:
        maps = list(map(as_grid, np.moveaxis(row, -1, 0) if has_outputs else [row]))
    except InputError as error:
        raise InputError(f"a heatmap {error}") from error
    return {ONLY: maps[0]} if len(maps) == 1 else dict(enumerate(maps))
