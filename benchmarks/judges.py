"""Networks that read CLUEs of digits. They share nothing with the model, the VAE or the search."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn import functional as F

from explainers.data import label_patterns, mnist
from explainers.data.label_patterns import PATTERNS


def as_images(pixels):
    return torch.tensor(np.array(pixels), dtype=torch.float32).view(-1, 1, 28, 28) / 255


def fours_sevens_and_nines():
    """All of the bundled training digits, with none removed."""
    rows = mnist.bundled()
    return rows[rows.ids < mnist.TRAINING_IMAGES]


def train_reader(pixels, digits, steps):
    def block(inputs, outputs):
        convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
        return [convolution, nn.MaxPool2d(2), nn.BatchNorm2d(outputs), nn.ReLU()]

    layers = [*block(1, 16), *block(16, 32), *block(32, 64), nn.Flatten(), nn.Linear(576, 10)]
    network = nn.Sequential(*layers).to(memory_format=torch.channels_last)
    images = as_images(pixels)
    labels = torch.tensor(digits, dtype=torch.long)
    optimizer = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=steps)
    for _ in range(steps):
        batch = torch.randint(len(images), (64,))
        loss = F.cross_entropy(network(label_patterns.jitter(images[batch])), labels[batch])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return network.eval().requires_grad_(False)


def train_detector(pattern):
    """Learns the digits that were removed for this pattern against those with no sign of it."""
    digits = fours_sevens_and_nines()
    chances = mnist.read_patterns()["chance"].reindex(digits.ids, fill_value=0).to_numpy()
    of_this_digit = digits.targets == PATTERNS[pattern]
    positive = np.flatnonzero(of_this_digit & (chances >= mnist.REMOVED_FROM))
    negative = np.flatnonzero(of_this_digit & (chances == 0))
    return label_patterns.detector(
        as_images(digits.values), torch.tensor(positive), torch.tensor(negative)
    )


@dataclass(frozen=True)
class Judges:
    reader: nn.Module
    detectors: dict[str, nn.Module]

    @classmethod
    def trained(cls, pixels, digits, steps=5000):
        """`pixels` and `digits` are the reader's training set."""
        torch.manual_seed(0)
        reader = train_reader(pixels, digits, steps)
        return cls(reader, {pattern: train_detector(pattern) for pattern in PATTERNS})

    def read(self, pixels):
        return self.reader(as_images(pixels)).argmax(1).numpy()

    def sees(self, pattern, pixels):
        return (self.detectors[pattern](as_images(pixels)) > 0).numpy()


def judged(judges, run, pictures):
    """By item: whether the picture is `read` as its true digit, and its `pattern` is `gone`.

    The last two are missing for an item of a kind that wasn't removed from training.
    """
    digits = run.bundle.items["target"][pictures.index].astype(int)
    patterns = mnist.read_patterns()
    removed = patterns["pattern"][patterns["chance"] >= mnist.REMOVED_FROM]
    found = pd.DataFrame({"read": judges.read(pictures) == digits, "gone": np.nan})
    found["pattern"] = removed
    for pattern, group in found.groupby("pattern"):
        is_gone = ~judges.sees(pattern, pictures.loc[group.index])
        found.loc[group.index, "gone"] = is_gone.astype(float)
    return found
