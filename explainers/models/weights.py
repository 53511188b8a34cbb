"""A model as safetensors, and back."""

from collections.abc import Sequence

import torch
from safetensors.torch import load, save
from torch import nn

from explainers.bundle.layout import WEIGHTS
from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from explainers.data.schema import class_count
from explainers.models.model import Model, make_codec
from explainers.models.own import adopt
from explainers.models.posterior import Networks, Posterior, Scale
from explainers.models.vae import VAE
from explainers.training.presets import Preset


def dump(model: Model) -> bytes:
    """The researcher's own networks are left out: storing code would take a pickle."""
    layers = model.posterior.layers if isinstance(model.posterior, Networks) else []
    tensors = model.vae.state_dict() | {f"bnn.{i}": layer for i, layer in enumerate(layers)}
    scale = [model.scale.mean, model.scale.sd]
    tensors["scale"] = torch.tensor(scale, dtype=torch.float64, device="cpu")
    return save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()})


def restore(bundle: Bundle, device: torch.device, own: Sequence[nn.Module] | None) -> Model:
    manifest = bundle.manifest
    if manifest.recipe is None or manifest.concepts:
        raise InputError("Only a bundle that `explain` wrote holds a model to ask about new rows.")
    preset, classes = (
        Preset.model_validate(manifest.recipe["settings"]),
        class_count(manifest.require_target()),
    )
    tensors = load(bundle.files[WEIGHTS])
    count = sum(name.startswith("bnn.") for name in tensors)
    layers = [tensors.pop(f"bnn.{i}").to(device) for i in range(count)]
    scale = Scale(*tensors.pop("scale").tolist())
    vae = VAE(make_codec(manifest.space, preset), preset.vae, classes)
    vae.load_state_dict(tensors)
    vae.to(device).eval().requires_grad_(False)
    posterior: Posterior = Networks(layers, not classes)
    if not layers:
        if own is None:
            raise InputError(
                "This bundle explains your own networks: pass them as load(model=...)."
            )
        posterior = adopt(own, vae.codec, scale, classes)
    return Model(vae.codec, posterior, vae, not classes, scale)
