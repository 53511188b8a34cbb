"""Makes files/patterns.csv: which fours are closed and which sevens are dashed (model-labelled).

Run `python -m explainers.data.label_patterns`. For each digit a small CNN learns the prototypes
of Antorán et al. against the digits that they passed over, then twice relearns from its own
confident labels. The labels never depend on the BNN whose blind spot they are used to measure.
"""

import numpy as np
import pandas as pd
import torch
from scipy import ndimage
from torch import Tensor, nn
from torch.nn import functional as F

from explainers.data import mnist
from explainers.data.builtin import FILES

PATTERNS = {"closed four": 4, "dashed seven": 7}
STEPS = 1200
POSITIVES = 16  # in a batch
NEGATIVES = 48


def has_loop(image: np.ndarray) -> bool:
    """Whether the ink encloses some background, as it does in a fully closed four."""
    ink = image > 100
    return bool((ndimage.binary_fill_holes(ink) & ~ink).sum() >= 4)


def jitter(images: Tensor) -> Tensor:
    """Random shifts, slants and scalings of images (n, 1, 28, 28)."""
    warp = torch.eye(2, 3) + 0.1 * torch.randn(len(images), 2, 3)
    grid = F.affine_grid(warp, list(images.shape), align_corners=False)
    return F.grid_sample(images, grid, align_corners=False)


def detector(images: Tensor, positive: Tensor, negative: Tensor) -> nn.Module:
    """Trains on the two sets of indices. The network gives an image's log-odds of the pattern."""
    network = nn.Sequential(
        nn.Conv2d(1, 16, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(16, 32, 3, padding=1),
        nn.BatchNorm2d(32),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(32, 48, 3, padding=1),
        nn.BatchNorm2d(48),
        nn.ReLU(),
        nn.AdaptiveMaxPool2d(1),
        nn.Flatten(),
        nn.Linear(48, 1),
        nn.Flatten(0),
    )
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    labels = torch.cat([torch.ones(POSITIVES), torch.zeros(NEGATIVES)])
    optimizer = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=STEPS)
    for _ in range(STEPS):
        with_pattern = positive[torch.randint(len(positive), (POSITIVES,))]
        without = negative[torch.randint(len(negative), (NEGATIVES,))]
        logits = network(jitter(images[torch.cat([with_pattern, without])]))
        optimizer.zero_grad()
        F.binary_cross_entropy_with_logits(logits, labels).backward()
        optimizer.step()
        schedule.step()
    return network.eval().requires_grad_(False)


def chances(pattern: str, pixels: np.ndarray, positions: np.ndarray, picked: list[int]) -> Tensor:
    """The chance (n,) that each of the images (n, 28, 28) has the pattern."""
    images = torch.tensor(pixels).unsqueeze(1) / 255
    is_training = torch.tensor(positions < mnist.TRAINING_IMAGES)
    known = torch.tensor(np.isin(positions, picked))
    if pattern == "closed four":
        known |= is_training & torch.tensor([has_loop(image) for image in pixels])
    positive = known
    negative = torch.tensor(positions < max(picked)) & ~known
    for _ in range(3):
        network = detector(images, positive.nonzero()[:, 0], negative.nonzero()[:, 0])
        chance = network(images).sigmoid()
        positive = is_training & (chance > 0.6)
        negative = is_training & (chance < 0.03) & ~known
    return chance


def main() -> None:
    torch.manual_seed(0)
    digits = mnist.bundled()
    prototypes = mnist.read_prototypes()
    found = []
    for pattern, digit in PATTERNS.items():
        rows = digits[digits.targets == digit]
        pixels = rows.values.reshape(-1, 28, 28)
        chance = chances(pattern, pixels, rows.ids, prototypes[pattern]).numpy()
        clear = chance > 0.99
        if pattern == "closed four":
            clear &= [has_loop(image) for image in pixels]
        columns = {"position": rows.ids, "pattern": pattern, "chance": chance, "clear": clear}
        found.append(pd.DataFrame(columns))
    table = pd.concat(found).query("chance >= 0.05")
    table.to_csv(FILES / "patterns.csv", index=False, float_format="%.2f")


if __name__ == "__main__":
    main()
