import json

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from PIL import Image

from explainers import InputError
from explainers.bundle.reader import open_bundle
from explainers.common.progress import silent
from explainers.concepts import sources
from explainers.concepts.backbones import backbone
from explainers.concepts.head import Head, Layout
from explainers.concepts.intervention import by_expected_change, by_softmax, erring, ranks
from explainers.concepts.networks import Predictor
from explainers.concepts.setups import Bottleneck, fit_all
from explainers.training.recipe import ConceptRecipe
from tests.support import cli, reference

CPU = torch.device("cpu")


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    size, warm = rng.integers(0, 3, 300), rng.integers(0, 2, 300)
    frame = pd.DataFrame({"size": size, "warm": np.where(warm, "yes", "No")})
    frame = frame.assign(
        x1=(size + rng.normal(0, 0.4, 300)).round(2), x2=(warm + rng.normal(0, 0.3, 300)).round(2)
    )
    frame.assign(
        kind=np.array(list("abc"))[(size + warm) % 3],
        cost=1000 + 250 * size + 90 * warm + rng.integers(0, 9, 300),
    ).to_csv(tmp_path / "t.csv", index=False)
    return tmp_path / "t.csv"


@pytest.mark.parametrize(("target", "other"), [("kind", "cost"), ("cost", "kind")])
def test_every_head_agrees_with_its_trained_original_without_torch(table, target, other):
    recipe = ConceptRecipe(
        target=target, attributes=["size", "warm"], columns={other: {"type": "ignore"}}
    )
    data = sources.read(table, recipe)
    torch.manual_seed(0)
    fitted = fit_all(data, backbone(data, recipe, CPU, silent), recipe, silent)
    corrected = data.layout.one_hot(data.levels[data.is_test])
    assert len(fitted.models) == 7
    for model in fitted.models.values():
        inputs = np.vstack([model.chances, corrected])
        assert np.abs(Head.read(model.head.dump())(inputs) - model.original(inputs)).max() < 1e-5
    model, true = fitted.models["sequential-mlp"], data.targets[data.is_test]
    assert (
        np.abs(model.head.predict(corrected) - true).mean()
        < np.abs(model.predictions - true).mean() / 2
    )


def test_rules_put_the_doubtful_and_the_decisive_first():
    head = Head({"weight0": np.array([[0], [0], [0], [10.0], [0], [1]]), "bias0": np.zeros(1)})
    model, layout = (
        Bottleneck(np.array([[0.5, 0.5, 0.9, 0.1, 0.6, 0.4]]), np.zeros((1, 3)), head, head),
        Layout((2, 2, 2)),
    )
    assert by_softmax(model, layout).argsort().tolist() == [[1, 2, 0]]
    assert by_expected_change(model, layout)[0] == pytest.approx([0, 100 * 0.9 * 0.1, 0.6 * 0.4])


@pytest.mark.parametrize(("exponent", "chance"), [(0, 0.5), (1, 0.75), (2, 0.9), (np.inf, 1)])
def test_the_exponent_runs_from_random_to_greedy(exponent, chance):
    first = ranks(np.tile([1.0, 3.0], (20_000, 1)), exponent, np.random.default_rng(0))[:, 1] == 0
    assert first.mean() == pytest.approx(chance, abs=0.01)


def test_an_oracle_errs_at_its_rate():
    said = erring(np.ones((20_000, 2), int), Layout((2, 5)), 0.3, np.random.default_rng(0))
    assert (said != 1).mean(0) == pytest.approx([0.3, 0.3], abs=0.01) and set(said[:, 1]) == {
        0,
        1,
        2,
        3,
        4,
    }


def test_guided_correction_beats_random_on_the_strips(strips):
    curves = {
        c["rule"]: c
        for c in open_bundle(strips).manifest.concepts.card["curves"]
        if not (c["exponent"] or c["oracle_error"])
    }
    gain = {
        rule: 1 - (np.array(c["value"]) - c["value"][-1]) / (c["value"][0] - c["value"][-1])
        for rule, c in curves.items()
    }
    assert 2 * np.argmax(gain["change"] >= 0.9) <= np.argmax(gain["random"] >= 0.9)


@pytest.fixture
def cub(tmp_path):
    """The layout of the CUB-200-2011 archive, with coloured squares for birds."""
    root, rng = tmp_path / "cub" / "CUB_200_2011", np.random.default_rng(0)
    (root / "attributes").mkdir(parents=True)
    names = [
        "has_bill_shape::cone",
        "has_bill_shape::hooked",
        "has_wing_color::red",
        "has_wing_color::blue",
        "has_size::huge",
    ]
    usual = [[1, 0, 1, 1, 0], [0, 1, 1, 0, 0], [1, 0, 0, 1, 0]]
    files = {"classes.txt": [f"00{c + 1}.Bird_{c}" for c in range(3)], "../attributes.txt": names}
    files |= {"images.txt": [f"00{i % 3 + 1}.Bird_{i % 3}/{i}.jpg" for i in range(60)]}
    files |= {
        "image_class_labels.txt": [i % 3 + 1 for i in range(60)],
        "train_test_split.txt": [int(i < 45) for i in range(60)],
    }
    for name, lines in files.items():
        (root / name).write_text("".join(f"{i} {line}\n" for i, line in enumerate(lines, 1)))
    votes = [
        f"{i + 1} {a + 1} {usual[i % 3][a] ^ (i < 3)} 3 {'0  ' * (i == 9)}7.1\n"
        for i in range(60)
        for a in range(5)
    ]
    (root / "attributes/image_attribute_labels.txt").write_text("".join(votes))
    for i, name in enumerate(files["images.txt"]):
        (root / "images" / name).parent.mkdir(parents=True, exist_ok=True)
        pixels = rng.integers(0, 60, (30 + i, 40, 3), np.uint8) + 150 * (
            np.arange(3) == i % 3
        ).astype(np.uint8)
        Image.fromarray(pixels).save(root / "images" / name)
    return root.parent


@pytest.fixture
def local_backbone(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    torch.manual_seed(0)
    config = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1], layer_type="basic"
    )
    transformers.ResNetModel(config).save_pretrained(tmp_path / "resnet")
    processor = {"image_processor_type": "ViTImageProcessor", "size": {"height": 32, "width": 32}}
    (tmp_path / "resnet/preprocessor_config.json").write_text(json.dumps(processor))
    return tmp_path / "resnet"


@pytest.mark.parametrize("mode", [[], ["--fine-tune"]])
def test_the_cub_folder_with_a_local_backbone(cub, local_backbone, tmp_path, mode):
    cli(
        "concepts",
        cub,
        "--out",
        tmp_path / "b",
        "--backbone",
        local_backbone,
        "--setup",
        "sequential-linear",
        "--epochs",
        25,
        *mode,
    )
    bundle = open_bundle(tmp_path / "b")
    attributes = {a.label: a.levels for a in bundle.manifest.concepts.attributes}
    assert attributes == {
        "Bill shape": ["cone", "hooked"],
        "Wing color: red": ["0", "1"],
        "Wing color: blue": ["0", "1"],
    }
    assert (
        len(bundle.items) == 15
        and (bundle.items["prediction"] == bundle.items["target"]).mean() > 0.9
    )


def test_dropout_samples_only_the_top(cub, local_backbone):
    recipe = ConceptRecipe(backbone=str(local_backbone), fine_tune=True)
    network, calls = Predictor(backbone(sources.read(cub, recipe), recipe, CPU, silent), 4), []
    network.base.register_forward_hook(lambda *_: calls.append(1))
    assert (
        network.sampled(np.arange(5), 30, lambda outputs: outputs.std(0)).min() > 0
        and len(calls) == 1
    )


def test_labels_that_name_a_file_outside_the_folder_are_refused(tmp_path):
    rows = "".join(f"../{i}.jpg,{'ab'[i % 2]},{i % 2}\n" for i in range(60))
    (tmp_path / "labels.csv").write_text("image,kind,has::spots\n" + rows)
    with pytest.raises(InputError, match="Line 2 names '../0.jpg'"):
        sources.read(tmp_path, ConceptRecipe())


def test_the_birds_bill_shapes_are_one_attribute():
    data = sources.read(reference("reference/birds"), ConceptRecipe())
    assert (
        data.target.name == "species"
        and data.attributes[0].label == "Bill shape"
        and len(data.attributes[0].levels) == 5
    )
