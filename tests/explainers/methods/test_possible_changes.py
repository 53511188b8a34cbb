"""Every method that changes a row leaves one that could be real."""

import numpy as np
import pandas as pd
import pytest

import explainers
from explainers.common.vocabulary import KINDS
from explainers.data import matrices
from tests.explainers.samples import voyagers
from tests.support import TINY

METHODS = ["clue", "clue-clear", "clue-paper", "local-sensitivity", "placebo"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    columns = {"age": {"direction": "up"}, "booked": {"min": "2024-03-01"}}
    options = {"target": "upgraded", "columns": columns, "methods": METHODS}
    return explainers.explain(voyagers(), tmp_path_factory.mktemp("run"), **options, **TINY)


def changes_by(run, method):
    changed = pd.concat(run.shown(method, kind).dropna(how="all") for kind in KINDS)
    assert len(changed) > 20
    return run.items().loc[changed.index], changed


@pytest.mark.parametrize("method", METHODS)
def test_tied_columns_move_together(run, method):
    _, rows = changes_by(run, method)
    assert (rows["deck_name"] == rows["deck"].map({1: "Upper", 2: "Middle", 3: "Lower"})).all()
    assert ((rows["age"] < 16) == (rows["group"] == "child")).all()
    assert ((rows["siblings"] + rows["parents"] == 0) == (rows["alone"] == "yes")).all()
    assert np.allclose(rows["fare"] + rows["tax"], rows["total"])


@pytest.mark.parametrize("method", METHODS)
def test_no_measurement_is_invented_or_removed(run, method):
    items, rows = changes_by(run, method)
    assert (items["bags"].isna() == rows["bags"].isna()).all()
    assert ((items["port"] == "(missing)") == (rows["port"] == "(missing)")).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_direction_and_the_bounds_of_a_date_hold(run, method):
    items, rows = changes_by(run, method)
    assert (rows["age"] >= items["age"]).all()
    assert ((rows["booked"] == items["booked"]) | (rows["booked"] >= "2024-03-01")).all()


@pytest.mark.parametrize("kind", KINDS)
def test_every_rejected_row_still_has_a_valid_clue(run, kind):
    assert (run.uncertainty(run.shown("clue", kind))[kind] <= run.threshold(kind)).all()


def test_a_placebo_changes_as_many_cells_as_its_clue(run):
    def counts(method):
        rows = run.shown(method, "total").dropna(how="all")
        items = run.items().loc[rows.index]
        return (rows.ne(items) & rows.notna()).sum(axis=1)

    placebos = counts("placebo")
    assert placebos.equals(counts("clue")[placebos.index])


def unsure_without_a_test(rows=300):
    rng = np.random.default_rng(0)
    score = rng.choice([-1, 1], rows) * rng.uniform(2, 3, rows).round(2)
    known = np.where(rng.random(rows) < 0.15, np.nan, score)
    return pd.DataFrame({"score": known, "other": rng.normal(size=rows).round(2), "ill": score > 0})


def test_a_gap_is_filled_where_that_is_allowed_in_a_table_held_by_column(tmp_path, monkeypatch):
    monkeypatch.setattr(matrices, "MOST_DENSE", 0)
    options = {"target": "ill", "columns": {"score": {"may_fill": True}}}
    run = explainers.explain(unsure_without_a_test(), tmp_path, **options, **TINY)
    had_gap = run.rejected("total")["score"].isna()
    assert had_gap.sum() > 5
    assert run.shown("clue", "total")["score"][had_gap].notna().all()
