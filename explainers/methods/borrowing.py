"""Changes for the items that descent leaves unsolved, taken from real items.

Gaps that must stay and columns that move together can leave the decoder no way through. A training
item about which the model is certain has values that go together, so an item borrows those that
it may.
"""

import torch
from torch import Tensor

from explainers.data.dataset import evenly_sampled
from explainers.methods.problem import Problem
from explainers.models.codecs.base import Candidates

POOL = 20_000  # training items among which donors are looked for
WAVE = 16  # donors that each item tries at a time


def borrowed(problem: Problem, unsolved: Tensor, donors: int) -> Candidates:
    """Valid changes for the `unsolved` rows (n,), from the nearest donors that give any."""
    model = problem.model
    pool = model.tensor(evenly_sampled(problem.data.train.values, POOL))
    inputs = model.codec.encode(pool[problem.certain(pool)])
    found = Candidates(pool[:0], unsolved[:0])
    distances = torch.cdist(problem.origin.inputs[unsolved], inputs)
    nearest = distances.topk(min(donors, len(inputs)), largest=False).indices
    for wave in nearest.split(WAVE, dim=1):
        is_open = ~torch.isin(unsolved, found.rows)
        rows = unsolved[is_open].repeat_interleave(wave.shape[1])
        if not len(rows):
            break
        origin = problem.origin[rows]
        values = problem.shown(inputs[wave[is_open].flatten()], origin)
        found = found.joined(Candidates(values, rows).where(problem.valid(values, origin.values)))
    return found
