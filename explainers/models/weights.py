"""A model as safetensors, and back."""

from collections.abc import Sequence

import torch
from safetensors.torch import load, save
from torch import nn

from explainers.bundle.layout import WEIGHTS
from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from explainers.data.features import class_count
from explainers.models.model import Model, make_codec
from explainers.models.own import adopt
from explainers.models.posterior import Networks, Posterior, Scale, as_layers
from explainers.models.settings import Autoencoding
from explainers.models.vae import VAE


def dump(model: Model) -> bytes:
    """The researcher's own networks are left out: storing code would take a pickle."""
    tensors = model.vae.state_dict()
    if isinstance(model.posterior, Networks):
        parts = [part for layer in model.posterior.layers for part in layer]
        tensors |= {f"bnn.{position}": part for position, part in enumerate(parts)}
    scale = [model.scale.mean, model.scale.sd]
    tensors["scale"] = torch.tensor(scale, dtype=torch.float64, device="cpu")
    return save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()})


def restore(bundle: Bundle, device: torch.device, own: Sequence[nn.Module] | None) -> Model:
    manifest = bundle.manifest
    if manifest.recipe is None or manifest.concepts:
        raise InputError("Only a bundle that `explain` wrote holds a model to ask about new rows.")
    plan = Autoencoding.model_validate(manifest.recipe["settings"]["vae"])
    classes = class_count(manifest.require_target())
    regression = classes == 0
    tensors = load(bundle.files[WEIGHTS])
    part_count = sum(name.startswith("bnn.") for name in tensors)
    parts = [tensors.pop(f"bnn.{position}").to(device) for position in range(part_count)]
    scale = Scale(*tensors.pop("scale").tolist())
    vae = VAE(make_codec(manifest.space, plan), plan, classes)
    vae.load_state_dict(tensors)
    vae.to(device).eval().requires_grad_(False)
    posterior: Posterior
    if parts:
        posterior = Networks(as_layers(parts), regression)
    elif own is not None:
        posterior = adopt(own, vae.codec, scale, classes)
    else:
        raise InputError("This bundle explains your own networks: pass them as load(model=...).")
    return Model(vae.codec, posterior, vae, regression, scale)
