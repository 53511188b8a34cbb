"""Samples a Bayesian neural network's weights, in several SG-HMC chains at once.

Each weight tensor has a Gaussian prior whose precision is Gibbs-sampled under Gamma(10, 10).
"""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from explainers.common.progress import Progress, tracked
from explainers.models.batches import Batches
from explainers.models.posterior import Layer, Networks, as_layers, run_layers
from explainers.models.settings import Sampling
from explainers.models.sghmc import SGHMC
from explainers.models.uncertainty import negative_log_likelihood

HYPERPRIOR = 10.0
NORMALISING_ROWS = 4096  # whose statistics a kept sample's batch normalisation takes


class Shape(NamedTuple):
    rows: int
    columns: int


def chains(
    weights: Tensor,
    sizes: list[int],
    loss: Callable[[Tensor], Tensor],
    plan: Sampling,
    steps: range,
    variances: list[float] | None = None,
) -> Iterator[Tensor]:
    """Takes one step for each of `steps` and yields the weights (chains, sum of sizes) after it.

    `loss` estimates the negative log-likelihood of the whole training set, summed over chains.
    `variances` has the prior's typical one for each tensor. The paper's are all 1.
    """
    variances = variances or [1.0] * len(sizes)
    sampler = SGHMC(weights, plan.step_size)
    parts = zip(weights.split(sizes, 1), variances, strict=True)
    precision = torch.cat([torch.full_like(part, 1 / variance) for part, variance in parts], 1)
    weights.requires_grad_()
    for step in steps:
        (gradient,) = torch.autograd.grad(loss(weights), weights)
        gradient.addcmul_(precision, weights.detach())
        if step < plan.burn_in:
            sampler.adapt(gradient)
        sampler.step(gradient)
        if (step + 1) % plan.refresh == 0:
            sampler.resample_momentum()
            precision = gibbs_precision(weights.detach(), sizes, variances)
        yield weights.detach()


def gibbs_precision(weights: Tensor, sizes: list[int], variances: list[float]) -> Tensor:
    """The prior's precision (chains, sum of sizes), with one draw for each weight tensor."""
    drawn = []
    for part, variance in zip(weights.split(sizes, 1), variances, strict=True):
        rate = HYPERPRIOR * variance + (part**2).sum(1, keepdim=True) / 2
        shape = torch.full_like(rate, HYPERPRIOR + part.shape[1] / 2)
        drawn.append(torch.distributions.Gamma(shape, rate).sample().expand_as(part))
    return torch.cat(drawn, 1)


def fold_norm(layers: list[Layer], gains: list[Tensor], inputs: Tensor) -> list[Layer]:
    """Batch normalisation on these inputs, written into the weights of each hidden layer.

    `gains` has a (chains, 1, out) for each hidden layer, or is empty for no normalisation.
    """
    folded: list[Layer] = []
    hidden = inputs
    for layer, gain in zip(layers, gains, strict=False):
        before = hidden @ layer.weight
        variance, mean = torch.var_mean(before, 1, keepdim=True, correction=0)
        scale = (1 + gain) * (variance + 1e-5).rsqrt()
        is_first = not folded
        folded.append(Layer(layer.weight * scale, layer.bias - mean * scale))
        active = ((before - mean) * scale + layer.bias).relu()
        hidden = active if is_first else active + hidden
    return folded + layers[len(folded) :]


class Architecture:
    """Where a network's tensors lie in one row of weights: its layers, and then its gains."""

    def __init__(self, inputs: int, outputs: int, plan: Sampling) -> None:
        widths = [inputs, *[plan.width] * plan.depth, outputs]
        self.shapes = []
        for fan_in, fan_out in itertools.pairwise(widths):
            self.shapes += [Shape(fan_in, fan_out), Shape(1, fan_out)]
        self.first_gain = len(self.shapes)
        if plan.batch_norm:
            self.shapes += [Shape(1, plan.width)] * plan.depth
        self.sizes = [math.prod(shape) for shape in self.shapes]

    def initial_weights(self, chain_count: int, device: torch.device) -> Tensor:
        """(chains, sum of sizes). A tensor of one row, such as a bias, starts at zero."""
        parts = []
        for shape, size in zip(self.shapes, self.sizes, strict=True):
            part = torch.randn(chain_count, size, device=device) / math.sqrt(3 * shape.rows)
            parts.append(part.zero_() if shape.rows == 1 else part)
        return torch.cat(parts, 1)

    def layers(self, weights: Tensor, inputs: Tensor) -> list[Layer]:
        """The networks that `weights` (chains, sum of sizes) hold, normalised on `inputs`."""
        parts = zip(weights.split(self.sizes, 1), self.shapes, strict=True)
        tensors = [part.view(-1, *shape) for part, shape in parts]
        gains = tensors[self.first_gain :]
        return fold_norm(as_layers(tensors[: self.first_gain]), gains, inputs)


def sample(
    batches: Batches, rows: int, outputs: int, regression: bool, plan: Sampling, progress: Progress
) -> Networks:
    """`rows` is the size of the training set that `batches` draws from."""
    example = batches(1).inputs
    architecture = Architecture(example.shape[1], outputs, plan)

    def loss(weights: Tensor) -> Tensor:
        batch = batches(plan.chains * plan.batch)
        inputs = batch.inputs.unflatten(0, (plan.chains, -1))
        targets = batch.targets.unflatten(0, (plan.chains, -1))
        predicted = run_layers(architecture.layers(weights, inputs), inputs, regression)
        losses = negative_log_likelihood(predicted, targets, regression)
        if regression and plan.target_noise:  # what such noise would add to them on average
            losses = losses + (plan.target_noise / predicted[..., 1]) ** 2 / 2
        return losses.sum() * (rows / plan.batch)

    start = architecture.initial_weights(plan.chains, example.device)
    steps = range(plan.burn_in + plan.thin * plan.samples // plan.chains)
    variances = [1 / shape.rows for shape in architecture.shapes] if plan.by_fan_in else None
    walk = chains(start, architecture.sizes, loss, plan, steps, variances)
    kept = []
    for step in tracked(steps, "Sampling the network", progress):
        weights = next(walk)
        if step >= plan.burn_in and (step + 1 - plan.burn_in) % plan.thin == 0:
            inputs = batches(NORMALISING_ROWS).inputs if plan.batch_norm else example
            kept.append(architecture.layers(weights.clone(), inputs))
    return Networks([stacked(samples) for samples in zip(*kept, strict=True)], regression)


def stacked(samples: tuple[Layer, ...]) -> Layer:
    return Layer(
        weight=torch.cat([layer.weight for layer in samples]),
        bias=torch.cat([layer.bias for layer in samples]),
    )
