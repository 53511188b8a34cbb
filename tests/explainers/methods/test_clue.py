from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import explainers
from explainers.common.vocabulary import KINDS
from explainers.data.builtin import FILES
from explainers.methods import clue
from explainers.methods.problem import Problem
from explainers.training.presets import SEARCH

EVERY_KIND = pytest.mark.parametrize("kind", KINDS)
BOTH_METHODS = pytest.mark.parametrize("method", ["clue", "clue-clear"])
NUMBERS = pytest.mark.parametrize("name", ["LSAT", "UGPA"])


@EVERY_KIND
def test_a_fifth_of_the_items_are_rejected(run, kind):
    assert 0.17 < run.bundle.is_rejected(kind).mean() < 0.21


@EVERY_KIND
def test_the_model_is_uncertain_about_every_rejected_item(run, kind):
    assert (run.uncertainty(run.rejected(kind))[kind] > run.threshold(kind)).all()


@EVERY_KIND
@BOTH_METHODS
def test_nearly_every_rejected_item_has_a_clue_that_changes_it(run, method, kind):
    rejected = run.rejected(kind)
    shown = run.shown(method, kind)
    assert shown.index.equals(rejected.index)
    assert shown.columns.equals(rejected.columns)
    clues = shown.dropna()
    assert len(clues) >= 0.99 * len(rejected)
    assert (clues != rejected.loc[clues.index]).any(axis=1).all()


@EVERY_KIND
@BOTH_METHODS
def test_the_model_is_certain_about_every_clue_as_shown(run, method, kind):
    clues = run.shown(method, kind).dropna()
    assert (run.uncertainty(clues)[kind] <= run.threshold(kind)).all()


def test_items_are_in_the_files_own_units(lsat_run):
    rejected = lsat_run.rejected("total")
    assert rejected.equals(pd.read_csv(FILES / "lsat.csv").loc[rejected.index, rejected.columns])


@pytest.fixture(scope="module")
def lsat_training():
    data = explainers.read_data("lsat")
    return data.frame(data.train)


def moves(run, name):
    """One number `before` and `after`, in the CLUEs that change it."""
    after = run.shown("clue", "total").dropna()[name]
    before = run.rejected("total")[name][after.index]
    return pd.DataFrame({"before": before, "after": after})[before != after]


@NUMBERS
def test_a_changed_number_looks_like_a_real_one(lsat_run, lsat_training, name):
    after = moves(lsat_run, name)["after"]
    assert len(after) > 20
    assert (after == after.round(1)).all()
    assert after.between(lsat_training[name].min(), lsat_training[name].max()).all()


@NUMBERS
def test_a_number_moves_by_at_least_15_percentile_points(lsat_run, lsat_training, name):
    column = lsat_training[name]

    def mid_rank(value):
        return ((column < value).mean() + (column <= value).mean()) / 2

    ranks = moves(lsat_run, name).map(mid_rank)
    assert (ranks["after"] - ranks["before"]).abs().min() >= 0.15 - 1e-9


def test_every_change_is_needed_for_certainty_or_plausibility(compas_run):
    model = compas_run.model
    clues = compas_run.shown("clue", "total").dropna()
    items = compas_run.rejected("total").loc[clues.index]
    for name in items:
        undone = clues.assign(**{name: items[name]})[clues[name] != items[name]]
        uncertainty = compas_run.uncertainty(undone)["total"]
        is_uncertain = uncertainty > compas_run.threshold("total") * 0.9998
        cost = model.vae.cost(model.codec.encode(compas_run.values(undone)))
        is_implausible = (cost > model.vae.unusual).numpy()
        assert (is_uncertain | is_implausible).all()


@pytest.fixture(scope="module")
def second_clues(lsat_run):
    return lsat_run.shown("clue", "total", rank=1).dropna()


def test_most_items_have_a_second_clue(lsat_run, second_clues):
    assert len(second_clues) > len(lsat_run.rejected("total")) / 2


def test_a_second_clue_differs_from_the_first(lsat_run, second_clues):
    first = lsat_run.shown("clue", "total").loc[second_clues.index]
    assert (second_clues != first).any(axis=1).all()


def test_a_second_clue_is_valid(lsat_run, second_clues):
    assert (lsat_run.uncertainty(second_clues)["total"] <= lsat_run.threshold("total")).all()


def test_a_clue_that_misses_its_goal_is_still_valid(mnist_run, mnist_data):
    search = SEARCH["ink"].model_copy(update={"goal": 0.001, "attempts": 1, "steps": 12})
    problem = Problem.of(mnist_run.model, mnist_data, "epistemic", search)
    problem = replace(problem, items=problem.items[np.arange(30)])
    found = clue.explain(problem)
    assert not clue.aiming_at(problem, 0.001).certain(found.values).all()
    assert found.rows.tolist() == list(range(30))
    assert problem.certain(found.values).all()
