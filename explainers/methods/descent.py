"""Gradient descent in the VAE's latent space: Algorithm 1 of Antorán et al. (2020).

L(z) = H(y | decode(z)) + lambda_x |decode(z) - x0|_1 + lambda_y d(f(decode(z)), f(x0))
"""

from typing import NamedTuple

import torch
from torch import Tensor

from explainers.data.dataset import evenly_sampled
from explainers.methods.problem import Problem
from explainers.methods.settings import Search
from explainers.models.codecs.base import Origin
from explainers.models.uncertainty import prediction

TYPICAL_SAMPLE = 2000  # training items whose codes show how long a typical one is


class Ends(NamedTuple):
    values: Tensor  # (n, features) where each row ends, as shown
    valid: Tensor  # (n,)


class Adam:
    """Adam on rows that can leave the batch, which torch.optim doesn't allow."""

    def __init__(self, latent: Tensor, rate: float) -> None:
        self.latent = latent  # (n, latent)
        self.mean = torch.zeros_like(latent)
        self.mean_square = torch.zeros_like(latent)
        self.rate = rate
        self.steps = 0

    def step(self, gradient: Tensor) -> None:
        self.steps += 1
        self.mean.lerp_(gradient, 0.1)
        self.mean_square.lerp_(gradient**2, 0.001)
        scale = (self.mean_square / (1 - 0.999**self.steps)).sqrt() + 1e-8
        self.latent.addcdiv_(self.mean, scale, value=-self.rate / (1 - 0.9**self.steps))

    def keep(self, rows: Tensor) -> None:
        self.latent = self.latent[rows]
        self.mean = self.mean[rows]
        self.mean_square = self.mean_square[rows]

    def shorten_to(self, length: Tensor) -> None:
        self.latent *= (length / self.latent.norm(dim=1, keepdim=True)).clamp(max=1)


class Plateau:
    """The paper's stopping rule: the loss fell by under 1% of its first value, 3 steps running."""

    def __init__(self, loss: Tensor) -> None:
        self.least_fall = loss.abs() / 100
        self.last = torch.full_like(loss, torch.inf)
        self.flat_steps = torch.zeros_like(loss)

    def reached(self, loss: Tensor, rows: Tensor) -> Tensor:
        is_flat = self.last[rows] - loss < self.least_fall[rows]
        self.flat_steps[rows] = (self.flat_steps[rows] + 1).where(is_flat, 0)
        self.last[rows] = loss
        return self.flat_steps[rows] >= 3


def outputs_at(problem: Problem, inputs: Tensor, search: Search, step: int) -> Tensor:
    """The outputs (samples, n, outputs) of the posterior's samples that this step uses."""
    posterior = problem.model.posterior
    if search.samples is None:  # the paper's way: every sample, one at a time
        singles = [posterior.subset(slice(index, index + 1)) for index in range(len(posterior))]
        return torch.cat([single(inputs) for single in singles])
    stride = max(1, len(posterior) // search.samples)
    if stride % 2 == 0:  # an odd one visits every chain
        stride += 1
    return posterior.subset(slice(step % stride, None, stride))(inputs)


def classes_of(aims: Tensor) -> Tensor:
    """The class (n,) in which to draw each row. With no aims, the VAE has no use for it."""
    return aims.argmax(1) if aims.shape[1] else aims.new_zeros(len(aims))


def typical_length(problem: Problem, quantile: float) -> Tensor:
    """Further from the origin than training codes lie, the decoder draws blots and smears."""
    model = problem.model
    values = evenly_sampled(problem.data.train.values, TYPICAL_SAMPLE)
    classes = evenly_sampled(problem.data.train.targets, TYPICAL_SAMPLE)
    codes = model.vae.encode(model.codec.encode(model.tensor(values)), model.tensor(classes))
    return codes.norm(dim=1).quantile(quantile)


def descend(problem: Problem, origin: Origin, aims: Tensor, noise: Tensor, search: Search) -> Ends:
    """Descends from each item's code, plus Gaussian noise with the deviation `noise` (n,).

    `aims` (n, outputs) are the predictions to stay near.
    """
    model = problem.model
    codec = model.codec
    items = origin.values
    classes = classes_of(aims)
    start = model.vae.encode(origin.inputs, classes)
    longest = typical_length(problem, search.typical) if search.typical else None
    adam = Adam(start + noise[:, None] * torch.randn_like(start), search.learning_rate)
    may_change = (origin.below.isfinite() | origin.above.isfinite())[:, codec.feature_of]
    lambda_x = search.lambda_x / items.shape[1]
    plateau = None
    ends = items.clone()
    valid = torch.zeros_like(noise, dtype=torch.bool)
    rows = torch.arange(len(origin), device=model.device)  # those still descending

    for step in range(search.steps + 1):
        if longest is not None:
            adam.shorten_to(longest)
        with torch.enable_grad():
            latent = adam.latent.clone().requires_grad_()
            decoded = model.vae.decode(latent, classes[rows])
            shown = problem.shown(decoded.detach(), origin)
            if step == search.steps and not search.as_shown:
                ends[rows] = shown
                break
            inputs = decoded
            if search.as_shown:  # the shown row goes forward; the decoder gets its gradient
                gradient_only = (decoded - decoded.detach()).where(may_change[rows], 0)
                inputs = codec.encode(shown) + gradient_only
            outputs = outputs_at(problem, inputs, search, step)
            uncertainty = model.measure(outputs, problem.kind)
            loss = objective(problem, uncertainty, search)
            loss = loss + lambda_x * codec.distance(decoded, origin.inputs)
            if search.lambda_y:
                loss = loss + search.lambda_y * drift(outputs, aims[rows], model.regression)
            (gradient,) = torch.autograd.grad(loss.sum(), latent)

        done = torch.zeros_like(rows, dtype=torch.bool)
        if search.as_shown:
            # A few samples say that these new rows are certain. All of them must confirm it.
            promising = (uncertainty <= problem.threshold) & (shown != ends[rows]).any(1)
            done[promising] = problem.valid(shown[promising], origin.values[promising])
            ends[rows[promising]] = shown[promising]
            valid[rows] = done
        elif search.early_stopping:
            plateau = plateau or Plateau(loss.detach())
            reached = plateau.reached(loss.detach(), rows)
            if step >= search.fewest_steps:
                done = reached
            ends[rows] = shown

        staying = (~done).nonzero()[:, 0]
        if not len(staying):
            break
        adam.step(gradient)
        adam.keep(staying)
        rows = rows[staying]
        origin = origin[staying]
        lambda_x *= search.decay
    return Ends(ends, valid if search.as_shown else problem.valid(ends, items))


def objective(problem: Problem, uncertainty: Tensor, search: Search) -> Tensor:
    """The paper descends H itself, whose scale differs a thousandfold between models and kinds."""
    if search.as_shown:
        return uncertainty.log() / problem.log_uncertainty_sd
    return uncertainty / problem.model.scale.sd


def drift(outputs: Tensor, aims: Tensor, regression: bool) -> Tensor:
    """How far (n,) the predictions are from the aims: squared error, or cross-entropy."""
    predicted = prediction(outputs, regression)
    if regression:
        return ((predicted - aims) ** 2).sum(1)
    return (-aims * (predicted + 1e-9).log()).sum(1)
