import json

import numpy as np
import pytest

import explainers
from tests.support import TINY, cli

CHANGING = pytest.mark.parametrize("method", ["clue", "placebo", "local-sensitivity"])


@pytest.mark.parametrize("method", ["placebo", "local-sensitivity", "nearest"])
def test_every_changed_item_carries_the_models_real_verdict(run, method):
    stored = run.bundle.explained(method, "total").set_index("item")["uncertainty"]
    asked = run.uncertainty(run.shown(method, "total").dropna())["total"]
    assert len(asked) > 20
    assert np.allclose(asked, stored[asked.index], rtol=1e-3, atol=1e-7)


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    return explainers.explain(
        "lsat",
        tmp_path_factory.mktemp("limited"),
        columns={
            "race": {"fixed": True},
            "sex": {"fixed": True},
            "UGPA": {"min": 3.05, "max": 3.55},
        },
        methods=["placebo", "local-sensitivity"],
        **TINY,
    )


def test_an_item_that_the_limits_leave_uncertain_gets_no_clue(limited):
    assert limited.shown("clue", "epistemic").isna().all(axis=1).any()


@CHANGING
def test_a_fixed_feature_never_changes(limited, method):
    shown = limited.shown(method, "epistemic").dropna()[["race", "sex"]]
    assert len(shown)
    assert (shown == limited.items().loc[shown.index, shown.columns]).all(axis=None)


@CHANGING
def test_a_number_only_moves_to_within_its_bounds(limited, method):
    shown = limited.shown(method, "epistemic").dropna()["UGPA"]
    moved = shown[shown != limited.items()["UGPA"][shown.index]]
    assert moved.between(3.1, 3.5).all()


def test_the_seed_decides_the_bundle(tmp_path, tiny_recipe):
    def bundle_id(name, seed):
        options = ["--out", tmp_path / name, "--seed", seed, "--recipe", tiny_recipe, "--json"]
        return json.loads(cli("explain", "compas", *options).stdout)["id"]

    first = bundle_id("first", seed=1)
    assert bundle_id("again", seed=1) == first
    assert bundle_id("other", seed=2) != first
