"""Trains A -> y heads, and writes each as a Head. The trained original comes back too, to check."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC, SVR
from torch import Tensor, nn
from torch.nn import functional as F

from explainers.concepts.head import Head
from explainers.concepts.networks import Training, perceptron

MOST_SVM_ROWS = 3_000
Original = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Goal:
    """The targets. Networks learn a number as a standard score; a Head gives its own units."""

    targets: np.ndarray
    classes: int
    mean: float
    sd: float

    @property
    def outputs(self) -> int:
        return self.classes or 1

    def loss(self, outputs: Tensor, rows: np.ndarray) -> Tensor:
        wanted = torch.tensor((self.targets[rows] - self.mean) / self.sd, device=outputs.device)
        if self.classes:
            return F.cross_entropy(outputs, wanted.long(), label_smoothing=0.05)
        return F.mse_loss(outputs[:, 0], wanted.float())


def exported(network: nn.Sequential, goal: Goal) -> tuple[Head, Original]:
    network = network.cpu().double().requires_grad_(False)
    layers = [layer for layer in network if isinstance(layer, nn.Linear)]
    arrays: dict[str, np.ndarray] = {}
    for i, layer in enumerate(layers):
        sd, mean = (goal.sd, goal.mean) if layer is layers[-1] else (1, 0)
        arrays |= {
            f"weight{i}": layer.weight.numpy().T * sd,
            f"bias{i}": layer.bias.numpy() * sd + mean,
        }
    return Head(arrays), lambda rows: network(torch.from_numpy(rows)).numpy() * goal.sd + goal.mean


def mlp(bottleneck: np.ndarray, goal: Goal, training: Training) -> tuple[Head, Original]:
    inputs, network = (
        torch.from_numpy(bottleneck).float(),
        perceptron(bottleneck.shape[1], goal.outputs),
    )
    training.fit("Training a head", network, lambda rows: goal.loss(network(inputs[rows]), rows))
    return exported(network, goal)


def one_against_all(goal: Goal, rows: np.ndarray) -> list[np.ndarray]:
    return [goal.targets[rows] == label for label in range(goal.classes)] or [goal.targets[rows]]


def linear(bottleneck: np.ndarray, goal: Goal, training: Training) -> tuple[Head, Original]:
    """Logistic regression for each class against the rest, or ridge regression."""
    x, model = bottleneck[training.train], LogisticRegression if goal.classes else Ridge
    fits = [model(max_iter=1000).fit(x, y) for y in one_against_all(goal, training.train)]
    weights = np.column_stack([np.ravel(fit.coef_) for fit in fits])
    head = Head({"weight0": weights, "bias0": np.ravel([fit.intercept_ for fit in fits])})
    return head, lambda rows: scores(fits, rows, goal)


def svm(bottleneck: np.ndarray, goal: Goal, training: Training) -> tuple[Head, Original]:
    firsts = training.train[np.unique(goal.targets[training.train], return_index=True)[1]]
    rows = np.union1d(training.train[:MOST_SVM_ROWS], firsts if goal.classes else firsts[:0])
    x = bottleneck[rows]
    gamma = 1 / (x.shape[1] * x.var())
    model = (
        SVC(gamma=gamma) if goal.classes else SVR(gamma=gamma, C=3 * goal.sd, epsilon=0.1 * goal.sd)
    )
    fits = [clone(model).fit(x, y) for y in one_against_all(goal, rows)]
    weights = np.zeros((len(x), len(fits)))
    for i, fit in enumerate(fits):
        weights[fit.support_, i] = fit.dual_coef_[0]
    used, biases = weights.any(1), np.ravel([fit.intercept_ for fit in fits])
    head = Head(
        {"support": x[used], "gamma": np.array([gamma]), "weight0": weights[used], "bias0": biases}
    )
    return head, lambda rows: scores(fits, rows, goal)


def scores(fits: list[SVC], rows: np.ndarray, goal: Goal) -> np.ndarray:
    return np.column_stack(
        [(fit.decision_function if goal.classes else fit.predict)(rows) for fit in fits]
    )


HEADS = {"mlp": mlp, "svm": svm, "linear": linear}
