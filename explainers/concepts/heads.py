"""Trains A -> y heads, and writes each as a Head."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC, SVR
from torch import Tensor, nn
from torch.nn import functional as F

from explainers.concepts.head import Head
from explainers.concepts.networks import Training, perceptron

MOST_SVM_ROWS = 3_000
Original = Callable[[np.ndarray], np.ndarray]  # (n, levels) -> (n, outputs)


class TrainedHead(NamedTuple):
    head: Head
    original: Original  # the model that it was exported from, to check it against


@dataclass(frozen=True)
class Targets:
    """Networks learn a number as a standard score; a Head gives its own units."""

    values: np.ndarray  # (items,)
    classes: int  # zero for a number
    mean: float = 0.0
    sd: float = 1.0

    @property
    def outputs(self) -> int:
        return self.classes or 1

    def loss(self, outputs: Tensor, rows: np.ndarray) -> Tensor:
        wanted = torch.tensor((self.values[rows] - self.mean) / self.sd, device=outputs.device)
        if self.classes:
            return F.cross_entropy(outputs, wanted.long(), label_smoothing=0.05)
        return F.mse_loss(outputs[:, 0], wanted.float())

    def per_output(self, rows: np.ndarray) -> list[np.ndarray]:
        """What each output must learn: its class against the rest, or the number."""
        if self.classes:
            return [self.values[rows] == label for label in range(self.classes)]
        return [self.values[rows]]


def exported(network: nn.Sequential, targets: Targets) -> TrainedHead:
    network = network.cpu().double().requires_grad_(False)
    layers = [layer for layer in network if isinstance(layer, nn.Linear)]
    arrays: dict[str, np.ndarray] = {}
    for position, layer in enumerate(layers):
        weight = layer.weight.numpy().T
        bias = layer.bias.numpy()
        if layer is layers[-1]:
            weight = weight * targets.sd
            bias = bias * targets.sd + targets.mean
        arrays[f"weight{position}"] = weight
        arrays[f"bias{position}"] = bias

    def original(bottleneck: np.ndarray) -> np.ndarray:
        return network(torch.from_numpy(bottleneck)).numpy() * targets.sd + targets.mean

    return TrainedHead(Head(arrays), original)


def mlp(bottleneck: np.ndarray, targets: Targets, training: Training) -> TrainedHead:
    inputs = torch.from_numpy(bottleneck).float()
    network = perceptron(bottleneck.shape[1], targets.outputs)
    training.fit("Training a head", network, lambda rows: targets.loss(network(inputs[rows]), rows))
    return exported(network, targets)


def linear(bottleneck: np.ndarray, targets: Targets, training: Training) -> TrainedHead:
    """Logistic regression for each class against the rest, or ridge regression."""
    inputs = bottleneck[training.train]
    model = LogisticRegression(max_iter=1000) if targets.classes else Ridge(max_iter=1000)
    fits = [clone(model).fit(inputs, wanted) for wanted in targets.per_output(training.train)]
    arrays = {
        "weight0": np.column_stack([np.ravel(fit.coef_) for fit in fits]),
        "bias0": np.ravel([fit.intercept_ for fit in fits]),
    }
    return TrainedHead(Head(arrays), partial(outputs_of, fits, targets))


def svm(bottleneck: np.ndarray, targets: Targets, training: Training) -> TrainedHead:
    rows = np.sort(training.train[:MOST_SVM_ROWS])
    if targets.classes:
        _, first_of_each_class = np.unique(targets.values[training.train], return_index=True)
        rows = np.union1d(rows, training.train[first_of_each_class])
    inputs = bottleneck[rows]
    gamma = 1 / (inputs.shape[1] * inputs.var())
    if targets.classes:
        model = SVC(gamma=gamma)
    else:
        model = SVR(gamma=gamma, C=3 * targets.sd, epsilon=0.1 * targets.sd)
    fits = [clone(model).fit(inputs, wanted) for wanted in targets.per_output(rows)]
    weights = np.zeros((len(inputs), len(fits)))
    for output, fit in enumerate(fits):
        weights[fit.support_, output] = fit.dual_coef_[0]
    is_support = weights.any(1)
    arrays = {
        "support": inputs[is_support],
        "gamma": np.array([gamma]),
        "weight0": weights[is_support],
        "bias0": np.ravel([fit.intercept_ for fit in fits]),
    }
    return TrainedHead(Head(arrays), partial(outputs_of, fits, targets))


def outputs_of(fits: list[BaseEstimator], targets: Targets, bottleneck: np.ndarray) -> np.ndarray:
    if targets.classes:
        return np.column_stack([fit.decision_function(bottleneck) for fit in fits])
    return np.column_stack([fit.predict(bottleneck) for fit in fits])


HEADS = {"mlp": mlp, "svm": svm, "linear": linear}
