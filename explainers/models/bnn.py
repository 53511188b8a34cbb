"""Samples a Bayesian neural network's weights, in several SG-HMC chains at once.

Each weight tensor has a Gaussian prior whose precision is Gibbs-sampled under Gamma(10, 10).
"""

import itertools
import math
from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from explainers.common.progress import Progress, tracked
from explainers.models.posterior import Networks, run_layers
from explainers.models.sghmc import SGHMC
from explainers.models.uncertainty import misfit
from explainers.training.presets import Sampling

HYPERPRIOR = 10.0
Batches = Callable[[int], tuple[Tensor, Tensor]]  # n -> random inputs (n, width) and targets (n,)


def chains(
    weights: Tensor,
    sizes: list[int],
    loss: Callable[[Tensor], Tensor],
    plan: Sampling,
    steps: range,
) -> Iterator[Tensor]:
    """Takes one step for each of `steps` and yields the weights (chains, sum of sizes) after it.

    `loss` estimates the negative log-likelihood of the whole training set, summed over chains.
    """
    sampler, precision = SGHMC(weights, plan.step_size), torch.ones_like(weights)
    weights.requires_grad_()
    for step in steps:
        (gradient,) = torch.autograd.grad(loss(weights), weights)
        gradient.addcmul_(precision, weights.detach())
        if step < plan.burn_in:
            sampler.adapt(gradient)
        sampler.step(gradient)
        if (step + 1) % plan.refresh == 0:
            sampler.resample_momentum()
            precision = gibbs_precision(weights.detach(), sizes)
        yield weights.detach()


def gibbs_precision(weights: Tensor, sizes: list[int]) -> Tensor:
    drawn = []
    for part in weights.split(sizes, 1):
        rate = HYPERPRIOR + (part**2).sum(1, keepdim=True) / 2
        shape = torch.full_like(rate, HYPERPRIOR + part.shape[1] / 2)
        drawn.append(torch.distributions.Gamma(shape, rate).sample().expand_as(part))
    return torch.cat(drawn, 1)


def fold_norm(layers: list[Tensor], gains: list[Tensor], inputs: Tensor) -> list[Tensor]:
    """Batch normalisation on these inputs, written into the weights of each hidden layer."""
    folded, hidden = [], inputs
    for i, gain in enumerate(gains):
        weight, shift = layers[2 * i : 2 * i + 2]
        before = hidden @ weight
        variance, mean = torch.var_mean(before, 1, keepdim=True, correction=0)
        scale = (1 + gain) * (variance + 1e-5).rsqrt()
        folded += [weight * scale, shift - mean * scale]
        active = ((before - mean) * scale + shift).relu()
        hidden = active + hidden if i else active
    return folded + layers[len(folded) :]


def sample(
    batches: Batches, rows: int, outputs: int, regression: bool, plan: Sampling, progress: Progress
) -> Networks:
    example, _ = batches(1)
    widths = [example.shape[1], *[plan.width] * plan.depth, outputs]
    shapes = [shape for i, o in itertools.pairwise(widths) for shape in [(i, o), (1, o)]]
    count = len(shapes)
    shapes += [(1, plan.width)] * plan.depth * plan.batch_norm
    sizes = [i * o for i, o in shapes]

    def unpack(weights: Tensor, inputs: Tensor) -> list[Tensor]:
        parts = [p.view(-1, *s) for p, s in zip(weights.split(sizes, 1), shapes, strict=True)]
        return fold_norm(parts[:count], parts[count:], inputs)

    def loss(weights: Tensor) -> Tensor:
        inputs, targets = (
            t.unflatten(0, (plan.chains, -1)) for t in batches(plan.chains * plan.batch)
        )
        predicted = run_layers(unpack(weights, inputs), inputs, regression)
        return misfit(predicted, targets, regression).sum() * (rows / plan.batch)

    start = [
        torch.randn(plan.chains, i * o, device=example.device) * (i > 1) / math.sqrt(3 * i)
        for i, o in shapes
    ]
    steps = range(plan.burn_in + plan.thin * plan.samples // plan.chains)
    walk = chains(torch.cat(start, 1), sizes, loss, plan, steps)
    kept = []
    for step in tracked(steps, "Sampling the network", progress):
        weights = next(walk)
        if step >= plan.burn_in and (step + 1 - plan.burn_in) % plan.thin == 0:
            kept.append(unpack(weights.clone(), batches(4096)[0] if plan.batch_norm else example))
    return Networks([torch.cat(layer) for layer in zip(*kept, strict=True)], regression)
