import pytest
import torch

import explainers
from explainers import InputError
from explainers.models.device import choose_device
from tests.support import TINY, cli

NEEDS_A_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def test_a_missing_gpu_is_named(tmp_path):
    result = cli("explain", "lsat", "--out", tmp_path / "b", "--device", "cuda:99", fails=True)
    assert "There is no GPU 'cuda:99'" in result.output


@pytest.mark.parametrize("name", ["gpu", "cuda:x", "cpu:1"])
def test_an_unknown_device_is_named(name):
    with pytest.raises(InputError, match="is not one of auto, cpu, cuda"):
        choose_device(name)


@pytest.fixture(scope="module")
def made_on_cuda(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cuda") / "bundle"
    explainers.explain("compas", folder, device="cuda", **TINY)
    return folder


@NEEDS_A_GPU
def test_a_gpu_is_chosen_if_there_is_one():
    assert choose_device().type == "cuda"


@NEEDS_A_GPU
def test_cuda_is_repeatable(made_on_cuda, tmp_path):
    again = explainers.explain("compas", tmp_path / "again", device="cuda", **TINY)
    assert again.bundle.id == explainers.load(made_on_cuda).bundle.id


@NEEDS_A_GPU
def test_clues_from_cuda_hold_on_the_cpu(made_on_cuda):
    run = explainers.load(made_on_cuda, device="cpu")
    clues = run.shown("clue", "total").dropna()
    assert (run.uncertainty(clues)["total"] <= run.threshold("total")).all()
