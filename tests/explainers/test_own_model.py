"""`explainers.explain` with a researcher's own networks, from end to end."""

import numpy as np
import pytest
import torch
from torch import nn

import explainers
from explainers import InputError
from tests.explainers.samples import houses, zipped
from tests.support import TINY


def trained_network(data, seed):
    torch.manual_seed(seed)
    inputs, targets = explainers.training_tensors(data)
    network = nn.Sequential(
        nn.BatchNorm1d(inputs.shape[1]),
        nn.Linear(inputs.shape[1], 32),
        nn.ReLU(),
        nn.Dropout(0.2),
        nn.Linear(32, 2),
    )
    optimizer = torch.optim.Adam(network.parameters(), 0.02)
    for _ in range(60):
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(inputs), targets).backward()
        optimizer.step()
    return network


@pytest.fixture(scope="module")
def members(compas_data):
    return [trained_network(compas_data, seed) for seed in range(3)]


@pytest.fixture(scope="module")
def ensemble_run(compas_data, members, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ensemble")
    return explainers.explain(compas_data, folder, model=members, vae=TINY["vae"])


def test_an_ensemble_is_the_model_that_is_explained(compas_data, members, ensemble_run):
    inputs = explainers.training_tensors(compas_data).inputs
    chances = torch.stack([member.eval()(inputs).softmax(1) for member in members]).mean(0)
    entropy = -(chances * chances.log()).sum(1).detach()
    found = ensemble_run.uncertainty(compas_data.frame(compas_data.train))["total"]
    assert np.allclose(found, entropy, atol=1e-4)


def test_an_ensemble_gets_clues(ensemble_run):
    assert ensemble_run.shown("clue", "total").notna().all(axis=1).mean() > 0.95


def test_an_ensemble_is_not_stored(ensemble_run):
    loaded = explainers.load(zipped(ensemble_run.bundle.files))
    with pytest.raises(InputError, match="your own networks"):
        loaded.uncertainty(loaded.items())


def test_mc_dropout_gives_the_same_verdict_every_time(compas_data, members, tmp_path):
    model = explainers.mc_dropout(members[0], 12)
    run = explainers.explain(compas_data, tmp_path, model=model, vae=TINY["vae"], methods=["clue"])
    clues = run.shown("clue", "epistemic").dropna()
    assert len(clues) > 100
    assert run.threshold("epistemic") > 1e-4

    again = explainers.load(tmp_path, model=explainers.mc_dropout(members[0], 12))
    assert (again.uncertainty(clues[::-1])["epistemic"] <= run.threshold("epistemic")).all()


def test_a_model_of_the_wrong_shape_is_named(compas_data, tmp_path):
    with pytest.raises(InputError, match="fails on inputs of shape"):
        explainers.explain(compas_data, tmp_path / "b", model=[nn.Linear(3, 2)] * 2)


class PriceByArea(nn.Module):
    """It runs out of memory with more than ten rows."""

    def __init__(self, slope):
        super().__init__()
        self.slope = slope

    def forward(self, rows):
        if len(rows) > 10:
            raise torch.OutOfMemoryError("a very small GPU")
        area = rows[:, 0]
        return torch.stack([self.slope * area, 5 * area.abs() + 1], 1)


@pytest.fixture(scope="module")
def regression_run(tmp_path_factory):
    return explainers.explain(
        houses(),
        tmp_path_factory.mktemp("regression"),
        target="price",
        model=[PriceByArea(30), PriceByArea(40)],
        vae=TINY["vae"],
    )


def test_a_regressions_uncertainty_is_in_the_targets_units(regression_run):
    items = regression_run.items()
    uncertainty = regression_run.uncertainty(items)
    assert np.allclose(uncertainty["aleatoric"], 5 * items["area"] + 1, rtol=1e-4)
    assert np.allclose(uncertainty["epistemic"], 5 * items["area"], rtol=1e-4)


def test_a_regression_predicts_in_the_targets_units(regression_run):
    items = regression_run.items()
    assert np.allclose(regression_run.predict(items), 35 * items["area"], rtol=1e-4)


def test_clues_are_found_on_a_device_that_runs_out_of_memory(regression_run):
    clues = regression_run.shown("clue", "total")
    assert (clues["area"] < regression_run.rejected("total")["area"]).all()
