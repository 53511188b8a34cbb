"""`explain` from Python, and the data for a researcher's own networks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn

from explainers.bundle.writer import check_destination, save
from explainers.common.errors import InputError, validated
from explainers.common.progress import Progress, silent
from explainers.data import sources
from explainers.data.dataset import Dataset
from explainers.data.features import Category
from explainers.data.options import DataOptions
from explainers.models.batches import Batch
from explainers.models.device import choose_device
from explainers.models.model import fitted_codec
from explainers.training.pipeline import make_bundle
from explainers.training.recipe import Recipe
from explainers.training.run import Run


def read_data(source: sources.Source, **options: Any) -> Dataset:
    """Reads DATA as `explain` would. The options are a recipe's fields about the data."""
    return sources.read(source, validated(DataOptions, options))


def training_tensors(data: Dataset) -> Batch:
    """The training rows as your own networks must take them, and their targets in their units."""
    codec = fitted_codec(data, Recipe().settings(data.space.material).vae)
    inputs = codec.natural(codec.encode(torch.tensor(data.train.values)))
    dtype = torch.long if isinstance(data.target, Category) else torch.float32
    return Batch(inputs, torch.tensor(data.train.targets, dtype=dtype))


def explain(
    data: sources.Source | Dataset,
    out: str | Path,
    *,
    model: Sequence[nn.Module] | None = None,
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress = silent,
    **fields: Any,
) -> Run:
    """Trains on `data`, explains it and writes the bundle to `out`. `fields` are a recipe's."""
    recipe = validated(Recipe, fields)
    chosen_device = choose_device(device)
    if isinstance(data, Dataset) and fields.keys() & DataOptions.model_fields:
        raise InputError("This dataset is already read. Give options about it to `read_data`.")
    check_destination(Path(out), overwrite)
    dataset = data if isinstance(data, Dataset) else sources.read(data, recipe)
    bundle = make_bundle(dataset, recipe, chosen_device, progress, model)
    save(bundle, Path(out), overwrite)
    return Run(bundle, chosen_device, model)
