"""The paper's set-ups: X -> y, joint X -> A -> y, sequential X -> A then A -> y, and the oracle."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from explainers.common.errors import InputError
from explainers.common.progress import Progress
from explainers.concepts.backbones import Backbone
from explainers.concepts.dataset import ConceptData
from explainers.concepts.head import Head
from explainers.concepts.heads import HEADS, Goal, Original, exported
from explainers.concepts.networks import Predictor, Softmaxes, Training, perceptron
from explainers.data.schema import Category, class_count
from explainers.training.recipe import ConceptRecipe

VALIDATION = 0.12
MOST_VALIDATION = 1_000


@dataclass(frozen=True)
class Bottleneck:
    """A model with attributes, and what it makes of the test items."""

    chances: np.ndarray  # (n, levels), the mean over dropout samples
    doubt: np.ndarray  # (n, attributes), their standard deviation over those samples
    head: Head
    original: Original

    @property
    def predictions(self) -> np.ndarray:
        return self.head.predict(self.chances)


@dataclass(frozen=True)
class Fitted:
    direct: np.ndarray  # the test predictions of X -> y
    models: dict[str, Bottleneck]


def plan(data: ConceptData, recipe: ConceptRecipe, progress: Progress) -> tuple[Goal, Training]:
    rows = np.random.default_rng(recipe.seed).permutation(np.flatnonzero(~data.is_test))
    targets, classes = data.targets[rows], class_count(data.target)
    if isinstance(data.target, Category) and len(unseen := np.setdiff1d(range(classes), targets)):
        raise InputError(
            f"The class {data.target.levels[unseen[0]]!r} has no training item. Add more of it."
        )
    spare = np.delete(rows, np.unique(targets, return_index=True)[1]) if classes else rows
    validation = spare[: min(int(VALIDATION * len(rows)) + 1, MOST_VALIDATION)]
    scale = (0.0, 1.0) if classes else (float(targets.mean()), float(targets.std()))
    training = Training(rows[~np.isin(rows, validation)], validation, recipe.epochs, progress)
    return Goal(data.targets, classes, *scale), training


def fit_all(
    data: ConceptData, backbone: Backbone, recipe: ConceptRecipe, progress: Progress
) -> Fitted:
    goal, training = plan(data, recipe, progress)
    test, layout, rate = np.flatnonzero(data.is_test), data.layout, backbone.learning_rate
    device, width = backbone.inputs(test[:1]).device, sum(layout.sizes)
    softmaxes, true = Softmaxes(layout, device), layout.one_hot(data.levels)
    wanted = torch.tensor(true, dtype=torch.float32, device=device)

    def attribute_loss(logs: Tensor, rows: np.ndarray) -> Tensor:
        return -(logs * wanted[rows]).sum(1).mean() / len(layout.sizes)

    def beliefs(network: Predictor, rows: np.ndarray) -> list[np.ndarray]:
        """Algorithm 1. With two levels, the doubt is the deviation of either's probability."""

        def read(logits: Tensor) -> Tensor:
            variance, mean = torch.var_mean(softmaxes(logits).exp(), 0)
            return torch.cat([mean, (variance @ softmaxes.member / 2).sqrt()], 1)

        return np.hsplit(
            network.sampled(rows, recipe.samples, read).double().cpu().numpy(), [width]
        )

    direct = Predictor(backbone, goal.outputs)
    training.fit("Training X → y", direct, lambda rows: goal.loss(direct(rows), rows), rate)
    outputs = direct.sampled(test, recipe.samples, lambda outputs: outputs.mean(0)).cpu().numpy()

    joint, head = Predictor(backbone, width), perceptron(width, goal.outputs).to(device)

    def joint_loss(rows: np.ndarray) -> Tensor:
        logs = softmaxes(joint(rows))
        return goal.loss(head(logs.exp()), rows) + recipe.joint_lambda * attribute_loss(logs, rows)

    training.fit("Training X → A → y", nn.ModuleList([joint, head]), joint_loss, rate)
    chances, doubt = beliefs(joint, test)
    models = {"joint": Bottleneck(chances, doubt, *exported(head, goal))}

    reader = Predictor(backbone, width)
    training.fit(
        "Training X → A", reader, lambda rows: attribute_loss(softmaxes(reader(rows)), rows), rate
    )
    chances, doubt = beliefs(reader, np.arange(len(true)))
    for name, fit in HEADS.items():
        models[f"sequential-{name}"] = Bottleneck(
            chances[test], doubt[test], *fit(chances, goal, training)
        )
    for name, fit in HEADS.items():
        models[f"oracle-{name}"] = Bottleneck(
            true[test], 0 * doubt[test], *fit(true, goal, training)
        )
    return Fitted(
        outputs.argmax(1) if goal.classes else outputs[:, 0] * goal.sd + goal.mean, models
    )
