"""The nearest training items, by Euclidean distance between inputs."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from explainers.data.matrices import Matrix, pieces
from explainers.models.model import Model

CHUNK = 4096


class Neighbours(NamedTuple):
    values: Tensor  # (n, features)
    distances: Tensor  # (n,) infinite where no training row is allowed


def nearest(
    model: Model,
    values: Tensor,
    train: Matrix,
    allowed: Callable[[Tensor], Tensor] | None = None,
) -> Neighbours:
    """Each row's nearest allowed training row. `allowed` is asked only about possible winners."""
    inputs = model.codec.encode(values)
    found = values.clone()
    shortest = torch.full((len(values),), torch.inf, device=model.device)
    for chunk in pieces(train, CHUNK):
        others = model.tensor(chunk)
        distances = torch.cdist(inputs, model.codec.encode(others))
        if allowed:
            could_win = (distances < shortest[:, None]).any(0)
            eligible = could_win.masked_scatter(could_win, allowed(others[could_win]))
            distances.masked_fill_(~eligible, torch.inf)
        distance, position = distances.min(1)
        found = others[position].where((distance < shortest)[:, None], found)
        shortest = distance.minimum(shortest)
    exact = (model.codec.encode(found) - inputs).norm(dim=1)  # cdist trades precision for speed
    return Neighbours(found, exact.where(shortest.isfinite(), shortest))
