"""CLUE: the smallest plausible change that makes the model certain, true exactly as it is shown."""

from dataclasses import replace
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from explainers.data.schema import Category, Table
from explainers.methods.descent import classes_of, descend
from explainers.methods.grouping import distinct, ranked
from explainers.methods.problem import Changes, Problem
from explainers.methods.undo import undo
from explainers.models.codecs.base import Origin
from explainers.models.device import fitting, in_batches
from explainers.training.presets import Search, paper_search

STARTS_PER_CLUE = 4  # when several are wanted: many starts end in the same place
MOST_STARTS = 32
UNDO_CELLS = 400_000  # rows times features undone at a time; each row has dozens of options
CLEARLY_CERTAIN = 0.2  # a quantile of the test items' uncertainty
HELD = 0.3  # the share of a table's features that a start holds fixed, to go another way


def explain(problem: Problem) -> Changes:
    return find(problem, problem.search)


def explain_clearly(problem: Problem) -> Changes:
    """Goes on until the model is as certain as about its easiest items; failing that, the CLUE."""
    clear = search_all(aiming_at(replace(problem, count=1), CLEARLY_CERTAIN), problem.search)
    return clear.or_else(cast(Changes, problem.earlier["clue"]).first())


def explain_as_published(problem: Problem) -> Changes:
    return find(replace(problem, count=1), paper_search(problem.data.name, problem.data.space.type))


def aiming_at(problem: Problem, quantile: float) -> Problem:
    """The same items, for which only this quantile of the uncertainty is certain enough."""
    goal = float(np.quantile(problem.heights, quantile))
    return replace(problem, threshold=min(goal, problem.threshold))


def find(problem: Problem, search: Search) -> Changes:
    """Up to `problem.count` different CLUEs for each item, smallest first.

    A change that only just passes the threshold may shorten a seven's dash and leave the rest.
    So a search can have a stricter goal. Items that miss it get any valid change.
    """
    if search.goal is None:
        return search_all(problem, search)
    found = search_all(aiming_at(problem, search.goal), search)
    missed = np.setdiff1d(np.arange(len(problem.items)), found.rows.cpu().numpy())
    if not len(missed):
        return found
    unbound = search.model_copy(update={"typical": None})
    rest = search_all(replace(problem, items=problem.items[missed]), unbound)
    positions = torch.tensor(missed, device=problem.model.device)
    return found.or_else(Changes(positions[rest.rows], rest.values))


@torch.no_grad()
def search_all(problem: Problem, search: Search) -> Changes:
    """Descends from every item, starts again where that fails, and undoes what isn't needed."""
    origin, aims = problem.origin, aimed_at(problem, search)
    first, copies = distinct(torch.column_stack([origin.values, aims]))
    unsolved = first
    starts = 1 if problem.count == 1 else STARTS_PER_CLUE * problem.count
    rows, values = unsolved[:0], origin.values[:0]
    for attempt in range(search.attempts):
        tried = unsolved.repeat(starts)
        again = (torch.arange(len(tried), device=tried.device) >= len(unsolved)) | (attempt > 0)
        begin = origin[tried]
        if problem.count > 1 and isinstance(problem.data.space, Table) and not attempt:
            begin = begin.holding((torch.rand_like(begin.values) < HELD) & again[:, None])
        noise = again * search.noise * max(1, attempt)
        ends, valid = descend_in_batches(problem, begin, aims[tried], noise, search)
        if not search.as_shown:  # the paper's algorithm gives whatever it ends on, valid or not
            valid = problem.model.codec.visible(ends, begin.values)
        rows, values = torch.cat([rows, tried[valid]]), torch.cat([values, ends[valid]])
        unsolved = unsolved[~torch.isin(unsolved, rows)]
        if not len(unsolved):
            break
        starts = min(4 * starts, MOST_STARTS)
        search = search.model_copy(update={"lambda_x": search.lambda_x / 3})

    if search.undo:
        kept = best(problem, rows, values, STARTS_PER_CLUE * (problem.count - 1) + 1)
        rows, found = rows[kept], values[kept]
        values = in_batches(
            lambda at: undo(
                problem, found[at], origin[rows[at]], classes_of(aims[rows[at]]), search.undo
            ),
            len(rows),
            1 + UNDO_CELLS // found.shape[1],
        )
    kept = best(problem, rows, values, problem.count)
    return shared_with_copies(Changes(rows[kept], values[kept]), first[copies])


def aimed_at(problem: Problem, search: Search) -> Tensor:
    """The predictions that a CLUE is held to: the model's own, or the item's true class."""
    model, target = problem.model, problem.data.target
    if not search.lambda_y and not model.vae.class_count:
        return problem.origin.inputs[:, :0]
    if search.keep == "label" and isinstance(target, Category):
        labels = torch.tensor(problem.items.targets, dtype=torch.long, device=model.device)
        return F.one_hot(labels, len(target.levels)).float()
    return ((model.predict(problem.origin.values) - model.scale.mean) / model.scale.sd).float()


def descend_in_batches(
    problem: Problem, origin: Origin, aims: Tensor, noise: Tensor, search: Search
) -> tuple[Tensor, Tensor]:
    def run(size: int) -> tuple[Tensor, Tensor]:
        batches = (slice(i, i + size) for i in range(0, len(origin), size))
        parts = [descend(problem, origin[at], aims[at], noise[at], search) for at in batches]
        return torch.cat([ends for ends, _ in parts]), torch.cat([valid for _, valid in parts])

    return fitting(run, search.batch)


def best(problem: Problem, rows: Tensor, values: Tensor, most: int) -> Tensor:
    """Positions of each row's smallest changes, among those that change different features."""
    items = problem.origin.values[rows]
    sizes = problem.model.codec.size(values, items)
    kept = sizes.argsort(stable=True)
    if most > 1:
        kept = kept[distinct(torch.column_stack([rows, (values - items).sign()])[kept])[0]]
    order, rank = ranked(rows[kept], sizes[kept])
    return kept[order[rank < most]]


def shared_with_copies(found: Changes, stand_in: Tensor) -> Changes:
    """Gives every item the CLUEs of the equal item that was searched in its place."""
    start = torch.searchsorted(found.rows, stand_in)
    counts = torch.searchsorted(found.rows, stand_in, right=True) - start
    rows = torch.repeat_interleave(counts)
    rank = torch.arange(len(rows), device=rows.device) - (counts.cumsum(0) - counts)[rows]
    return Changes(rows, found.values[start[rows] + rank])
