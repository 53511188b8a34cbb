import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.spatial.distance import cdist

import explainers
from benchmarks.judges import Judges, fours_sevens_and_nines, judged
from explainers.bundle.quality import model_quality
from explainers.common.vocabulary import KINDS
from explainers.data.mnist import FILES
from explainers.methods import clue
from explainers.methods.problem import Problem
from explainers.training.presets import SEARCH
from tests.support import TINY, cli


@pytest.fixture(params=["lsat", "compas", "mnist"])
def run(request):
    return explainers.load(request.getfixturevalue(request.param))


def test_models_are_good(lsat, compas, mnist):
    quality = [model_quality(explainers.load(path).bundle) for path in (lsat, compas, mnist)]
    assert quality[0]["RMSE in standard deviations"] <= 0.95
    assert quality[1]["accuracy"] >= 0.66
    assert quality[2]["accuracy"] >= 0.96


@pytest.mark.parametrize("kind", KINDS)
def test_clues_are_true_as_shown(run, kind):
    rejected, cut = run.rejected(kind), run.threshold(kind)
    assert 0.17 < len(rejected) / len(run.items()) < 0.21
    assert (run.uncertainty(rejected)[kind] > cut).all()
    for method in ["clue", "clue-clear"]:
        shown = run.shown(method, kind)
        assert shown.index.equals(rejected.index) and shown.columns.equals(rejected.columns)
        found = shown.dropna()
        assert len(found) >= 0.99 * len(rejected)
        assert (run.uncertainty(found)[kind] <= cut).all()
        assert (found != rejected.loc[found.index]).any(axis=1).all()


@pytest.mark.parametrize("method", ["placebo", "local-sensitivity", "nearest"])
def test_every_counterfactual_carries_the_models_real_verdict(run, method):
    stored = run.bundle.explained(method, "total").set_index("item")["uncertainty"]
    asked = run.uncertainty(run.shown(method, "total").dropna())["total"]
    assert len(asked) > 20
    assert np.allclose(asked, stored[asked.index], rtol=1e-3, atol=1e-7)


def test_changes_are_in_real_units_and_at_least_15_percentile_points(lsat):
    run, data = explainers.load(lsat), explainers.read_data("lsat")
    train, rejected, shown = (
        data.frame(data.train),
        run.rejected("total"),
        run.shown("clue", "total").dropna(),
    )
    assert rejected.equals(pd.read_csv(FILES / "lsat.csv").loc[rejected.index, rejected.columns])
    for name in ["LSAT", "UGPA"]:
        moved = shown[name][shown[name] != rejected[name][shown.index]]
        assert len(moved) > 20
        assert (moved == moved.round(1)).all() and moved.between(
            train[name].min(), train[name].max()
        ).all()

        def rank(value, column=train[name]):
            return ((column < value).mean() + (column <= value).mean()) / 2

        assert (moved.map(rank) - rejected[name][moved.index].map(rank)).abs().min() >= 0.15 - 1e-9


def test_every_change_is_needed_for_certainty_or_plausibility(compas):
    run = explainers.load(compas)
    rejected, shown = run.rejected("total"), run.shown("clue", "total").dropna()
    for name in rejected:
        undone = shown.assign(**{name: rejected[name]})[shown[name] != rejected[name][shown.index]]
        needed = run.uncertainty(undone)["total"] > run.threshold("total") * 0.9998
        inputs = run.model.codec.encode(run.model.tensor(run.bundle.manifest.space.values(undone)))
        assert (needed | (run.model.vae.cost(inputs) > run.model.vae.unusual).numpy()).all()


def test_further_clues_differ_and_are_valid(lsat):
    run = explainers.load(lsat)
    first, second = run.shown("clue", "total"), run.shown("clue", "total", rank=1).dropna()
    assert len(second) > len(first) / 2
    assert (second != first.loc[second.index]).any(axis=1).all()
    assert (run.uncertainty(second)["total"] <= run.threshold("total")).all()


def test_placebo_is_as_large_as_the_clue_and_can_fail(run):
    rejected, placebo = run.rejected("total"), run.shown("placebo", "total").dropna()
    sizes = {
        m: run.bundle.explained(m, "total").query("rank == 0")["distance"].mean()
        for m in ["clue", "placebo"]
    }
    assert sizes["placebo"] == pytest.approx(sizes["clue"], rel=0.1)
    assert (run.uncertainty(placebo)["total"] > run.threshold("total")).mean() > 0.1
    if run.bundle.manifest.space.type == "table":
        clue, was = run.shown("clue", "total").loc[placebo.index], rejected.loc[placebo.index]
        assert (placebo != was).sum(axis=1).equals((clue != was).sum(axis=1))


def test_nearest_is_the_closest_certain_training_row(compas):
    run, data = explainers.load(compas), explainers.read_data("compas")
    train = data.frame(data.train)
    certain = train[run.uncertainty(train)["total"] <= run.threshold("total") * 0.9999]

    def points(frame):
        return run.model.codec.encode(run.model.tensor(data.space.values(frame)))

    rejected = points(run.rejected("total"))
    found = (points(run.shown("nearest", "total")) - rejected).norm(dim=1)
    assert torch.allclose(found, torch.cdist(rejected, points(certain)).amin(1), atol=0.01)


def test_global_sensitivity_is_the_mean_absolute_slope(lsat):
    run = explainers.load(lsat)
    rows, sd = run.items(), run.model.codec.sd[0].item()
    up, down = (
        run.uncertainty(rows.assign(LSAT=rows["LSAT"] + step))["total"] for step in (0.01, -0.01)
    )
    expected = ((up - down).abs() / 0.02 * sd).mean()
    assert run.shown("global-sensitivity", "total")["LSAT"].iloc[0] == pytest.approx(
        expected, rel=0.02
    )


def test_removed_patterns_are_a_blind_spot(mnist):
    run, patterns = (
        explainers.load(mnist),
        pd.read_csv(FILES / "patterns.csv").query("chance >= 0.9"),
    )
    data = explainers.read_data("mnist479")
    assert len(data.test) == 3019 and not np.isin(data.train.ids, patterns["position"]).any()
    tested = patterns["position"][patterns["position"].isin(data.test.ids)]
    assert tested.isin(run.rejected("epistemic").index).mean() >= 0.75


@pytest.fixture(scope="module")
def judges():
    _, pixels, digits = fours_sevens_and_nines()
    return Judges.trained(pixels, digits, steps=600)


def test_the_judges_see_the_patterns_in_the_items_themselves(mnist, judges):
    run = explainers.load(mnist)
    assert judged(judges, run, run.rejected("epistemic"))["gone"].mean() < 0.1


@pytest.mark.parametrize("method", ["clue", "clue-clear"])
def test_a_digits_clue_is_the_same_digit_without_its_pattern(mnist, judges, method):
    run = explainers.load(mnist)
    found = judged(judges, run, run.shown(method, "epistemic").dropna())
    assert found["read"].mean() >= 0.95
    assert found.groupby("pattern")["gone"].mean().min() >= 0.85


def test_a_digits_clue_keeps_its_hand(mnist):
    """It is closer to its own digit than to nearly any other rejected digit of that class."""
    run = explainers.load(mnist)
    clues = run.shown("clue", "epistemic").dropna()
    for _, same in clues.groupby(run.bundle.items["target"]):
        gaps = cdist(same, run.items().loc[same.index], "cityblock")
        assert (gaps < gaps.diagonal()[:, None]).mean() < 0.05


def test_a_clue_that_misses_its_goal_is_still_valid(mnist):
    data = explainers.read_data("mnist479")
    search = SEARCH["ink"].model_copy(update={"goal": 0.001, "attempts": 1, "steps": 12})
    problem = Problem.of(explainers.load(mnist).model, data, "epistemic", search)
    problem = replace(problem, items=problem.items[np.arange(30)])
    found = clue.explain(problem)
    assert found.rows.tolist() == list(range(30))
    assert problem.certain(found.values).all()
    assert not clue.aiming_at(problem, 0.001).certain(found.values).all()


def test_the_papers_datasets():
    assert len(explainers.read_data("mnist479-paper").train) == pytest.approx(18_056 - 869, abs=15)
    assert "is_recid" not in explainers.read_data("compas").space.columns
    assert "'is_recid' alone all but gives away" in explainers.read_data("compas-paper").notes[0]


def test_fixed_and_bounded_features(tmp_path):
    limits = {"race": {"fixed": True}, "sex": {"fixed": True}, "UGPA": {"min": 3.05, "max": 3.55}}
    run = explainers.explain(
        "lsat", tmp_path / "b", columns=limits, methods=["placebo", "local-sensitivity"], **TINY
    )
    rejected = run.rejected("epistemic")
    assert run.shown("clue", "epistemic").isna().all(axis=1).any()  # reported, not invented
    for method in ["clue", "placebo", "local-sensitivity"]:
        shown = run.shown(method, "epistemic").dropna()
        was = rejected.loc[shown.index]
        assert len(shown) and (shown[["race", "sex"]] == was[["race", "sex"]]).all(axis=None)
        assert shown["UGPA"][shown["UGPA"] != was["UGPA"]].between(3.1, 3.5).all()


def test_the_same_seed_gives_the_same_bundle(tmp_path):
    (tmp_path / "tiny.yaml").write_text(json.dumps(TINY))

    def digest(name, seed):
        options = [
            "--out",
            tmp_path / name,
            "--seed",
            seed,
            "--recipe",
            tmp_path / "tiny.yaml",
            "--json",
        ]
        return json.loads(cli("explain", "compas", *options).stdout)["id"]

    assert digest("a", 1) == digest("b", 1) != digest("c", 2)
    assert (
        "already holds a bundle"
        in cli("explain", "compas", "--out", tmp_path / "a", fails=True).output
    )


def test_the_paper_preset_and_algorithm(tmp_path):
    short = {"bnn": {"burn_in": 100, "thin": 10, "samples": 10}, "vae": {"steps": 150}}
    explainers.explain(
        "compas", tmp_path / "b", preset="paper", methods=["clue-paper", "clue"], **short
    )
    run = explainers.load(tmp_path / "b")
    assert run.model.posterior.layers[2].shape == (10, 200, 200)
    valid = {
        m: (
            run.uncertainty(run.shown(m, "total").dropna())["total"] <= run.threshold("total")
        ).sum()
        for m in ["clue-paper", "clue"]
    }
    assert 0 < valid["clue-paper"] < valid["clue"]


def test_replication_draws_the_three_results(tmp_path):
    (tmp_path / "tiny.yaml").write_text(json.dumps(TINY))
    cli("replicate", "compas", "--out", tmp_path, "--recipe", tmp_path / "tiny.yaml")
    assert pd.read_csv(tmp_path / "merit.csv").set_index("method")["valid"]["clue"] > 0.95
    weights = pd.read_csv(tmp_path / "lambda_x.csv")
    assert weights["valid"].iloc[0] > weights["valid"].iloc[-1]
    assert (tmp_path / "latent.pdf").read_bytes().startswith(b"%PDF")
