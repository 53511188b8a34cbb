"""Makes valid changes as small as they can be while they stay valid and plausible."""

import torch
from torch import Tensor

from explainers.codecs.base import Origin
from explainers.device import in_batches
from explainers.methods.grouping import ranked
from explainers.methods.problem import Problem

WAVES = (range(1), range(1, 2), range(2, 2**31))  # a row's options, smallest first


def undo(problem: Problem, found: Tensor, origin: Origin, rounds: int) -> Tensor:
    """Each round, a row takes the smallest acceptable way of undoing part of its change."""
    codec, values = problem.model.codec, found.clone()
    active = torch.arange(len(values), device=values.device)
    for _ in range(rounds):
        options, rows = codec.smaller(values[active], origin[active])
        rows = active[rows]
        sizes = codec.size(options, origin.values[rows])
        smaller = (sizes > 0) & (sizes < codec.size(values, origin.values)[rows])
        order, rank = ranked(rows[smaller], sizes[smaller])
        order = smaller.nonzero()[:, 0][order]
        improved = torch.zeros(len(values), dtype=torch.bool, device=values.device)
        for wave in WAVES:
            tried = order[(rank >= wave.start) & (rank < wave.stop) & ~improved[rows[order]]]
            if not len(tried):
                break
            tried = tried[problem.valid(options[tried], origin.values[rows[tried]])]
            tried = tried[plausible(problem, options[tried], rows[tried], origin.values, found)]
            tried = tried[ranked(rows[tried], sizes[tried])[1] == 0]
            values[rows[tried]] = options[tried]
            improved[rows[tried]] = True
        active = improved.nonzero()[:, 0]
        if not len(active):
            break
    return values


def plausible(
    problem: Problem, options: Tensor, rows: Tensor, items: Tensor, found: Tensor
) -> Tensor:
    """No stranger to the VAE than 99% of training items, the item itself, or the first find."""
    codec, vae = problem.model.codec, problem.model.vae

    def cost(values: Tensor) -> Tensor:
        return in_batches(lambda at: vae.cost(codec.encode(values[at])), len(values), 256)

    costs = cost(options)
    good = costs <= vae.unusual
    if len(odd := rows[~good]):
        good[~good] = costs[~good] <= cost(items[odd]).maximum(cost(found[odd]))
    return good
