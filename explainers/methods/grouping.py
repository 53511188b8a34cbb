"""Finding equal rows, and ranking within groups, without leaving the device."""

import torch
from torch import Tensor


def distinct(rows: Tensor) -> tuple[Tensor, Tensor]:
    """The first position of each distinct row, and for every row which of those it equals."""
    # Sorting one fingerprint a row is far quicker than torch.unique(dim=0).
    weights = torch.arange(1, rows.shape[1] + 1, dtype=torch.float64, device=rows.device).sin()
    prints, copies = (rows * weights).sum(1).unique(return_inverse=True)
    positions = torch.arange(len(rows), device=rows.device)
    first = positions[: len(prints)].scatter_reduce(
        0, copies, positions, "amin", include_self=False
    )
    if not torch.equal(rows[first[copies]], rows):  # two rows share a fingerprint
        return positions, positions
    return first, copies


def ranked(groups: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
    """The order that sorts by group and then by size, and each entry's rank in its group."""
    order = sizes.argsort(stable=True)
    order = order[groups[order].argsort(stable=True)]
    starts = torch.searchsorted(groups[order], groups[order])
    return order, torch.arange(len(order), device=order.device) - starts
