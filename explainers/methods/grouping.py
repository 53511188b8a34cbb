"""Finding equal rows, and ranking within groups, without leaving the device."""

from typing import NamedTuple

import torch
from torch import Tensor


class Distinct(NamedTuple):
    first: Tensor  # (distinct rows,) the first position of each
    group: Tensor  # (n,) which of those each row equals


class Ranking(NamedTuple):
    order: Tensor  # (n,) sorts by group, and then by size
    rank: Tensor  # (n,) of each sorted entry in its group, from 0


def distinct(rows: Tensor) -> Distinct:
    """Groups the equal ones among rows (n, any)."""
    # Sorting one fingerprint a row is far quicker than torch.unique(dim=0).
    # Unclamped, a missing number would swamp the rest of its row.
    weights = torch.arange(1, rows.shape[1] + 1, dtype=torch.float64, device=rows.device).sin()
    fingerprints, group = (rows.clamp(min=-1e6) * weights).sum(1).unique(return_inverse=True)
    positions = torch.arange(len(rows), device=rows.device)
    first = positions[: len(fingerprints)].scatter_reduce(
        0, group, positions, "amin", include_self=False
    )
    if not torch.equal(rows[first[group]], rows):  # two different rows share a fingerprint
        return Distinct(positions, positions)
    return Distinct(first, group)


def ranked(groups: Tensor, sizes: Tensor) -> Ranking:
    order = sizes.argsort(stable=True)
    order = order[groups[order].argsort(stable=True)]
    return Ranking(order, rank_in_group(groups[order]))


def rank_in_group(groups: Tensor) -> Tensor:
    """For sorted groups (n,), how many earlier entries are in the same one."""
    return torch.arange(len(groups), device=groups.device) - torch.searchsorted(groups, groups)
