"""Variational autoencoders, of residual dense layers or of convolutions.

One that is told the class (Sohn et al., 2015) keeps only the style in its code, so it draws a
closed four as the nearest four that it has seen, and not as a nine.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from explainers.common.progress import Progress, tracked
from explainers.models.batches import Batches
from explainers.models.codecs.base import Codec
from explainers.models.codecs.picture import PictureCodec
from explainers.models.settings import Autoencoding

CLASS_WEIGHT = 2.0  # of the one-hot class, beside inputs and codes with a deviation of 1


class Skip(nn.Sequential):
    def forward(self, hidden: Tensor) -> Tensor:
        return hidden + super().forward(hidden)


def channels_last(network: nn.Module) -> nn.Module:
    """The memory layout in which small convolutions are fastest."""
    return nn.utils.convert_conv2d_weight_memory_format(network, torch.channels_last)


def dense(inputs: int, outputs: int, plan: Autoencoding) -> nn.Sequential:
    def layer(size: int) -> list[nn.Module]:
        norm = [nn.BatchNorm1d(plan.width)] if plan.batch_norm else []
        return [nn.Linear(size, plan.width), *norm, nn.LeakyReLU(0.1)]

    hidden = [Skip(*layer(plan.width)) for _ in range(plan.depth - 1)]
    return nn.Sequential(*layer(inputs), *hidden, nn.Linear(plan.width, outputs))


def bottlenecks(channels: int, count: int) -> list[nn.Module]:
    """Pre-activation residual blocks (He et al., 2016)."""

    def conv(inputs: int, outputs: int, size: int) -> list[nn.Module]:
        return [nn.BatchNorm2d(inputs), nn.ReLU(), nn.Conv2d(inputs, outputs, size, padding="same")]

    narrow = channels // 4
    return [
        Skip(*conv(channels, narrow, 1), *conv(narrow, narrow, 3), *conv(narrow, channels, 1))
        for _ in range(count)
    ]


class Grid(NamedTuple):
    """The feature maps of an image that has been halved twice."""

    channels: int
    height: int
    width: int


def coarse_grid(shape: tuple[int, int, int], plan: Autoencoding) -> Grid:
    _, height, width = shape
    return Grid(plan.width, math.ceil(height / 4), math.ceil(width / 4))


def convolutional_encoder(shape: tuple[int, int, int], plan: Autoencoding) -> nn.Module:
    """Two halvings of the image, with half of the residual blocks after each."""
    channels, height, width = shape
    grid = coarse_grid(shape, plan)
    fine_channels = grid.channels // 2
    blocks = plan.depth // 2
    encoder = nn.Sequential(
        nn.Unflatten(1, shape),
        nn.ZeroPad2d((0, 4 * grid.width - width, 0, 4 * grid.height - height)),
        nn.Conv2d(channels, fine_channels, 4, 2, 1),
        *bottlenecks(fine_channels, blocks),
        nn.ReLU(),
        nn.Conv2d(fine_channels, grid.channels, 4, 2, 1),
        *bottlenecks(grid.channels, blocks),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(math.prod(grid), 256),
        nn.ReLU(),
        nn.Linear(256, 2 * plan.latent),
    )
    return channels_last(encoder)


def convolutional_decoder(shape: tuple[int, int, int], plan: Autoencoding) -> nn.Module:
    """The encoder's mirror image."""
    channels, height, width = shape
    grid = coarse_grid(shape, plan)
    fine_channels = grid.channels // 2
    blocks = plan.depth // 2
    decoder = nn.Sequential(
        nn.Linear(plan.latent, 256),
        nn.ReLU(),
        nn.Linear(256, math.prod(grid)),
        nn.Unflatten(1, tuple(grid)),
        *bottlenecks(grid.channels, blocks),
        nn.ReLU(),
        nn.ConvTranspose2d(grid.channels, fine_channels, 4, 2, 1),
        *bottlenecks(fine_channels, blocks),
        nn.ReLU(),
        nn.Conv2d(fine_channels, 4 * channels, 3, padding=1),
        nn.PixelShuffle(2),
        nn.ZeroPad2d((0, width - 4 * grid.width, 0, height - 4 * grid.height)),  # negative: crops
        nn.Flatten(),
    )
    return channels_last(decoder)


class VAE(nn.Module):
    """Its methods take the items' `classes` (n,), which only one that is `by_class` needs."""

    def __init__(self, codec: Codec, plan: Autoencoding, class_count: int) -> None:
        super().__init__()
        self.codec = codec
        self.beta = plan.beta
        self.class_count = class_count if plan.by_class else 0
        self.contrast = plan.contrast
        if isinstance(codec, PictureCodec) and not plan.by_class:
            self.encoder = convolutional_encoder(codec.shape, plan)
            self.decoder = convolutional_decoder(codec.shape, plan)
        else:
            self.encoder = dense(codec.width + self.class_count, 2 * plan.latent, plan)
            self.decoder = dense(plan.latent + self.class_count, codec.width, plan)
        self.unusual = nn.Buffer(torch.zeros(()))  # the cost that 1% of training items exceed

    def labelled(self, rows: Tensor, classes: Tensor | None) -> Tensor:
        """The rows (n, any) with their one-hot class appended, if this VAE is told it."""
        if classes is None or not self.class_count:
            return rows
        return torch.cat([rows, CLASS_WEIGHT * F.one_hot(classes.long(), self.class_count)], 1)

    def encode(self, inputs: Tensor, classes: Tensor | None = None) -> Tensor:
        """The mean of q(z | x): (n, width) -> (n, latent)."""
        return self.encoder(self.labelled(inputs, classes)).chunk(2, 1)[0]

    def decode(self, latent: Tensor, classes: Tensor | None = None) -> Tensor:
        """The mean of p(x | z): (n, latent) -> (n, width)."""
        return self.codec.activate(self.contrast * self.decoder(self.labelled(latent, classes)))

    def cost(self, inputs: Tensor, classes: Tensor | None = None) -> Tensor:
        """The negative evidence lower bound (n,); outside training, at the mean of q(z | x)."""
        mean, log_sd = self.encoder(self.labelled(inputs, classes)).chunk(2, 1)
        log_sd = log_sd.clamp(-8, 4)
        sd = log_sd.exp()
        latent = mean + sd * torch.randn_like(mean) if self.training else mean
        divergence = ((mean**2 + sd**2 - 1) / 2 - log_sd).sum(1)
        logits = self.decoder(self.labelled(latent, classes))
        return self.codec.negative_log_likelihood(logits, inputs) + self.beta * divergence

    def fit(self, batches: Batches, plan: Autoencoding, progress: Progress) -> None:
        optimizer = torch.optim.Adam(self.parameters(), fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, plan.learning_rate, plan.steps, pct_start=0.1, cycle_momentum=False
        )
        self.train()
        for _ in tracked(range(plan.steps), "Training the autoencoder", progress):
            optimizer.zero_grad()
            self.cost(*batches(plan.batch)).mean().backward()
            optimizer.step()
            schedule.step()
        self.eval().requires_grad_(False)
        costs = torch.cat([self.cost(*batches(plan.batch)) for _ in range(20)])
        self.unusual.copy_(costs.quantile(0.99))
