import io
import json
import runpy
import shutil
import zipfile

import numpy as np
import pytest
import torch
from torch import nn

import explainers
from explainers import InputError
from explainers.bundle.reader import open_bundle
from explainers.methods import METHODS
from explainers.methods.problem import Problem
from explainers.models.device import choose_device
from explainers.training.presets import SEARCH
from tests.explainers.test_own_data import houses
from tests.support import ROOT, TINY, cli


def network(data, seed):
    torch.manual_seed(seed)
    x, y = explainers.training_tensors(data)
    net = nn.Sequential(
        nn.BatchNorm1d(x.shape[1]),
        nn.Linear(x.shape[1], 32),
        nn.ReLU(),
        nn.Dropout(0.2),
        nn.Linear(32, 2),
    )
    optimizer = torch.optim.Adam(net.parameters(), 0.02)
    for _ in range(60):
        optimizer.zero_grad()
        nn.functional.cross_entropy(net(x), y).backward()
        optimizer.step()
    return net


@pytest.fixture(scope="module")
def data():
    return explainers.read_data("compas")


def test_an_own_ensemble_is_the_model_that_is_explained(data, tmp_path):
    members = [network(data, seed) for seed in range(3)]
    run = explainers.explain(data, tmp_path / "b", model=members, vae=TINY["vae"])
    chances = torch.stack(
        [net.eval()(explainers.training_tensors(data)[0]).softmax(1) for net in members]
    ).mean(0)
    entropy = -(chances * chances.log()).sum(1).detach()
    assert np.allclose(run.uncertainty(data.frame(data.train))["total"], entropy, atol=1e-4)
    assert run.shown("clue", "total").notna().all(axis=1).mean() > 0.95
    with pytest.raises(InputError, match="your own networks"):
        explainers.load(tmp_path / "b").uncertainty(run.items())


def test_mc_dropout_gives_the_same_verdict_every_time(data, tmp_path):
    net = network(data, 0)
    run = explainers.explain(
        data,
        tmp_path / "b",
        model=explainers.mc_dropout(net, 12),
        vae=TINY["vae"],
        methods=["clue"],
    )
    again, shown = (
        explainers.load(tmp_path / "b", model=explainers.mc_dropout(net, 12)),
        run.shown("clue", "epistemic").dropna(),
    )
    assert len(shown) > 100 and run.threshold("epistemic") > 1e-4
    assert (again.uncertainty(shown[::-1])["epistemic"] <= run.threshold("epistemic")).all()


class Priced(nn.Module):
    def __init__(self, slope):
        super().__init__()
        self.slope = slope

    def forward(self, rows):
        if len(rows) > 10:
            raise torch.OutOfMemoryError("a very small GPU")
        return torch.stack([self.slope * rows[:, 0], 5 * rows[:, 0].abs() + 1], 1)


def test_own_regression_in_real_units_on_a_device_that_runs_out_of_memory(tmp_path):
    run = explainers.explain(
        houses(), tmp_path / "b", target="price", model=[Priced(30), Priced(40)], vae=TINY["vae"]
    )
    area, heights = run.items()["area"], run.uncertainty(run.items())
    assert np.allclose(heights["aleatoric"], 5 * area + 1, rtol=1e-4) and np.allclose(
        heights["epistemic"], 5 * area, rtol=1e-4
    )
    assert np.allclose(run.predict(run.items()), 35 * area, rtol=1e-4)
    assert (run.shown("clue", "total")["area"] < run.rejected("total")["area"]).all()


def test_a_model_of_the_wrong_shape_is_named(data, tmp_path):
    with pytest.raises(InputError, match="fails on inputs of shape"):
        explainers.explain(data, tmp_path / "b", model=[nn.Linear(3, 2)] * 2)


def test_a_missing_gpu_is_named(tmp_path):
    assert (
        "There is no GPU 'cuda:99'"
        in cli("explain", "lsat", "--out", tmp_path / "b", "--device", "cuda:99", fails=True).output
    )


@pytest.mark.parametrize("name", ["compas", "mnist"])
def test_no_method_makes_a_tensor_off_the_models_device(name, request):
    """With `meta` as the default device, any tensor that is made without naming one fails."""
    run = explainers.load(request.getfixturevalue(name))
    data, model = explainers.read_data(run.bundle.manifest.name), run.model
    with torch.device("meta"):
        problem = Problem.of(model, data, "total", SEARCH[data.space.material], 2)
        for method in (method for method in METHODS if METHODS[method].default):
            problem.earlier[method] = METHODS[method].explain(problem)
            assert problem.earlier[method].values.device == model.device


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_cuda_is_repeatable_and_its_clues_hold_on_the_cpu(tmp_path):
    first, second = (
        explainers.explain("compas", tmp_path / name, device="cuda", **TINY) for name in "ab"
    )
    assert first.bundle.id == second.bundle.id and choose_device().type == "cuda"
    run = explainers.load(tmp_path / "a", device="cpu")
    assert (
        run.uncertainty(run.shown("clue", "total").dropna())["total"] <= run.threshold("total")
    ).all()


def test_changes_from_elsewhere_are_judged_as_they_will_be_shown(tmp_path):
    table = houses()
    changed = (
        table.drop(columns="price")
        .head(5)
        .assign(area=[10.04, 20.06, 30.0, 40.0, table["area"][4] + 0.01])
    )
    bundle = explainers.write_bundle(
        tmp_path / "b",
        table,
        target="price",
        about="It prices houses.",
        uncertainty=lambda rows: rows[["area"]].set_axis(["total"], axis=1),
        explanations=[explainers.Explanations("mine", "total", "change", changed)],
    )
    assert bundle.explained("mine", "total")["uncertainty"].tolist() == [10.0, 20.1, 30.0, 40.0]
    assert open_bundle(tmp_path / "b").id == bundle.id


def test_the_captum_example_runs_a_study(tmp_path, monkeypatch, db):
    from surveys import domain
    from tests.support import Visitor

    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "examples/captum_bundle.py"), run_name="__main__")
    cli("study", "create", ROOT / "examples/captum.yaml")
    cli("study", "open", "attributions")
    pages = {
        (v := Visitor("/s/attributions/").agree().advance()).record.variant: v for _ in range(2)
    }
    assert (
        "What matters to the AI" in pages["gradients"].html
        and "What matters" not in pages["labels"].html
    )
    pages["gradients"].finish()
    assert (
        domain.results.report(domain.studies.find("attributions")).groups["mean"].tolist()[1] == 1
    )


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    buffer.seek(0)
    return buffer


def test_a_bundle_opens_from_a_zip_and_notices_changes(compas, tmp_path):
    files = open_bundle(compas).files
    assert (
        open_bundle(shutil.make_archive(tmp_path / "z", "zip", compas.parent, compas.name)).id
        == open_bundle(compas).id
    )
    newer = json.dumps(json.loads(files["manifest.json"]) | {"format": 3})
    for change, message in [
        ({"items.parquet": b"other"}, "was changed"),
        ({"manifest.json": newer}, "format 3"),
        ({"manifest.json": "{"}, "Invalid JSON"),
        ({"../outside": "x"}, "outside its folder"),
    ]:
        with pytest.raises(InputError, match=message):
            open_bundle(zipped(files | change))
