"""What turns an input into features: nothing for a table, a small CNN, or a pretrained model."""

import hashlib
import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import platformdirs
import torch
from PIL import Image
from safetensors.torch import load_file, save
from torch import Tensor, nn

from explainers.common.errors import InputError
from explainers.common.files import replacing
from explainers.common.progress import Progress
from explainers.concepts.dataset import ConceptData
from explainers.concepts.recipe import ConceptRecipe
from explainers.data.schema import Table
from explainers.models.device import in_batches
from explainers.models.vae import channels_last

DEFAULT = "facebook/dinov2-small"
SMALL_CNN = "small-cnn"
SMALL_CNN_SIDE = 64


@dataclass(frozen=True)
class Backbone:
    name: str
    inputs: Callable[[np.ndarray], Tensor]  # positions of items -> a batch on the device
    network: nn.Module  # each set-up trains its own copy; nn.Identity where nothing is trained
    learning_rate: float = 0.0


class Pooled(nn.Module):
    """A transformers vision model, as one vector for each image."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Tensor) -> Tensor:
        hidden = self.model(pixel_values=pixels).last_hidden_state
        if hidden.ndim == 4:  # a CNN's feature maps
            return hidden.mean((2, 3))
        return hidden[:, 0]  # a transformer's class token


class Pretrained(NamedTuple):
    processor: Any  # turns images into the model's pixels
    model: nn.Module


def standardised(features: Tensor, data: ConceptData) -> Tensor:
    """(items, features), on the scale of the training items."""
    train = features[torch.tensor(~data.is_test, device=features.device)]
    return (features - train.mean(0)) / (train.std(0) + 0.01 * train.std())


def backbone(
    data: ConceptData, recipe: ConceptRecipe, device: torch.device, progress: Progress
) -> Backbone:
    if isinstance(data.space, Table):
        values = data.space.unpack(pd.Series(data.contents))
        points = data.space.points(values, scale=values)
        features = standardised(torch.tensor(points, dtype=torch.float32, device=device), data)
        return Backbone("none", lambda rows: features[rows], nn.Identity())
    name = recipe.backbone or (SMALL_CNN if data.space.ink else DEFAULT)
    if name == SMALL_CNN:
        return small_cnn(data, device)
    loaded = pretrained(name)
    network = Pooled(loaded.model).to(device).eval()

    def pixels(rows: np.ndarray) -> Tensor:
        images = [Image.open(io.BytesIO(data.contents[row])).convert("RGB") for row in rows]
        processed = loaded.processor(images, return_tensors="pt")
        return torch.as_tensor(processed["pixel_values"]).to(device)

    if recipe.fine_tune:
        return Backbone(name, pixels, network, 2e-5)
    features = standardised(cached_features(network, pixels, data, progress).to(device), data)
    return Backbone(name, lambda rows: features[rows], nn.Identity())


def pretrained(name: str) -> Pretrained:
    try:
        import transformers  # an optional extra, so it can't be imported at the top
    except ImportError as error:
        raise InputError(
            'Pretrained backbones need an extra: pip install ".[vision]" in the clone.'
        ) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModel.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False
        )
        processor = transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The backbone {name!r} can't be loaded from a folder or the hub: "
            f"{str(error).splitlines()[0]}"
        ) from error
    return Pretrained(processor, model)


@torch.no_grad()
def cached_features(
    network: nn.Module,
    pixels: Callable[[np.ndarray], Tensor],
    data: ConceptData,
    progress: Progress,
) -> Tensor:
    """Features on disk, under a hash of the weights, the preprocessing and the images."""
    rows = np.arange(len(data.contents))
    key = hashlib.sha256()
    for tensor in [*network.state_dict().values(), pixels(rows[:1])]:
        key.update(tensor.cpu().numpy().tobytes())
    for content in data.contents:
        key.update(content)
    folder = platformdirs.user_cache_path("studyplatform") / "features"
    path = folder / f"{key.hexdigest()}.safetensors"

    def batch(part: slice) -> Tensor:
        progress("Reading the images", part.start / len(rows))
        return torch.as_tensor(network(pixels(rows[part]))).cpu()

    if not path.exists():
        with replacing(path) as file:
            file.write(save({"features": in_batches(batch, len(rows), 16).contiguous()}))
    return load_file(path)["features"]


def small_cnn(data: ConceptData, device: torch.device) -> Backbone:
    """Trained from scratch: for small, plain images, and with nothing to download."""
    images: list[Any] = [Image.open(io.BytesIO(content)) for content in data.contents]
    if len({image.size for image in images}) > 1 or min(images[0].size) > SMALL_CNN_SIDE:
        images = [image.resize((SMALL_CNN_SIDE, SMALL_CNN_SIDE)) for image in images]
    arrays = np.array([np.atleast_3d(image) for image in images])
    pixels = torch.tensor(arrays, device=device).permute(0, 3, 1, 2)  # (n, channels, height, width)

    def layer(inputs: int, outputs: int, size: int) -> list[nn.Module]:
        return [nn.Conv2d(inputs, outputs, size, 2, size // 2), nn.BatchNorm2d(outputs), nn.ReLU()]

    layers = [*layer(pixels.shape[1], 16, 5), *layer(16, 32, 3), *layer(32, 16, 3), nn.Flatten()]
    network = channels_last(nn.Sequential(*layers).to(device))
    return Backbone(SMALL_CNN, lambda rows: pixels[rows] / 255, network, 4e-3)
