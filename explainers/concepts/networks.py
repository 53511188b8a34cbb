"""The neural parts of the set-ups, and how they are trained."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from explainers.common.progress import Progress, tracked
from explainers.concepts.backbones import Backbone
from explainers.concepts.head import Layout
from explainers.models.device import fitting, in_batches

HIDDEN = 256
DROPOUT = 0.2
CHECKS = 10  # on the validation items, during training
Loss = Callable[[np.ndarray], Tensor]  # positions of items -> their mean loss


class Predictor(nn.Module):
    """A backbone with a small top. Only the top has dropout, so only the top is ever sampled."""

    def __init__(self, backbone: Backbone, outputs: int) -> None:
        super().__init__()
        self.inputs, self.base = backbone.inputs, copy.deepcopy(backbone.network).eval()
        example = self.base(self.inputs(np.arange(1)))
        self.top = nn.Sequential(
            *(nn.Dropout(DROPOUT), nn.Linear(example.shape[1], HIDDEN), nn.ReLU()),
            *(nn.Dropout(DROPOUT), nn.Linear(HIDDEN, outputs)),
        ).to(example.device)

    def forward(self, rows: np.ndarray) -> Tensor:
        return self.top(self.base(self.inputs(rows)))

    @torch.no_grad()
    def sampled(self, rows: np.ndarray, samples: int, read: Callable[[Tensor], Tensor]) -> Tensor:
        """Runs the backbone once, and `read`s the top's (samples, n, outputs) under dropout."""
        self.base.eval()
        self.top.train()

        def batch(at: slice) -> Tensor:
            features = self.base(self.inputs(rows[at]))
            return read(self.top(features.expand(samples, -1, -1)))

        return in_batches(batch, len(rows), 64)


class Softmaxes(nn.Module):
    """A log-softmax over each attribute's own levels."""

    def __init__(self, layout: Layout, device: torch.device) -> None:
        super().__init__()
        self.member = F.one_hot(torch.tensor(layout.attribute_of, device=device)).float()

    def forward(self, logits: Tensor) -> Tensor:
        logits = logits.clamp(-30, 30)
        return logits - ((logits.exp() @ self.member).log() @ self.member.T)


def perceptron(inputs: int, outputs: int) -> nn.Sequential:
    """The paper's head: two hidden layers of 50."""
    return nn.Sequential(
        nn.Linear(inputs, 50), nn.ReLU(), nn.Linear(50, 50), nn.ReLU(), nn.Linear(50, outputs)
    )


@dataclass(frozen=True)
class Training:
    train: np.ndarray
    validation: np.ndarray
    epochs: int
    progress: Progress

    def fit(self, stage: str, module: nn.Module, loss: Loss, backbone_rate: float = 0.0) -> None:
        """Keeps the weights that did best on the validation items."""
        start = copy.deepcopy(module.state_dict())

        def attempt(batch: int) -> None:
            module.load_state_dict(start)
            self.descend(stage, module, loss, backbone_rate, batch)

        fitting(attempt, 64)

    def descend(
        self, stage: str, module: nn.Module, loss: Loss, backbone_rate: float, batch: int
    ) -> None:
        weights = dict(module.named_parameters())
        groups = [
            [w for name, w in weights.items() if ("base." in name) == slow]
            for slow in (False, True)
        ]
        costly = 0 < backbone_rate < 1e-3  # a pretrained backbone needs no minimum of steps
        steps = max(self.epochs * math.ceil(len(self.train) / batch), CHECKS if costly else 800)
        optimizer = torch.optim.AdamW(
            [{"params": group} for group in groups], weight_decay=0.05, fused=True
        )
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, [3e-3, backbone_rate], steps, pct_start=0.2
        )
        best, kept = math.inf, module.state_dict()
        for step in tracked(range(1, steps + 1), stage, self.progress):
            module.train()
            optimizer.zero_grad()
            loss(
                self.train[torch.randint(len(self.train), (batch,), device="cpu").numpy()]
            ).backward()
            optimizer.step()
            schedule.step()
            if (steps - step) % (steps // CHECKS) == 0:
                module.eval()
                with torch.no_grad():
                    parts = np.array_split(self.validation, math.ceil(len(self.validation) / batch))
                    if (score := sum(loss(part).item() * len(part) for part in parts)) <= best:
                        best, kept = score, copy.deepcopy(module.state_dict())
        module.load_state_dict(kept)
