"""The paper's set-ups: X -> y, joint X -> A -> y, sequential X -> A then A -> y, and the oracle."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from explainers.common.errors import InputError
from explainers.common.progress import Progress
from explainers.concepts.backbones import Backbone
from explainers.concepts.dataset import ConceptData
from explainers.concepts.head import Head
from explainers.concepts.heads import HEADS, Original, Targets, exported
from explainers.concepts.networks import Predictor, Softmaxes, Training, perceptron
from explainers.concepts.recipe import ConceptRecipe
from explainers.data.features import Category, class_count

VALIDATION = 0.12  # a share of the training items
MOST_VALIDATION = 1_000


class Beliefs(NamedTuple):
    """What a network makes of the attributes of some items."""

    chances: np.ndarray  # (n, levels), the mean over dropout samples
    doubt: np.ndarray  # (n, attributes), their standard deviation over those samples


@dataclass(frozen=True)
class Bottleneck:
    """A model with attributes, and its beliefs about the test items."""

    chances: np.ndarray  # (n, levels)
    doubt: np.ndarray  # (n, attributes)
    head: Head
    original: Original

    @property
    def predictions(self) -> np.ndarray:
        return self.head.predict(self.chances)


@dataclass(frozen=True)
class Fitted:
    direct: np.ndarray  # the test predictions of X -> y
    models: dict[str, Bottleneck]


def fit_all(
    data: ConceptData, backbone: Backbone, recipe: ConceptRecipe, progress: Progress
) -> Fitted:
    trainer = Trainer(data, backbone, recipe, progress)
    direct = trainer.direct()
    models = {"joint": trainer.joint()}
    models |= trainer.with_each_head("sequential", trainer.predicted_attributes())
    models |= trainer.with_each_head("oracle", trainer.true_attributes())
    return Fitted(direct, models)


def targets_of(data: ConceptData, rows: np.ndarray) -> Targets:
    """`rows` are the training items."""
    trained_on = data.targets[rows]
    if not isinstance(data.target, Category):
        return Targets(data.targets, 0, float(trained_on.mean()), float(trained_on.std()))
    classes = len(data.target.levels)
    unseen = np.setdiff1d(range(classes), trained_on)
    if len(unseen):
        raise InputError(
            f"The class {data.target.levels[unseen[0]]!r} has no training item. Add more of it."
        )
    return Targets(data.targets, classes)


def validation_rows(data: ConceptData, rows: np.ndarray) -> np.ndarray:
    """The first of the shuffled training items `rows`, but never the only one of a class."""
    size = min(int(VALIDATION * len(rows)) + 1, MOST_VALIDATION)
    if class_count(data.target):
        _, first_of_each_class = np.unique(data.targets[rows], return_index=True)
        rows = np.delete(rows, first_of_each_class)
    return rows[:size]


class Trainer:
    """Trains each set-up on the same items."""

    def __init__(
        self, data: ConceptData, backbone: Backbone, recipe: ConceptRecipe, progress: Progress
    ) -> None:
        rows = np.random.default_rng(recipe.seed).permutation(np.flatnonzero(~data.is_test))
        validation = validation_rows(data, rows)
        self.targets = targets_of(data, rows)
        self.training = Training(
            rows[~np.isin(rows, validation)], validation, recipe.epochs, progress
        )
        self.test = np.flatnonzero(data.is_test)
        self.backbone = backbone
        self.recipe = recipe
        self.device = backbone.inputs(self.test[:1]).device
        self.attribute_count = len(data.attributes)
        self.level_count = sum(data.layout.sizes)
        self.softmaxes = Softmaxes(data.layout, self.device)
        self.one_hot = data.layout.one_hot(data.levels)  # (items, levels)
        self.one_hot_tensor = torch.tensor(self.one_hot, dtype=torch.float32, device=self.device)

    def direct(self) -> np.ndarray:
        """The test predictions (n,) of a model with no attributes."""
        network = Predictor(self.backbone, self.targets.outputs)

        def loss(rows: np.ndarray) -> Tensor:
            return self.targets.loss(network(rows), rows)

        self.training.fit("Training X → y", network, loss, self.backbone.learning_rate)
        means = network.sampled(self.test, self.recipe.samples, lambda outputs: outputs.mean(0))
        outputs = means.cpu().numpy()
        if self.targets.classes:
            return outputs.argmax(1)
        return outputs[:, 0] * self.targets.sd + self.targets.mean

    def joint(self) -> Bottleneck:
        network = Predictor(self.backbone, self.level_count)
        head = perceptron(self.level_count, self.targets.outputs).to(self.device)

        def loss(rows: np.ndarray) -> Tensor:
            log_chances = self.softmaxes(network(rows))
            target_loss = self.targets.loss(head(log_chances.exp()), rows)
            return target_loss + self.recipe.joint_lambda * self.attribute_loss(log_chances, rows)

        both = nn.ModuleList([network, head])
        self.training.fit("Training X → A → y", both, loss, self.backbone.learning_rate)
        beliefs = self.beliefs(network, self.test)
        trained = exported(head, self.targets)
        return Bottleneck(beliefs.chances, beliefs.doubt, trained.head, trained.original)

    def predicted_attributes(self) -> Beliefs:
        """About every item, from a network that is trained on the attributes alone."""
        network = Predictor(self.backbone, self.level_count)

        def loss(rows: np.ndarray) -> Tensor:
            return self.attribute_loss(self.softmaxes(network(rows)), rows)

        self.training.fit("Training X → A", network, loss, self.backbone.learning_rate)
        return self.beliefs(network, np.arange(len(self.one_hot)))

    def true_attributes(self) -> Beliefs:
        return Beliefs(self.one_hot, doubt=np.zeros((len(self.one_hot), self.attribute_count)))

    def with_each_head(self, setup: str, beliefs: Beliefs) -> dict[str, Bottleneck]:
        """`beliefs` are about every item."""
        models = {}
        for name, fit in HEADS.items():
            trained = fit(beliefs.chances, self.targets, self.training)
            models[f"{setup}-{name}"] = Bottleneck(
                beliefs.chances[self.test], beliefs.doubt[self.test], trained.head, trained.original
            )
        return models

    def attribute_loss(self, log_chances: Tensor, rows: np.ndarray) -> Tensor:
        """The mean cross-entropy of an attribute, from log-probabilities (n, levels)."""
        return -(log_chances * self.one_hot_tensor[rows]).sum(1).mean() / self.attribute_count

    def beliefs(self, network: Predictor, rows: np.ndarray) -> Beliefs:
        """Algorithm 1. With two levels, the doubt is the deviation of either's probability."""

        def read(logits: Tensor) -> Tensor:
            variance, mean = torch.var_mean(self.softmaxes(logits).exp(), 0)
            doubt = (variance @ self.softmaxes.membership / 2).sqrt()
            return torch.cat([mean, doubt], 1)

        both = network.sampled(rows, self.recipe.samples, read).double().cpu().numpy()
        return Beliefs(chances=both[:, : self.level_count], doubt=both[:, self.level_count :])
