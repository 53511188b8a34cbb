"""Makes valid changes as small as they can be while they stay valid and plausible."""

from dataclasses import dataclass

import torch
from torch import Tensor

from explainers.methods.grouping import rank_in_group, ranked
from explainers.methods.problem import Problem
from explainers.models.codecs.base import Candidates, Origin
from explainers.models.device import in_batches

MOST_JOINED = 6
FEW = 512  # options that cost less to try at once than in waves


@dataclass(frozen=True)
class Judge:
    """Says which smaller changes may replace the ones that the search found."""

    problem: Problem
    items: Tensor  # (n, features)
    found: Tensor  # (n, features)
    classes: Tensor  # (n,) in which the VAE draws each row

    def acceptable(self, options: Candidates) -> Tensor:
        """Whether (m,) each is valid and plausible."""
        if not len(options.rows):
            return torch.zeros_like(options.rows, dtype=torch.bool)
        valid = self.problem.valid(options.values, self.items[options.rows])
        return valid.masked_scatter(valid, self.plausible(options.where(valid)))

    def plausible(self, options: Candidates) -> Tensor:
        """No stranger to the VAE than 99% of training items, the item itself, or the first find."""
        costs = self.cost(options.values, options.rows)
        plausible = costs <= self.problem.model.vae.unusual
        unusual = ~plausible
        rows = options.rows[unusual]
        if len(rows):
            allowed = self.cost(self.items[rows], rows).maximum(self.cost(self.found[rows], rows))
            plausible[unusual] = costs[unusual] <= allowed
        return plausible

    def cost(self, values: Tensor, rows: Tensor) -> Tensor:
        model = self.problem.model

        def batch(part: slice) -> Tensor:
            return model.vae.cost(model.codec.encode(values[part]), self.classes[rows[part]])

        return in_batches(batch, len(values), 256)


def undo(problem: Problem, found: Tensor, origin: Origin, classes: Tensor, rounds: int) -> Tensor:
    """Each round, a row of `found` (n, features) takes the smallest acceptable way back."""
    codec = problem.model.codec
    judge = Judge(problem, origin.values, found, classes)
    values = found.clone()
    active = torch.arange(len(values), device=values.device)
    for _ in range(rounds):
        options = codec.smaller(values[active], origin[active])
        rows = active[options.rows]
        undone = options.values != values[rows]
        options = Candidates(problem.kept(options.values, origin.values[rows], undone), rows)
        sizes = codec.size(options.values, origin.values[options.rows])
        current_sizes = codec.size(values, origin.values)[options.rows]
        smaller = ((sizes > 0) & (sizes < current_sizes)).nonzero()[:, 0]
        ranking = ranked(options.rows[smaller], sizes[smaller])
        accepted = accept_in_waves(judge, options.where(smaller[ranking.order]), ranking.rank)
        if not len(accepted.rows):
            break
        best = merged(judge, accepted)
        values[best.rows] = best.values
        active = best.rows
    return values


def accept_in_waves(judge: Judge, options: Candidates, rank: Tensor) -> Candidates:
    """Tries each row's smallest options first, and its others only if those fail."""
    waves = [rank >= 0] if len(rank) <= FEW else [rank == 0, rank == 1, rank > 1]
    accepted = torch.zeros_like(rank, dtype=torch.bool)
    for wave in waves:
        tried = wave & ~torch.isin(options.rows, options.rows[accepted])
        accepted[tried] = judge.acceptable(options.where(tried))
    return options.where(accepted)


def merged(judge: Judge, options: Candidates) -> Candidates:
    """Each row's best option, joined with as many of its next best as stay acceptable."""
    rank = rank_in_group(options.rows)
    joined = options.values.clone()
    for place in range(1, min(int(rank.max()), MOST_JOINED) + 1):
        positions = (rank == place).nonzero()[:, 0]
        option = options.values[positions]
        so_far = joined[positions - 1]
        item = judge.items[options.rows[positions]]
        joined[positions] = option.where((option - item).abs() < (so_far - item).abs(), so_far)

    candidates = Candidates(joined, options.rows)
    is_new = (rank > 0) & (rank <= MOST_JOINED) & (joined != joined.roll(1, 0)).any(1)
    is_new &= (judge.problem.kept(joined, judge.items[options.rows]) == joined).all(1)
    acceptable = (rank == 0).masked_scatter(is_new, judge.acceptable(candidates.where(is_new)))
    candidates = candidates.where(acceptable)
    is_last = candidates.rows != candidates.rows.roll(-1)
    is_last[-1] = True
    return candidates.where(is_last)
