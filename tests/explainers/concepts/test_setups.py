from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import torch

from explainers.common.progress import silent
from explainers.concepts import sources
from explainers.concepts.backbones import backbone
from explainers.concepts.head import Head
from explainers.concepts.recipe import ConceptRecipe
from explainers.concepts.setups import Bottleneck, fit_all

OTHER_TARGET = {"kind": "cost", "cost": "kind"}


@dataclass(frozen=True)
class Trained:
    models: dict[str, Bottleneck]
    true_attributes: np.ndarray  # (test items, levels)
    true_targets: np.ndarray


def made_up_table():
    """Two attributes, a noisy reading of each, and a class and a number that follow from them."""
    rng = np.random.default_rng(0)
    size = rng.integers(0, 3, 300)
    warm = rng.integers(0, 2, 300)
    return pd.DataFrame(
        {
            "size": size,
            "warm": np.where(warm, "yes", "No"),
            "x1": (size + rng.normal(0, 0.4, 300)).round(2),
            "x2": (warm + rng.normal(0, 0.3, 300)).round(2),
            "kind": np.array(list("abc"))[(size + warm) % 3],
            "cost": 1000 + 250 * size + 90 * warm + rng.integers(0, 9, 300),
        }
    )


@pytest.fixture(scope="module", params=OTHER_TARGET)
def trained(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("concepts") / "table.csv"
    made_up_table().to_csv(path, index=False)
    recipe = ConceptRecipe(
        target=request.param,
        attributes=["size", "warm"],
        columns={OTHER_TARGET[request.param]: {"type": "ignore"}},
    )
    data = sources.read(path, recipe)
    torch.manual_seed(0)
    fitted = fit_all(data, backbone(data, recipe, torch.device("cpu"), silent), recipe, silent)
    true_attributes = data.layout.one_hot(data.levels[data.is_test])
    return Trained(fitted.models, true_attributes, data.targets[data.is_test])


def test_every_setup_is_trained(trained):
    assert len(trained.models) == 7


def test_every_stored_head_agrees_with_its_original(trained):
    for model in trained.models.values():
        inputs = np.vstack([model.chances, trained.true_attributes])
        stored = Head.read(model.head.dump())
        assert np.abs(stored(inputs) - model.original(inputs)).max() < 1e-5


def test_correcting_every_attribute_halves_the_error(trained):
    model = trained.models["sequential-mlp"]
    before = np.abs(model.predictions - trained.true_targets).mean()
    after = np.abs(model.head.predict(trained.true_attributes) - trained.true_targets).mean()
    assert after < before / 2
