"""Makes files/patterns.csv: which fours are closed and which sevens are dashed (model-labelled).

Run `python -m explainers.data.label_patterns`. For each digit a small CNN learns the prototypes
of Antorán et al. against the digits that they passed over, then twice relearns from its own
confident labels. The labels never depend on the BNN whose blind spot they are used to measure.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy import ndimage
from torch import Tensor, nn
from torch.nn import functional as F

FILES = Path(__file__).parent / "files"
TRAINING_IMAGES = 60_000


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
    net = nn.Sequential(
        *(nn.Conv2d(1, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(16, 32, 3, padding=1), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(32, 48, 3, padding=1), nn.BatchNorm2d(48), nn.ReLU()),
        *(nn.AdaptiveMaxPool2d(1), nn.Flatten(), nn.Linear(48, 1), nn.Flatten(0)),
    )
    steps, labels = 1200, torch.cat([torch.ones(16), torch.zeros(48)])
    optimizer = torch.optim.AdamW(net.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=steps)
    for _ in range(steps):
        some = positive[torch.randint(len(positive), (16,))]
        others = negative[torch.randint(len(negative), (48,))]
        logits = net(jitter(images[torch.cat([some, others])]))
        optimizer.zero_grad()
        F.binary_cross_entropy_with_logits(logits, labels).backward()
        optimizer.step()
        schedule.step()
    return net.eval().requires_grad_(False)


def label(pattern: str, pixels: np.ndarray, positions: np.ndarray, picked: list[int]) -> Tensor:
    images = torch.tensor(pixels).unsqueeze(1) / 255
    training = torch.tensor(positions < TRAINING_IMAGES)
    known = torch.tensor(np.isin(positions, picked))
    if pattern == "closed four":
        known |= training & torch.tensor([has_loop(image) for image in pixels])
    positive, negative = known, torch.tensor(positions < max(picked)) & ~known
    for _ in range(3):
        net = detector(images, positive.nonzero()[:, 0], negative.nonzero()[:, 0])
        chance = net(images).sigmoid()
        positive, negative = training & (chance > 0.6), training & (chance < 0.03) & ~known
    return chance


def main() -> None:
    torch.manual_seed(0)
    data = np.load(FILES / "mnist479.npz")
    prototypes = json.loads((FILES / "prototypes.json").read_text())
    found = []
    for pattern, digit in [("closed four", 4), ("dashed seven", 7)]:
        pixels, positions = (data[key][data["digits"] == digit] for key in ("images", "positions"))
        chance = label(pattern, pixels, positions, prototypes[pattern]).numpy()
        clear = (chance > 0.99) & [digit == 7 or has_loop(image) for image in pixels]
        columns = {"position": positions, "pattern": pattern, "chance": chance, "clear": clear}
        found.append(pd.DataFrame(columns))
    table = pd.concat(found).query("chance >= 0.05")
    table.to_csv(FILES / "patterns.csv", index=False, float_format="%.2f")


if __name__ == "__main__":
    main()
