"""Gradient descent in the VAE's latent space: Algorithm 1 of Antorán et al. (2020).

L(z) = H(y | decode(z)) + lambda_x |decode(z) - x0|_1 + lambda_y d(f(decode(z)), f(x0))
"""

import torch
from torch import Tensor

from explainers.methods.problem import Problem
from explainers.models.codecs.base import Origin
from explainers.models.uncertainty import prediction
from explainers.training.presets import Search

TYPICAL_SAMPLE = 2000  # training items whose codes show how long a typical one is


class Adam:
    """Adam on rows that can leave the batch, which torch.optim doesn't allow."""

    def __init__(self, latent: Tensor, rate: float) -> None:
        self.state = torch.stack([latent, torch.zeros_like(latent), torch.zeros_like(latent)])
        self.rate, self.steps = rate, 0

    def step(self, gradient: Tensor, staying: Tensor) -> None:
        latent, mean, square = self.state
        self.steps += 1
        mean.lerp_(gradient, 0.1)
        square.lerp_(gradient**2, 0.001)
        spread = (square / (1 - 0.999**self.steps)).sqrt() + 1e-8
        latent.addcdiv_(mean, spread, value=-self.rate / (1 - 0.9**self.steps))
        self.state = self.state[:, staying]


class Plateau:
    """The paper's stopping rule: the loss fell by under 1% of its first value, 3 steps running."""

    def __init__(self, loss: Tensor) -> None:
        self.first, self.last, self.flat = loss.abs(), loss + torch.inf, torch.zeros_like(loss)

    def reached(self, loss: Tensor, rows: Tensor) -> Tensor:
        self.flat[rows] = (self.flat[rows] + 1) * (self.last[rows] - loss < self.first[rows] / 100)
        self.last[rows] = loss
        return self.flat[rows] >= 3


def outputs_at(problem: Problem, inputs: Tensor, search: Search, step: int) -> Tensor:
    posterior = problem.model.posterior
    if search.samples is None:  # the paper's way: every sample, one at a time
        return torch.cat([posterior.subset(slice(i, i + 1))(inputs) for i in range(len(posterior))])
    stride = max(1, len(posterior) // search.samples) | 1  # odd, so that it visits every chain
    return posterior.subset(slice(step % stride, None, stride))(inputs)


def classes_of(aims: Tensor) -> Tensor:
    """The class (n,) in which to draw each row. With no aims, the VAE has no use for it."""
    return aims.argmax(1) if aims.shape[1] else aims.new_zeros(len(aims))


def typical_length(problem: Problem, quantile: float) -> Tensor:
    """Further from the origin than training codes lie, the decoder draws blots and smears."""
    model, train = problem.model, problem.data.train
    step = 1 + len(train) // TYPICAL_SAMPLE
    inputs = model.codec.encode(model.tensor(train.values[::step]))
    codes = model.vae.encode(inputs, model.tensor(train.targets[::step]))
    return codes.norm(dim=1).quantile(quantile)


def descend(
    problem: Problem, origin: Origin, aims: Tensor, noise: Tensor, search: Search
) -> tuple[Tensor, Tensor]:
    """Returns where each row ends, as shown (n, features), and whether that is valid (n,).

    `aims` (n, outputs) are the predictions to stay near; `noise` (n,) scales each random start.
    """
    model, codec = problem.model, problem.model.codec
    classes = classes_of(aims)
    start = model.vae.encode(origin.inputs, classes)
    longest = typical_length(problem, search.typical) if search.typical else None
    adam = Adam(start + noise[:, None] * torch.randn_like(start), search.learning_rate)
    ends, valid = origin.values.clone(), torch.zeros_like(noise, dtype=torch.bool)
    rows, items = torch.arange(len(origin), device=model.device), origin.values
    free = (origin.below.isfinite() | origin.above.isfinite())[:, codec.feature_of]
    weight, plateau = search.lambda_x / origin.values.shape[1], None

    for step in range(search.steps + 1):
        if longest is not None:
            adam.state[0] *= (longest / adam.state[0].norm(dim=1, keepdim=True)).clamp(max=1)
        with torch.enable_grad():
            latent = adam.state[0].clone().requires_grad_()
            decoded = seen = model.vae.decode(latent, classes[rows])
            shown = codec.shown(decoded.detach(), origin)
            if step == search.steps and not search.as_shown:
                ends[rows] = shown
                break
            if search.as_shown:  # the shown row goes forward; the decoder gets its gradient
                seen = codec.encode(shown) + (decoded - decoded.detach()) * free[rows]
            outputs = outputs_at(problem, seen, search, step)
            height = model.measure(outputs, problem.kind)
            loss = objective(problem, height, search) + weight * codec.distance(
                decoded, origin.inputs
            )
            if search.lambda_y:
                loss = loss + search.lambda_y * drift(outputs, aims[rows], model.regression)
            (gradient,) = torch.autograd.grad(loss.sum(), latent)

        done = torch.zeros_like(rows, dtype=torch.bool)
        if search.as_shown:
            hopeful = (height <= problem.threshold) & (shown != ends[rows]).any(1)
            ends[rows[hopeful]] = shown[hopeful]
            done[hopeful] = valid[rows[hopeful]] = problem.valid(
                shown[hopeful], origin.values[hopeful]
            )
        elif search.early_stopping:
            plateau = plateau or Plateau(loss.detach())
            done = plateau.reached(loss.detach(), rows) & (step >= search.fewest_steps)
            ends[rows] = shown
        staying = (~done).nonzero()[:, 0]
        if not len(staying):
            break
        adam.step(gradient, staying)
        rows, origin, weight = rows[staying], origin[staying], weight * search.decay
    return ends, valid if search.as_shown else problem.valid(ends, items)


def objective(problem: Problem, height: Tensor, search: Search) -> Tensor:
    """The paper descends H itself, whose scale differs a thousandfold between models and kinds."""
    return height.log() / problem.spread if search.as_shown else height / problem.model.scale.sd


def drift(outputs: Tensor, aims: Tensor, regression: bool) -> Tensor:
    predicted = prediction(outputs, regression)
    return ((predicted - aims) ** 2 if regression else -aims * (predicted + 1e-9).log()).sum(1)
