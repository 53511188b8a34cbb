import pytest

import explainers


@pytest.fixture(scope="module")
def paper_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    short = {"bnn": {"burn_in": 100, "thin": 10, "samples": 10}, "vae": {"steps": 150}}
    explainers.explain("compas", folder, preset="paper", methods=["clue-paper", "clue"], **short)
    return explainers.load(folder)


def valid_count(run, method):
    shown = run.shown(method, "total").dropna()
    return (run.uncertainty(shown)["total"] <= run.threshold("total")).sum()


def test_the_paper_preset_has_the_papers_network(paper_run):
    assert paper_run.model.posterior.layers[1].weight.shape == (10, 200, 200)


def test_the_papers_algorithm_finds_fewer_valid_clues(paper_run):
    assert 0 < valid_count(paper_run, "clue-paper") < valid_count(paper_run, "clue")
