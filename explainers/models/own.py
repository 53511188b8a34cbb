"""The researcher's own networks, in place of the BNN."""

import copy
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from explainers.common.errors import InputError
from explainers.models.codecs.base import Codec
from explainers.models.posterior import Posterior, Scale

DROPOUTS = (nn.Dropout, nn.Dropout1d, nn.Dropout2d, nn.Dropout3d)


class Ensemble(Posterior):
    def __init__(
        self, members: Sequence[nn.Module], read: Callable[[Tensor], Tensor], scale: Scale | None
    ) -> None:
        """`read` turns inputs into what the members take; `scale` is None for classes."""
        super().__init__()
        self.members, self.read, self.scale = list(members), read, scale

    def __len__(self) -> int:
        return len(self.members)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = self.read(inputs)
        outputs = torch.stack([member(rows) for member in self.members])
        if self.scale is None:
            return outputs
        return torch.stack([outputs[..., 0] - self.scale.mean, outputs[..., 1]], 2) / self.scale.sd

    def subset(self, samples: slice) -> "Ensemble":
        return Ensemble(self.members[samples], self.read, self.scale)


def adopt(members: Sequence[nn.Module], codec: Codec, scale: Scale, classes: int) -> Ensemble:
    """Copies the networks to the codec's device, and checks that they answer as they must."""
    if (
        isinstance(members, nn.Module)
        and not isinstance(members, nn.ModuleList)
        or len(members) < 2
    ):
        raise InputError(
            "`model` must be a list of two or more networks, or `mc_dropout(network)`."
        )
    device = codec.feature_of.device
    copies = copy.deepcopy(nn.ModuleList(members)).to(device).eval().requires_grad_(False)
    example = codec.natural(torch.zeros(2, codec.width, device=device))
    try:
        outputs = copies[0](example)
    except RuntimeError as error:
        raise InputError(
            f"The model fails on inputs of shape {('n', *example.shape[1:])}: {error}"
        ) from error
    if outputs.shape != (2, classes or 2):
        wanted = f"{classes} logits" if classes else "a mean and a standard deviation"
        raise InputError(
            f"The model must give {wanted} for each row; 2 rows gave {tuple(outputs.shape)}."
        )
    if not torch.equal(outputs, copies[0](example)):
        raise InputError("The model's answer varies between calls. Wrap dropout in `mc_dropout`.")
    return Ensemble(list(copies), codec.natural, None if classes else scale)


class FixedMask(nn.Module):
    """Dropout with one mask for every row and call: a verdict must not change on asking again."""

    def __init__(self, dropout: nn.Module, chance: float, seed: int) -> None:
        super().__init__()
        self.channels, self.chance, self.seed = not isinstance(dropout, nn.Dropout), chance, seed
        self.mask: Tensor | None = None

    def forward(self, hidden: Tensor) -> Tensor:
        if self.mask is None or self.mask.device != hidden.device:
            shape = (
                (hidden.shape[1], *[1] * (hidden.ndim - 2)) if self.channels else hidden.shape[1:]
            )
            draws = torch.rand(
                shape, generator=torch.Generator().manual_seed(self.seed), device="cpu"
            )
            self.mask = ((draws >= self.chance) / (1 - self.chance)).to(hidden.device)
        return hidden * self.mask


def mc_dropout(network: nn.Module, samples: int = 50, seed: int = 0) -> list[nn.Module]:
    """An ensemble of views of the network, which share its weights and differ in their masks."""
    layers = [layer for layer in network.modules() if isinstance(layer, DROPOUTS)]
    if not layers:
        raise InputError("The network has no nn.Dropout layer to sample.")
    shared = {id(tensor): tensor for tensor in [*network.parameters(), *network.buffers()]}
    seeds = iter(range(seed * samples * len(layers), (seed + 1) * samples * len(layers)))
    return [
        copy.deepcopy(network, shared | {id(d): FixedMask(d, d.p, next(seeds)) for d in layers})
        for _ in range(samples)
    ]
