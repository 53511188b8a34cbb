"""A bundle from Python: its items and explanations in the data's own units, and its model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor, nn

from explainers.bundle.reader import Bundle, open_bundle
from explainers.common.vocabulary import KINDS, Kind
from explainers.data.features import Category
from explainers.data.schema import in_own_units
from explainers.models import weights
from explainers.models.device import choose_device
from explainers.models.model import Model


@dataclass(frozen=True)
class Run:
    bundle: Bundle
    device: torch.device
    own: Sequence[nn.Module] | None = None

    @cached_property
    def model(self) -> Model:
        return weights.restore(self.bundle, self.device, self.own)

    def values(self, frame: pd.DataFrame) -> Tensor:
        """The rows as the model takes them: (n, features)."""
        return self.model.tensor(self.bundle.manifest.space.values(frame))

    def uncertainty(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A column for each kind: in nats for classes, in the target's units for a number."""
        values = self.values(frame)
        columns = {kind: self.model.uncertainty(values, kind).cpu().numpy() for kind in KINDS}
        return pd.DataFrame(columns, frame.index)

    def predict(self, frame: pd.DataFrame) -> pd.Series:
        predicted = self.model.predict(self.values(frame)).cpu().numpy()
        target = self.bundle.manifest.require_target()
        best = predicted.argmax(1) if isinstance(target, Category) else predicted[:, 0]
        return pd.Series(in_own_units(target, best), frame.index, name=target.name)

    def threshold(self, kind: Kind) -> float:
        return self.bundle.threshold(kind)

    def items(self) -> pd.DataFrame:
        """All test items, indexed by their position in the source."""
        frame = self.bundle.manifest.space.frame(self.bundle.values)
        return frame.set_axis(self.bundle.items.index)

    def rejected(self, kind: Kind) -> pd.DataFrame:
        return self.items()[self.bundle.is_rejected(kind)]

    def shown(self, method: str, kind: Kind, rank: int = 0) -> pd.DataFrame:
        """Each rejected row as `method` changes or scores it; missing where it has nothing."""
        space = self.bundle.manifest.space
        index = self.rejected(kind).index
        found = self.bundle.explained(method, kind)
        found = found[found["rank"] == rank]
        is_of_the_whole_model = len(found) > 0 and found["item"].isna().all()
        if is_of_the_whole_model:
            return pd.DataFrame([found["scores"].iloc[0]] * len(index), index, space.columns)
        if self.bundle.manifest.methods[method].form == "attribution":
            frame = pd.DataFrame(list(found["scores"]), columns=space.columns)
        else:
            frame = space.frame(space.unpack(found["content"]))
        return frame.set_axis(found["item"].astype(int)).reindex(index)


def load(
    path: str | Path, *, model: Sequence[nn.Module] | None = None, device: str = "auto"
) -> Run:
    return Run(open_bundle(path), choose_device(device), model)
