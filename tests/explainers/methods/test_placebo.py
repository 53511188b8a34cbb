import pytest


def mean_distance(run, method):
    return run.bundle.explained(method, "total").query("rank == 0")["distance"].mean()


def test_a_placebo_is_as_large_as_the_clue(run):
    assert mean_distance(run, "placebo") == pytest.approx(mean_distance(run, "clue"), rel=0.1)


def test_a_placebo_can_fail(run):
    placebos = run.shown("placebo", "total").dropna()
    assert (run.uncertainty(placebos)["total"] > run.threshold("total")).mean() > 0.1


@pytest.mark.parametrize("run", ["lsat_run", "compas_run"], indirect=True)
def test_a_placebo_changes_as_many_features_as_the_clue(run):
    placebos = run.shown("placebo", "total").dropna()
    clues = run.shown("clue", "total").loc[placebos.index]
    items = run.rejected("total").loc[placebos.index]
    assert (placebos != items).sum(axis=1).equals((clues != items).sum(axis=1))
