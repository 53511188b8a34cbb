"""Predictions and their uncertainty, from the outputs (samples, n, outputs) of a posterior.

For classes, total = H(mean p) and aleatoric = mean H(p), in nats; epistemic is the difference.
For a number, aleatoric² = mean sd² and epistemic² = var mean; they add up to total².
"""

import torch
from torch import Tensor

from explainers.common.vocabulary import Kind

FLOOR = 1e-12


def uncertainty(outputs: Tensor, kind: Kind, regression: bool) -> Tensor:
    """(n,), in nats or in standardised units of the target."""
    return deviation(outputs, kind) if regression else entropy(outputs, kind)


def deviation(outputs: Tensor, kind: Kind) -> Tensor:
    mean, sd = outputs.unbind(2)
    aleatoric = 0 if kind == "epistemic" else (sd**2).mean(0)
    epistemic = 0 if kind == "aleatoric" else ((mean - mean.mean(0)) ** 2).mean(0)
    return torch.sqrt(torch.as_tensor(aleatoric + epistemic, device=mean.device) + FLOOR)


def entropy(outputs: Tensor, kind: Kind) -> Tensor:
    logs = log_chances(outputs)
    chances = logs.exp()
    if kind == "aleatoric":
        return -(chances * logs).sum(1).mean(0) + FLOOR
    mean = chances.mean(0)
    total = -(mean * (mean + FLOOR**2).log()).sum(0)
    if kind == "total":
        return total.abs() + FLOOR
    negative_aleatoric = (chances * logs).sum(1).mean(0)
    return (total + negative_aleatoric).abs() + FLOOR


def log_chances(outputs: Tensor) -> Tensor:
    """(samples, classes, n): with few classes, softmax is far quicker along a middle axis."""
    return outputs.transpose(1, 2).contiguous().log_softmax(1)


def prediction(outputs: Tensor, regression: bool) -> Tensor:
    """(n, classes) probabilities, or (n, 1) standardised means."""
    if regression:
        return outputs[..., :1].mean(0)
    return log_chances(outputs).exp().mean(0).T


def negative_log_likelihood(outputs: Tensor, targets: Tensor, regression: bool) -> Tensor:
    """(samples, n) for targets (samples, n), up to a constant."""
    if regression:
        mean, sd = outputs.unbind(2)
        return sd.log() + ((targets - mean) / sd) ** 2 / 2
    return -log_chances(outputs).gather(1, targets.long()[:, None])[:, 0]
