"""The researcher's own networks, in place of the BNN."""

import copy
import itertools
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from explainers.common.errors import InputError
from explainers.models.codecs.base import Codec
from explainers.models.posterior import Posterior, Scale, output_count

DROPOUTS = (nn.Dropout, nn.Dropout1d, nn.Dropout2d, nn.Dropout3d)


class Ensemble(Posterior):
    def __init__(
        self, members: Sequence[nn.Module], read: Callable[[Tensor], Tensor], scale: Scale | None
    ) -> None:
        """`read` turns inputs into what the members take; `scale` is None for classes."""
        super().__init__()
        self.members = list(members)
        self.read = read
        self.scale = scale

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
    is_one_network = isinstance(members, nn.Module) and not isinstance(members, nn.ModuleList)
    if is_one_network or len(members) < 2:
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
    if outputs.shape != (2, output_count(classes)):
        wanted = f"{classes} logits" if classes else "a mean and a standard deviation"
        raise InputError(
            f"The model must give {wanted} for each row; 2 rows gave {tuple(outputs.shape)}."
        )
    if not torch.equal(outputs, copies[0](example)):
        raise InputError("The model's answer varies between calls. Wrap dropout in `mc_dropout`.")
    return Ensemble(list(copies), codec.natural, None if classes else scale)


class FixedMask(nn.Module):
    """Dropout with one mask for every row and call: a verdict must not change on asking again."""

    def __init__(self, chance: float, whole_channels: bool, seed: int) -> None:
        super().__init__()
        self.chance = chance
        self.whole_channels = whole_channels
        self.seed = seed
        self.mask: Tensor | None = None

    def forward(self, hidden: Tensor) -> Tensor:
        if self.mask is None or self.mask.device != hidden.device:
            self.mask = self.draw_mask(list(hidden.shape[1:])).to(hidden.device)
        return hidden * self.mask

    def draw_mask(self, shape: list[int]) -> Tensor:
        if self.whole_channels:
            channels, *positions = shape
            shape = [channels] + [1] * len(positions)
        generator = torch.Generator().manual_seed(self.seed)
        is_kept = torch.rand(shape, generator=generator, device="cpu") >= self.chance
        return is_kept.float() / (1 - self.chance)


def mc_dropout(network: nn.Module, samples: int = 50, seed: int = 0) -> list[nn.Module]:
    """An ensemble of views of the network, which share its weights and differ in their masks."""
    layers = [layer for layer in network.modules() if isinstance(layer, DROPOUTS)]
    if not layers:
        raise InputError("The network has no nn.Dropout layer to sample.")
    shared = {id(tensor): tensor for tensor in [*network.parameters(), *network.buffers()]}
    seeds = itertools.count(seed * samples * len(layers))
    members = []
    for _ in range(samples):
        masks = {
            id(layer): FixedMask(layer.p, not isinstance(layer, nn.Dropout), next(seeds))
            for layer in layers
        }
        # deepcopy takes whatever its memo holds for an object in place of a copy of it.
        members.append(copy.deepcopy(network, memo=shared | masks))
    return members
