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
from explainers.data.features import class_count
from explainers.data.rules.limits import UNKNOWN
from explainers.data.schema import Picture, Table
from explainers.models import bnn
from explainers.models.batches import Batch
from explainers.models.codecs.base import Codec
from explainers.models.codecs.picture import PictureCodec
from explainers.models.codecs.table import TableCodec
from explainers.models.device import in_batches, within_memory
from explainers.models.own import adopt
from explainers.models.posterior import Posterior, Scale, output_count
from explainers.models.settings import Autoencoding, ModelSettings
from explainers.models.uncertainty import prediction, uncertainty
from explainers.models.vae import VAE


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
        """A missing number becomes UNKNOWN."""
        tensor = torch.tensor(values, dtype=self.codec.dtype, device=self.device)
        return tensor.nan_to_num(UNKNOWN) if isinstance(self.codec, TableCodec) else tensor

    def array(self, values: Tensor) -> np.ndarray:
        """Undoes `tensor`."""
        array = values.double().cpu().numpy()
        return np.where(array == UNKNOWN, np.nan, array)

    @torch.no_grad()
    def ask(self, values: Tensor, read: Callable[[Tensor], Tensor]) -> Tensor:
        """Reads all samples' outputs in float64: epistemic entropy is a small difference."""
        size = 128 if self.device.type == "cpu" else 8192  # on a CPU, what fits the cache

        def batch(rows: slice) -> Tensor:
            outputs = self.posterior(self.codec.encode(values[rows]))
            return read(outputs.double())

        return in_batches(batch, len(values), size)

    def measure(self, outputs: Tensor, kind: Kind) -> Tensor:
        """The uncertainty (n,) of outputs (samples, n, outputs), in nats or the target's units."""
        return uncertainty(outputs, kind, self.regression) * self.scale.sd

    def uncertainty(self, values: Tensor, kind: Kind) -> Tensor:
        """(n, features) -> (n,)."""
        return self.ask(values, lambda outputs: self.measure(outputs, kind))

    def predict(self, values: Tensor) -> Tensor:
        """(n, classes) probabilities, or (n, 1) numbers in the target's units."""
        predicted = self.ask(values, lambda outputs: prediction(outputs, self.regression))
        return predicted * self.scale.sd + self.scale.mean


def make_codec(space: Table | Picture, plan: Autoencoding) -> TableCodec | PictureCodec:
    return TableCodec(space, plan.noise) if isinstance(space, Table) else PictureCodec(space)


def fitted_codec(data: Dataset, plan: Autoencoding) -> Codec:
    codec = make_codec(data.space, plan)
    if isinstance(codec, PictureCodec):
        codec.fit(data.train.values)
    elif data.rules:
        codec.fit(data.train.values, data.rules.limits)
    return codec


def train(
    data: Dataset,
    settings: ModelSettings,
    device: torch.device,
    progress: Progress,
    own: Sequence[nn.Module] | Posterior | None = None,
) -> Model:
    """`own` is the researcher's ensemble, or an earlier posterior, in place of a sampled BNN."""
    codec = fitted_codec(data, settings.vae).to(device)
    classes = class_count(data.target)
    regression = classes == 0
    scale = Scale.of(data.train.targets) if regression else Scale()
    values = torch.as_tensor(data.train.values, device=device)
    standardised = (data.train.targets - scale.mean) / scale.sd
    targets = torch.tensor(standardised, dtype=torch.float32, device=device)

    def batches(size: int, reach: int = 0) -> Batch:
        rows = torch.randint(len(values), (size,), device=device)
        return Batch(codec.encode(codec.jitter(values[rows], reach)), targets[rows])

    def sample_bnn(batch: int) -> Posterior:
        plan = settings.bnn.model_copy(update={"batch": batch})
        shifted = partial(batches, reach=plan.shift)
        return bnn.sample(shifted, len(values), output_count(classes), regression, plan, progress)

    def fit_vae(batch: int) -> VAE:
        vae = VAE(codec, settings.vae, classes).to(device)
        vae.fit(batches, settings.vae.model_copy(update={"batch": batch}), progress)
        return vae

    if own is None:
        posterior = within_memory(sample_bnn, settings.bnn.batch)
    elif isinstance(own, Posterior):
        posterior = own
    else:
        posterior = adopt(own, codec, scale, classes)
    vae = within_memory(fit_vae, settings.vae.batch)
    return Model(codec, posterior, vae, regression, scale)
