"""The nearest training items, by Euclidean distance between inputs."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from explainers.models.model import Model

CHUNK = 4096


def nearest(
    model: Model,
    values: Tensor,
    train: np.ndarray,
    allowed: Callable[[Tensor], Tensor] | None = None,
) -> tuple[Tensor, Tensor]:
    """Each row's nearest allowed training row (n, features), and how far it is (n,).

    `allowed` is only asked about rows that could win. Where none is allowed the distance is inf.
    """
    inputs, found = model.codec.encode(values), values.clone()
    closest = torch.full((len(values),), torch.inf, device=model.device)
    for chunk in np.array_split(train, -(-len(train) // CHUNK)):
        others = model.tensor(chunk)
        gaps = torch.cdist(inputs, model.codec.encode(others))
        if allowed:
            hopeful = (gaps < closest[:, None]).any(0)
            gaps.masked_fill_(~hopeful.masked_scatter(hopeful, allowed(others[hopeful])), torch.inf)
        gap, which = gaps.min(1)
        found, closest = others[which].where((gap < closest)[:, None], found), gap.minimum(closest)
    exact = (model.codec.encode(found) - inputs).norm(dim=1)  # cdist trades precision for speed
    return found, exact.where(closest.isfinite(), closest)
