"""A posterior: equally weighted networks, whose disagreement is epistemic uncertainty."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F


@dataclass(frozen=True)
class Scale:
    """From a network's standardised output to the target's own units."""

    mean: float = 0.0
    sd: float = 1.0


class Posterior(nn.Module, ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def forward(self, inputs: Tensor) -> Tensor:
        """(n, width) -> (samples, n, outputs): logits, or a standardised mean and deviation."""

    @abstractmethod
    def subset(self, samples: slice) -> "Posterior": ...


class Networks(Posterior):
    """Residual networks of one shape, stacked so that each layer is one batched product."""

    def __init__(self, layers: list[Tensor], regression: bool) -> None:
        """`layers` alternates weights (samples, in, out) and biases (samples, 1, out)."""
        super().__init__()
        self.layers, self.regression = layers, regression

    def __len__(self) -> int:
        return len(self.layers[0])

    def forward(self, inputs: Tensor) -> Tensor:
        return run_layers(self.layers, inputs.expand(len(self), -1, -1), self.regression)

    def subset(self, samples: slice) -> "Networks":
        return Networks([layer[samples] for layer in self.layers], self.regression)


def run_layers(layers: list[Tensor], hidden: Tensor, regression: bool) -> Tensor:
    for i in range(0, len(layers) - 2, 2):
        active = torch.baddbmm(layers[i + 1], hidden, layers[i]).relu_()
        hidden = active + hidden if i else active
    return finish(torch.baddbmm(layers[-1], hidden, layers[-2]), regression)


def finish(outputs: Tensor, regression: bool) -> Tensor:
    if not regression:
        return outputs
    return torch.stack([outputs[..., 0], F.softplus(outputs[..., 1]) + 1e-3], -1)
