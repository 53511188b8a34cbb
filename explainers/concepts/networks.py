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
from explainers.models.device import in_batches, within_memory

HIDDEN = 256
DROPOUT = 0.2
FEWEST_STEPS = 800
CHECKS = 10  # on the validation items, during training
Loss = Callable[[np.ndarray], Tensor]  # positions of items -> their mean loss


class Predictor(nn.Module):
    """A backbone with a small top. Only the top has dropout, so only the top is ever sampled."""

    def __init__(self, backbone: Backbone, outputs: int) -> None:
        super().__init__()
        self.inputs = backbone.inputs
        self.base = copy.deepcopy(backbone.network).eval()
        example = self.base(self.inputs(np.arange(1)))
        self.top = nn.Sequential(
            nn.Dropout(DROPOUT),
            nn.Linear(example.shape[1], HIDDEN),
            nn.ReLU(),
            nn.Dropout(DROPOUT),
            nn.Linear(HIDDEN, outputs),
        ).to(example.device)

    def forward(self, rows: np.ndarray) -> Tensor:
        return self.top(self.base(self.inputs(rows)))

    @torch.no_grad()
    def sampled(self, rows: np.ndarray, samples: int, read: Callable[[Tensor], Tensor]) -> Tensor:
        """Runs the backbone once, and `read`s the top's (samples, n, outputs) under dropout."""
        self.base.eval()
        self.top.train()

        def batch(part: slice) -> Tensor:
            features = self.base(self.inputs(rows[part]))
            return read(self.top(features.expand(samples, -1, -1)))

        return in_batches(batch, len(rows), 64)


class Softmaxes(nn.Module):
    """A log-softmax over each attribute's own levels."""

    def __init__(self, layout: Layout, device: torch.device) -> None:
        super().__init__()
        attribute_of = torch.tensor(layout.attribute_of, device=device)
        self.membership = F.one_hot(attribute_of).float()  # (levels, attributes)

    def forward(self, logits: Tensor) -> Tensor:
        logits = logits.clamp(-30, 30)
        log_totals = (logits.exp() @ self.membership).log()
        return logits - log_totals @ self.membership.T


def perceptron(inputs: int, outputs: int) -> nn.Sequential:
    """The paper's head: two hidden layers of 50."""
    return nn.Sequential(
        nn.Linear(inputs, 50), nn.ReLU(), nn.Linear(50, 50), nn.ReLU(), nn.Linear(50, outputs)
    )


@dataclass(frozen=True)
class Training:
    train: np.ndarray  # positions of items
    validation: np.ndarray
    epochs: int
    progress: Progress

    def fit(self, stage: str, module: nn.Module, loss: Loss, backbone_rate: float = 0.0) -> None:
        """Keeps the weights that did best on the validation items."""
        start = copy.deepcopy(module.state_dict())

        def attempt(batch: int) -> None:
            module.load_state_dict(start)
            self.descend(stage, module, loss, backbone_rate, batch)

        within_memory(attempt, 64)

    def descend(
        self, stage: str, module: nn.Module, loss: Loss, backbone_rate: float, batch: int
    ) -> None:
        named = list(module.named_parameters())
        top = [weight for name, weight in named if "base." not in name]
        base = [weight for name, weight in named if "base." in name]
        is_fine_tuning = 0 < backbone_rate < 1e-3  # costly, and needs few steps
        fewest_steps = CHECKS if is_fine_tuning else FEWEST_STEPS
        steps = max(self.epochs * math.ceil(len(self.train) / batch), fewest_steps)
        optimizer = torch.optim.AdamW(
            [{"params": top}, {"params": base}], weight_decay=0.05, fused=True
        )
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, [3e-3, backbone_rate], steps, pct_start=0.2
        )
        least_loss = math.inf
        best_weights = module.state_dict()
        for step in tracked(range(1, steps + 1), stage, self.progress):
            rows = self.train[torch.randint(len(self.train), (batch,), device="cpu").numpy()]
            module.train()
            optimizer.zero_grad()
            loss(rows).backward()
            optimizer.step()
            schedule.step()
            if (steps - step) % (steps // CHECKS) == 0:
                module.eval()
                validation_loss = self.validation_loss(loss, batch)
                if validation_loss <= least_loss:
                    least_loss = validation_loss
                    best_weights = copy.deepcopy(module.state_dict())
        module.load_state_dict(best_weights)

    @torch.no_grad()
    def validation_loss(self, loss: Loss, batch: int) -> float:
        parts = np.array_split(self.validation, math.ceil(len(self.validation) / batch))
        return sum(loss(part).item() * len(part) for part in parts)
