"""CLUE: the smallest plausible change that makes the model certain, true exactly as it is shown."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from explainers.data.features import Category
from explainers.data.schema import Table
from explainers.methods.borrowing import borrowed
from explainers.methods.descent import Ends, classes_of, descend
from explainers.methods.grouping import distinct, rank_in_group, ranked
from explainers.methods.problem import Changes, Problem
from explainers.methods.settings import Search, paper_search
from explainers.methods.undo import undo
from explainers.models.codecs.base import Candidates, Origin
from explainers.models.device import in_batches, within_memory

STARTS_PER_CLUE = 4  # when several are wanted: many starts end in the same place
MOST_STARTS = 32
UNDO_CELLS = 400_000  # rows times features undone at a time; each row has dozens of options
CLEARLY_CERTAIN = 0.2  # a quantile of the test items' uncertainty
HELD = 0.3  # the share of a table's features that a start holds fixed, to go another way


def explain(problem: Problem) -> Changes:
    return find(problem, problem.search)


def explain_clearly(problem: Problem) -> Changes:
    """Goes on until the model is as certain as about its easiest items; failing that, the CLUE."""
    search = problem.search.model_copy(update={"donors": 0})
    clear = search_all(aiming_at(replace(problem, count=1), CLEARLY_CERTAIN), search)
    return clear.or_else(problem.changes_by("clue").first())


def explain_as_published(problem: Problem) -> Changes:
    published = paper_search(problem.data.name, problem.data.space.type)
    return find(replace(problem, count=1), published)


def aiming_at(problem: Problem, quantile: float) -> Problem:
    """The same items, for which only this quantile of the uncertainty is certain enough."""
    goal = float(np.quantile(problem.uncertainties, quantile))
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
    aims = aimed_at(problem, search)
    equal = distinct(torch.column_stack([problem.origin.values, aims]))
    found = descend_until_solved(problem, equal.first, aims, search)
    unsolved = equal.first[~torch.isin(equal.first, found.rows)]
    if search.donors and len(unsolved):
        found = found.joined(borrowed(problem, unsolved, search.donors))
    if search.undo:
        shortlist = smallest(problem, found, STARTS_PER_CLUE * (problem.count - 1) + 1)
        found = undone(problem, shortlist, aims, search.undo)
    return shared_with_copies(smallest(problem, found, problem.count), equal.first[equal.group])


def aimed_at(problem: Problem, search: Search) -> Tensor:
    """The predictions (n, outputs) that a CLUE is held to: the model's own, or the true class.

    They are (n, 0) if neither the loss nor the VAE has a use for them.
    """
    model = problem.model
    target = problem.data.target
    if not search.lambda_y and not model.vae.class_count:
        return problem.origin.inputs[:, :0]
    if search.keep == "label" and isinstance(target, Category):
        labels = torch.tensor(problem.items.targets, dtype=torch.long, device=model.device)
        return F.one_hot(labels, len(target.levels)).float()
    return ((model.predict(problem.origin.values) - model.scale.mean) / model.scale.sd).float()


def descend_until_solved(
    problem: Problem, unsolved: Tensor, aims: Tensor, search: Search
) -> Candidates:
    """Each attempt gives the `unsolved` rows more starts, more noise and a weaker lambda_x."""
    starts = 1 if problem.count == 1 else STARTS_PER_CLUE * problem.count
    wants_variety = problem.count > 1 and isinstance(problem.data.space, Table)
    rows = unsolved[:0]
    values = problem.origin.values[:0]
    for attempt in range(search.attempts):
        tried = unsolved.repeat(starts)
        origin = problem.origin[tried]
        noise = torch.full_like(tried, search.noise, dtype=torch.float32) * max(1, attempt)
        if attempt == 0:  # an item's very first start is the item itself
            noise[: len(unsolved)] = 0
            if wants_variety:
                held = torch.rand_like(origin.values) < HELD
                held[: len(unsolved)] = False
                origin = origin.holding(held)
        ends = descend_in_batches(problem, origin, aims[tried], noise, search)
        if search.as_shown:
            usable = ends.valid
        else:  # the paper's algorithm gives whatever it ends on, valid or not
            usable = problem.model.codec.visible(ends.values, origin.values)
        rows = torch.cat([rows, tried[usable]])
        values = torch.cat([values, ends.values[usable]])
        unsolved = unsolved[~torch.isin(unsolved, rows)]
        if not len(unsolved):
            break
        starts = min(4 * starts, MOST_STARTS)
        search = search.model_copy(update={"lambda_x": search.lambda_x / 3})
    return Candidates(values, rows)


def descend_in_batches(
    problem: Problem, origin: Origin, aims: Tensor, noise: Tensor, search: Search
) -> Ends:
    def run(size: int) -> Ends:
        batches = [slice(start, start + size) for start in range(0, len(origin), size)]
        parts = [
            descend(problem, origin[rows], aims[rows], noise[rows], search) for rows in batches
        ]
        return Ends(
            values=torch.cat([part.values for part in parts]),
            valid=torch.cat([part.valid for part in parts]),
        )

    return within_memory(run, search.batch)


def undone(problem: Problem, found: Candidates, aims: Tensor, rounds: int) -> Candidates:
    def batch(part: slice) -> Tensor:
        rows = found.rows[part]
        classes = classes_of(aims[rows])
        return undo(problem, found.values[part], problem.origin[rows], classes, rounds)

    size = 1 + UNDO_CELLS // found.values.shape[1]
    return Candidates(in_batches(batch, len(found.rows), size), found.rows)


def smallest(problem: Problem, found: Candidates, most: int) -> Candidates:
    """Each row's smallest changes, among those that change different features. Sorted by row."""
    items = problem.origin.values[found.rows]
    sizes = problem.model.codec.size(found.values, items)
    kept = sizes.argsort(stable=True)
    if most > 1:
        directions = torch.column_stack([found.rows, (found.values - items).sign()])
        kept = kept[distinct(directions[kept]).first]
    ranking = ranked(found.rows[kept], sizes[kept])
    return found.where(kept[ranking.order[ranking.rank < most]])


def shared_with_copies(found: Candidates, searched: Tensor) -> Changes:
    """Gives every item the CLUEs of the equal item that was `searched` (n,) in its place."""
    start = torch.searchsorted(found.rows, searched)
    counts = torch.searchsorted(found.rows, searched, right=True) - start
    rows = torch.repeat_interleave(counts)
    return Changes(rows, found.values[start[rows] + rank_in_group(rows)])
