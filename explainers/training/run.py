"""A bundle from Python: its items and explanations in the data's own units, and its model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from torch import Tensor, nn

from explainers.bundle.reader import Bundle, open_bundle
from explainers.bundle.writer import check_destination, save
from explainers.common.errors import InputError, validated
from explainers.common.progress import Progress, silent
from explainers.common.vocabulary import KINDS, Kind
from explainers.data.dataset import Dataset
from explainers.data.options import DataOptions
from explainers.data.schema import Category, in_own_units
from explainers.data.sources import Source, read
from explainers.models import weights
from explainers.models.device import choose_device
from explainers.models.model import Model, make_codec
from explainers.training.pipeline import make_bundle
from explainers.training.recipe import Recipe


@dataclass(frozen=True)
class Run:
    bundle: Bundle
    device: torch.device
    own: Sequence[nn.Module] | None = None

    @cached_property
    def model(self) -> Model:
        return weights.restore(self.bundle, self.device, self.own)

    def uncertainty(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A column for each kind: in nats for classes, in the target's units for a number."""
        values = self.model.tensor(self.bundle.manifest.space.values(frame))
        heights = {kind: self.model.uncertainty(values, kind).cpu().numpy() for kind in KINDS}
        return pd.DataFrame(heights, frame.index)

    def predict(self, frame: pd.DataFrame) -> pd.Series:
        manifest = self.bundle.manifest
        predicted = (
            self.model.predict(self.model.tensor(manifest.space.values(frame))).cpu().numpy()
        )
        target = manifest.require_target()
        best = predicted.argmax(1) if isinstance(target, Category) else predicted[:, 0]
        return pd.Series(in_own_units(target, best), frame.index, name=target.name)

    def threshold(self, kind: Kind) -> float:
        return self.bundle.threshold(kind)

    def items(self) -> pd.DataFrame:
        """All test items, indexed by their position in the source."""
        return self.bundle.manifest.space.frame(self.bundle.values).set_axis(
            self.bundle.items.index
        )

    def rejected(self, kind: Kind) -> pd.DataFrame:
        return self.items()[self.bundle.is_rejected(kind)]

    def shown(self, method: str, kind: Kind, rank: int = 0) -> pd.DataFrame:
        """Each rejected row as `method` changes or scores it; missing where it has nothing."""
        space, index = self.bundle.manifest.space, self.rejected(kind).index
        found = self.bundle.explained(method, kind).query("rank == @rank")
        if self.bundle.manifest.methods[method].form != "attribution":
            frame = space.frame(space.unpack(found["content"]))
        elif len(found) and found["item"].isna().all():
            return pd.DataFrame([found["scores"].iloc[0]] * len(index), index, space.columns)
        else:
            frame = pd.DataFrame(list(found["scores"]), columns=space.columns)
        return frame.set_axis(found["item"].astype(int)).reindex(index)


def load(
    path: str | Path, *, model: Sequence[nn.Module] | None = None, device: str = "auto"
) -> Run:
    return Run(open_bundle(path), choose_device(device), model)


def read_data(source: Source, **options: Any) -> Dataset:
    """Reads DATA as `explain` would. The options are a recipe's fields about the data."""
    return read(source, validated(DataOptions, options))


def training_tensors(data: Dataset) -> tuple[Tensor, Tensor]:
    """The training rows as your own networks must take them, and their targets."""
    codec = make_codec(data.space, Recipe().settings(data.space.material))
    codec.fit(data.train.values, {})
    inputs = codec.natural(codec.encode(torch.tensor(data.train.values)))
    kind = torch.long if isinstance(data.target, Category) else torch.float32
    return inputs, torch.tensor(data.train.targets, dtype=kind)


def explain(
    data: Source | Dataset,
    out: str | Path,
    *,
    model: Sequence[nn.Module] | None = None,
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress = silent,
    **fields: Any,
) -> Run:
    """Trains on `data`, explains it and writes the bundle to `out`. `fields` are a recipe's."""
    recipe, chosen = validated(Recipe, fields), choose_device(device)
    if isinstance(data, Dataset) and fields.keys() & DataOptions.model_fields:
        raise InputError("This dataset is already read. Give options about it to `read_data`.")
    check_destination(Path(out), overwrite)
    dataset = data if isinstance(data, Dataset) else read(data, recipe)
    bundle = make_bundle(dataset, recipe, chosen, progress, model)
    save(bundle, Path(out), overwrite)
    return Run(bundle, chosen, model)
