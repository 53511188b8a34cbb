"""Images. Inputs are pixels, standardised with one mean and deviation for the whole dataset."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from explainers.data.dataset import evenly_sampled
from explainers.data.schema import Picture
from explainers.models.codecs.base import Candidates, Codec, Keep, Origin

MOST_FITTED = 5000  # images whose mean and deviation are taken
FAINTEST = 32  # of 255: an image in which no pixel moves this far looks unchanged
CUTS = (0.2, 0.4, 0.7)  # regions changed by less than this share of the peak are undone


class PictureCodec(Codec):
    dtype = torch.float32

    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self.shape = picture.shape
        self.width = len(picture.columns)
        self.feature_of = nn.Buffer(torch.arange(self.width), persistent=False)
        self.mean = nn.Buffer(torch.zeros(()))
        self.sd = nn.Buffer(torch.ones(()))

    def fit(self, values: np.ndarray) -> None:
        sample = evenly_sampled(values, MOST_FITTED)
        self.mean.fill_(sample.mean())
        self.sd.fill_(sample.std() or 1.0)

    def encode(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.sd

    def jitter(self, values: Tensor, reach: int) -> Tensor:
        """Shifts each image by up to `reach` pixels each way."""
        padded = F.pad(values.view(-1, *self.shape), [reach] * 4, "replicate")
        windows = padded.unfold(2, self.shape[1], 1).unfold(3, self.shape[2], 1)
        down, right = torch.randint(2 * reach + 1, (2, len(values)), device=values.device)
        return windows[torch.arange(len(values), device=values.device), :, down, right].flatten(1)

    def natural(self, inputs: Tensor) -> Tensor:
        return ((inputs * self.sd + self.mean) / 255).view(-1, *self.shape)

    def rounded(self, inputs: Tensor) -> Tensor:
        return (inputs * self.sd + self.mean).round().clamp(0, 255)

    def activate(self, logits: Tensor) -> Tensor:
        return self.encode(255 * logits.sigmoid())

    def negative_log_likelihood(self, logits: Tensor, inputs: Tensor) -> Tensor:
        ink = self.natural(inputs).flatten(1)
        return F.binary_cross_entropy_with_logits(logits, ink, reduction="none").sum(1)

    def origin(self, values: Tensor) -> Origin:
        return Origin(values, self.encode(values), values - 1, values + 1)

    def visible(self, values: Tensor, items: Tensor) -> Tensor:
        return (values - items).abs().amax(1) >= FAINTEST

    def distance(self, inputs: Tensor, others: Tensor) -> Tensor:
        """In whole pixels: turning one from black to white counts 1."""
        return (inputs - others).abs().sum(1) * (self.sd / 255)

    def size(self, values: Tensor, items: Tensor) -> Tensor:
        return (values - items).abs().sum(1)

    def smaller(self, values: Tensor, origin: Origin) -> Candidates:
        """Undoes faint regions. Undoing single pixels would leave speckle that explains nothing."""
        change = (values - origin.values).view(-1, *self.shape)
        squares = (change**2).mean(1, keepdim=True)
        box = torch.ones(1, 1, 3, 3, device=values.device)
        blur = F.conv2d(box, box, padding=2)
        energy = F.conv2d(squares, blur, padding=2).relu().sqrt().expand_as(change).flatten(1)
        peak = energy.amax(1, keepdim=True)
        options = [values.where(energy >= cut * peak, origin.values) for cut in CUTS]
        rows = torch.arange(len(values), device=values.device)
        return Candidates(torch.cat(options), rows.repeat(len(CUTS)))

    def scramble(self, values: Tensor, origin: Origin, keep: Keep | None) -> Tensor:
        """Inverts smooth random patches near the image's edges, until the L1 distance matches."""
        images = origin.values.view(-1, *self.shape)
        contrast = F.max_pool2d(images, 5, 1, 2) + F.max_pool2d(-images, 5, 1, 2)
        coarse = torch.rand(len(images), 1, 7, 7, device=images.device)
        field = F.interpolate(coarse, self.shape[1:], mode="bicubic") * (contrast + 1)
        order = field.flatten(1).argsort(1, descending=True)
        inverted = 255 - origin.values
        cost = (inverted - origin.values).abs().gather(1, order)
        chosen = cost.cumsum(1) - cost / 2 <= self.size(values, origin.values)[:, None]
        return inverted.where(chosen.scatter(1, order, chosen), origin.values)
