"""Makes valid changes as small as they can be while they stay valid and plausible."""

from collections.abc import Callable

import torch
from torch import Tensor

from explainers.methods.grouping import ranked
from explainers.methods.problem import Problem
from explainers.models.codecs.base import Origin
from explainers.models.device import in_batches

MOST_JOINED = 6
FEW = 512  # options that cost less to try at once than in waves


def undo(problem: Problem, found: Tensor, origin: Origin, classes: Tensor, rounds: int) -> Tensor:
    """Each round, a row takes the smallest acceptable way of undoing part of its change."""
    codec, values, items = problem.model.codec, found.clone(), origin.values

    def acceptable(options: Tensor, rows: Tensor) -> Tensor:
        if not len(rows):
            return rows > 0
        good = problem.valid(options, items[rows])
        return good.masked_scatter(
            good, plausible(problem, options[good], rows[good], items, found, classes)
        )

    active = torch.arange(len(values), device=values.device)
    for _ in range(rounds):
        options, rows = codec.smaller(values[active], origin[active])
        rows = active[rows]
        sizes = codec.size(options, items[rows])
        smaller = ((sizes > 0) & (sizes < codec.size(values, items)[rows])).nonzero()[:, 0]
        order, rank = ranked(rows[smaller], sizes[smaller])
        options, rows = options[smaller[order]], rows[smaller[order]]
        good, settled = torch.zeros_like(rank, dtype=torch.bool), rows[:0]
        for wave in [rank >= 0] if len(rank) <= FEW else [rank == 0, rank == 1, rank > 1]:
            tried = wave & ~torch.isin(rows, settled)
            good[tried] = acceptable(options[tried], rows[tried])
            settled = rows[good]
        if not len(settled):
            break
        options, rows = merged(options[good], settled, items, acceptable)
        values[active := rows] = options
    return values


def merged(
    options: Tensor, rows: Tensor, items: Tensor, acceptable: Callable[[Tensor, Tensor], Tensor]
) -> tuple[Tensor, Tensor]:
    """Each row's best option, joined with as many of its next best as stay acceptable."""
    positions = torch.arange(len(rows), device=rows.device)
    rank, joined = positions - torch.searchsorted(rows, rows), options.clone()
    for place in range(1, min(int(rank.max()), MOST_JOINED) + 1):
        at = positions[rank == place]
        before, item = joined[at - 1], items[rows[at]]
        joined[at] = options[at].where((options[at] - item).abs() < (before - item).abs(), before)
    new = (rank > 0) & (rank <= MOST_JOINED) & (joined != joined.roll(1, 0)).any(1)
    good = (rank == 0).masked_scatter(new, acceptable(joined[new], rows[new]))
    joined, rows = joined[good], rows[good]
    last = torch.searchsorted(rows, rows, right=True) - 1 == positions[: len(rows)]
    return joined[last], rows[last]


def plausible(
    problem: Problem, options: Tensor, rows: Tensor, items: Tensor, found: Tensor, classes: Tensor
) -> Tensor:
    """No stranger to the VAE than 99% of training items, the item itself, or the first find."""
    codec, vae = problem.model.codec, problem.model.vae

    def cost(values: Tensor, of: Tensor) -> Tensor:
        return in_batches(
            lambda at: vae.cost(codec.encode(values[at]), classes[of[at]]), len(values), 256
        )

    costs = cost(options, rows)
    good = costs <= vae.unusual
    if len(odd := rows[~good]):
        good[~good] = costs[~good] <= cost(items[odd], odd).maximum(cost(found[odd], odd))
    return good
