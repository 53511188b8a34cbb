import numpy as np
import pytest
import torch

from explainers.bundle.reader import open_bundle
from explainers.common.progress import silent
from explainers.concepts import sources
from explainers.concepts.backbones import backbone
from explainers.concepts.networks import Predictor
from explainers.concepts.recipe import ConceptRecipe
from tests.support import cli


@pytest.mark.parametrize("mode", [[], ["--fine-tune"]], ids=["frozen", "fine-tuned"])
def test_a_local_backbone_learns_the_cub_folder(cub, local_backbone, tmp_path, mode):
    options = ["--backbone", local_backbone, "--setup", "sequential-linear", "--epochs", 25]
    cli("concepts", cub, "--out", tmp_path / "b", *options, *mode)
    bundle = open_bundle(tmp_path / "b")
    assert len(bundle.manifest.concepts.attributes) == 3
    assert len(bundle.items) == 15
    assert (bundle.items["prediction"] == bundle.items["target"]).mean() > 0.9


def test_dropout_samples_only_the_top(cub, local_backbone):
    recipe = ConceptRecipe(backbone=str(local_backbone), fine_tune=True)
    data = sources.read(cub, recipe)
    network = Predictor(backbone(data, recipe, torch.device("cpu"), silent), outputs=4)
    backbone_calls = []
    network.base.register_forward_hook(lambda *arguments: backbone_calls.append(arguments))
    deviations = network.sampled(np.arange(5), 30, lambda outputs: outputs.std(0))
    assert deviations.min() > 0
    assert len(backbone_calls) == 1
