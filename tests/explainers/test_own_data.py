"""`explainers.explain` on a researcher's own data, from end to end."""

import numpy as np
import pytest

import explainers
from tests.explainers.samples import houses, write_red_and_green_images
from tests.support import TINY

HOUSES = houses()
AWKWARD = {
    "no categories": HOUSES[["area", "price"]],
    "no numbers": HOUSES[["town", "rooms", "price"]],
    "text classes": HOUSES.assign(price=np.where(HOUSES["price"] > 3400, "dear", "cheap")),
    "id, constant and gaps": HOUSES.assign(
        id=range(150), same="x", area=HOUSES["area"].mask(HOUSES.index < 5)
    ),
    "endless decimals": HOUSES.assign(area=HOUSES["area"] / 7e6),
}


@pytest.mark.parametrize("table", AWKWARD)
def test_an_awkward_table_gives_valid_clues(tmp_path, table):
    run = explainers.explain(AWKWARD[table], tmp_path / "b", target="price", **TINY)
    clues = explainers.load(tmp_path / "b").shown("clue", "epistemic").dropna()
    assert len(clues)
    assert (run.uncertainty(clues)["epistemic"] <= run.threshold("epistemic")).all()


@pytest.fixture(scope="module")
def with_a_new_town(tmp_path_factory):
    """Only the test rows 0 and 1 are in Newtown."""
    table = houses().assign(split=["test"] * 30 + ["train"] * 120)
    table.loc[:1, "town"] = "Newtown"
    folder = tmp_path_factory.mktemp("newtown")
    return explainers.explain(table, folder, target="price", test_column="split", **TINY)


def test_a_level_that_only_test_rows_have_is_shown(with_a_new_town):
    assert with_a_new_town.items()["town"][0] == "Newtown"


@pytest.mark.parametrize("method", ["clue", "placebo"])
def test_a_level_that_only_test_rows_have_is_never_proposed(with_a_new_town, method):
    towns = with_a_new_town.shown(method, "total")["town"].drop([0, 1], errors="ignore")
    assert "Newtown" not in set(towns)


def test_images_of_an_odd_size_give_valid_clues(tmp_path):
    folder = write_red_and_green_images(tmp_path / "data")
    short = {"bnn": TINY["bnn"], "vae": {"steps": 20, "depth": 2, "batch": 16}}
    explainers.explain(folder, tmp_path / "b", **short)
    run = explainers.load(tmp_path / "b")
    clues = run.shown("clue", "total").dropna()
    assert len(clues)
    assert (run.uncertainty(clues)["total"] <= run.threshold("total")).all()


def test_a_small_table_gives_predictions_of_a_sensible_width(tmp_path):
    run = explainers.explain(HOUSES, tmp_path / "b", target="price", methods=[], vae={"steps": 20})
    errors = run.predict(run.items()) - HOUSES["price"][run.items().index]
    assert errors.std() < 0.8 * HOUSES["price"].std()
    assert 0.7 < run.uncertainty(run.items())["total"].median() / errors.std() < 1.5


def test_a_model_that_ran_away_says_so(tmp_path):
    wild = TINY["bnn"] | {"step_size": 0.1, "by_fan_in": False}
    run = explainers.explain(
        HOUSES, tmp_path, target="price", methods=[], bnn=wild, vae={"steps": 20}
    )
    assert "the model has not settled" in run.bundle.manifest.notes[-1]
