"""A posterior: equally weighted networks, whose disagreement is epistemic uncertainty."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F


@dataclass(frozen=True)
class Scale:
    """From a network's standardised output to the target's own units."""

    mean: float = 0.0
    sd: float = 1.0

    @classmethod
    def of(cls, targets: np.ndarray) -> "Scale":
        return cls(float(targets.mean()), float(targets.std() or 1))


def output_count(classes: int) -> int:
    """A logit for each class or, with none, a mean and a standard deviation."""
    return classes or 2


class Posterior(nn.Module, ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def forward(self, inputs: Tensor) -> Tensor:
        """(n, width) -> (samples, n, outputs): logits, or a standardised mean and deviation."""

    @abstractmethod
    def subset(self, samples: slice) -> "Posterior": ...


class Layer(NamedTuple):
    weight: Tensor  # (samples, in, out)
    bias: Tensor  # (samples, 1, out)


def as_layers(tensors: list[Tensor]) -> list[Layer]:
    """From a list that alternates weights and biases."""
    return [Layer(*pair) for pair in zip(tensors[::2], tensors[1::2], strict=True)]


class Networks(Posterior):
    """Residual networks of one shape, stacked so that each layer is one batched product."""

    def __init__(self, layers: list[Layer], regression: bool) -> None:
        super().__init__()
        self.layers = layers
        self.regression = regression

    def __len__(self) -> int:
        return len(self.layers[0].weight)

    def forward(self, inputs: Tensor) -> Tensor:
        return run_layers(self.layers, inputs.expand(len(self), -1, -1), self.regression)

    def subset(self, samples: slice) -> "Networks":
        layers = [Layer(layer.weight[samples], layer.bias[samples]) for layer in self.layers]
        return Networks(layers, self.regression)


def run_layers(layers: list[Layer], inputs: Tensor, regression: bool) -> Tensor:
    """(samples, n, width) -> (samples, n, outputs). Hidden layers after the first are residual."""
    first, *middle, last = layers
    hidden = torch.baddbmm(first.bias, inputs, first.weight).relu_()
    for layer in middle:
        hidden = torch.baddbmm(layer.bias, hidden, layer.weight).relu_() + hidden
    outputs = torch.baddbmm(last.bias, hidden, last.weight)
    if not regression:
        return outputs
    mean = outputs[..., 0]
    sd = F.softplus(outputs[..., 1]) + 1e-3
    return torch.stack([mean, sd], -1)
