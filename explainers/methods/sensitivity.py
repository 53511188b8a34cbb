"""Uncertainty sensitivity analysis (Depeweg et al., 2017), the paper's baseline.

local:  x = x0 - eta grad H(x0)          global:  I_i = mean |dH / dx_i| over the test items
"""

import torch
from torch import Tensor

from explainers.methods.problem import Changes, Problem, Scores
from explainers.models.device import in_batches

STEP_LENGTHS = [2.0**power for power in range(-3, 8)]  # of a typical item's step, as an L2 norm


def gradients(problem: Problem, values: Tensor) -> Tensor:
    """Of the uncertainty, with respect to the inputs: (n, features) -> (n, width)."""
    model = problem.model

    @torch.enable_grad()
    def batch(rows: slice) -> Tensor:
        inputs = model.codec.encode(values[rows]).requires_grad_()
        uncertainty = model.measure(model.posterior(inputs).double(), problem.kind)
        return torch.autograd.grad(uncertainty.sum(), inputs)[0]

    return in_batches(batch, len(values), 256)


def explain_locally(problem: Problem) -> Changes:
    """One eta serves all items, as in the paper: the one that makes most certain as shown."""
    codec = problem.model.codec
    origin = problem.origin
    slope = gradients(problem, origin.values)
    slope = slope / slope.norm(dim=1).median().clamp(min=1e-30)
    tries = (problem.shown(origin.inputs - eta * slope, origin) for eta in STEP_LENGTHS)
    values = max(tries, key=lambda shown: int(problem.valid(shown, origin.values).sum()))
    rows = codec.visible(values, origin.values).nonzero()[:, 0]
    return Changes(rows, values[rows])


def explain_globally(problem: Problem) -> Scores:
    """A category's score is the mean over its levels."""
    model = problem.model
    per_input = gradients(problem, model.tensor(problem.data.test.values)).abs().mean(0)
    widths = model.codec.feature_of.bincount().tolist()
    per_feature = torch.stack([part.mean() for part in per_input.split(widths)])
    return Scores(rows=None, values=per_feature[None])
