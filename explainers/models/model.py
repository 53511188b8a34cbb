"""A trained model: it takes values as people read them, and says how uncertain it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from explainers.common.progress import Progress
from explainers.common.vocabulary import Kind
from explainers.data.dataset import Dataset
from explainers.data.schema import Picture, Table, class_count
from explainers.models import bnn
from explainers.models.codecs.base import Codec
from explainers.models.codecs.picture import PictureCodec
from explainers.models.codecs.table import TableCodec
from explainers.models.device import fitting, in_batches
from explainers.models.own import adopt
from explainers.models.posterior import Posterior, Scale
from explainers.models.uncertainty import prediction, uncertainty
from explainers.models.vae import VAE
from explainers.training.presets import Preset


@dataclass(frozen=True)
class Model:
    codec: Codec
    posterior: Posterior
    vae: VAE
    regression: bool
    scale: Scale

    @property
    def device(self) -> torch.device:
        return self.codec.feature_of.device

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=self.codec.dtype, device=self.device)

    @torch.no_grad()
    def ask(self, values: Tensor, read: Callable[[Tensor], Tensor]) -> Tensor:
        """Reads all samples' outputs in float64: epistemic entropy is a small difference."""
        return in_batches(
            lambda rows: read(self.posterior(self.codec.encode(values[rows])).double()),
            len(values),
            128 if self.device.type == "cpu" else 8192,  # on a CPU, what fits the cache
        )

    def measure(self, outputs: Tensor, kind: Kind) -> Tensor:
        """In nats, or in the target's units."""
        return uncertainty(outputs, kind, self.regression) * self.scale.sd

    def uncertainty(self, values: Tensor, kind: Kind) -> Tensor:
        return self.ask(values, lambda outputs: self.measure(outputs, kind))

    def predict(self, values: Tensor) -> Tensor:
        """(n, classes) probabilities, or (n, 1) numbers in the target's units."""
        predicted = self.ask(values, lambda outputs: prediction(outputs, self.regression))
        return predicted * self.scale.sd + self.scale.mean


def make_codec(space: Table | Picture, preset: Preset) -> TableCodec | PictureCodec:
    return TableCodec(space, preset.vae.noise) if isinstance(space, Table) else PictureCodec(space)


def train(
    data: Dataset,
    preset: Preset,
    device: torch.device,
    progress: Progress,
    own: Sequence[nn.Module] | Posterior | None = None,
) -> Model:
    """`own` is the researcher's ensemble, to use in place of a sampled BNN."""
    codec = make_codec(data.space, preset)
    codec.fit(data.train.values, data.limits)
    codec.to(device)
    classes = class_count(data.target)
    raw = data.train.targets
    scale = Scale() if classes else Scale(float(raw.mean()), float(raw.std() or 1))
    values = torch.tensor(data.train.values, device=device)
    targets = torch.tensor((raw - scale.mean) / scale.sd, dtype=torch.float32, device=device)

    def batches(size: int, reach: int = 0) -> tuple[Tensor, Tensor]:
        rows = torch.randint(len(values), (size,), device=device)
        return codec.encode(codec.jitter(values[rows], reach)), targets[rows]

    def sample(batch: int) -> Posterior:
        plan = preset.bnn.model_copy(update={"batch": batch})
        shifted = partial(batches, reach=plan.shift)
        return bnn.sample(shifted, len(values), classes or 2, not classes, plan, progress)

    def autoencode(batch: int) -> VAE:
        vae = VAE(codec, preset.vae, classes).to(device)
        vae.fit(batches, preset.vae.model_copy(update={"batch": batch}), progress)
        return vae

    if own is None:
        own = fitting(sample, preset.bnn.batch)
    posterior = own if isinstance(own, Posterior) else adopt(own, codec, scale, classes)
    return Model(codec, posterior, fitting(autoencode, preset.vae.batch), not classes, scale)
