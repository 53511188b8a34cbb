import json

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

ATTRIBUTES = [
    "has_bill_shape::cone",
    "has_bill_shape::hooked",
    "has_wing_color::red",
    "has_wing_color::blue",
    "has_size::huge",
]
ATTRIBUTES_BY_SPECIES = [[1, 0, 1, 1, 0], [0, 1, 1, 0, 0], [1, 0, 0, 1, 0]]
SPECIES = [image % 3 for image in range(60)]
SPECIES_FOLDERS = ["001.Bird_0", "002.Bird_1", "003.Bird_2"]


def write_numbered(path, lines):
    path.write_text("".join(f"{number} {line}\n" for number, line in enumerate(lines, 1)))


def vote_lines():
    for image, species in enumerate(SPECIES):
        is_mislabelled = image < 3
        stray_field = "0  " if image == 9 else ""
        for attribute, usual in enumerate(ATTRIBUTES_BY_SPECIES[species]):
            vote = 1 - usual if is_mislabelled else usual
            yield f"{image + 1} {attribute + 1} {vote} 3 {stray_field}7.1\n"


@pytest.fixture(scope="session")
def cub(tmp_path_factory):
    """The layout of the CUB-200-2011 archive, with coloured rectangles for birds."""
    folder = tmp_path_factory.mktemp("cub")
    root = folder / "CUB_200_2011"
    (root / "attributes").mkdir(parents=True)
    names = [f"{SPECIES_FOLDERS[species]}/{image}.jpg" for image, species in enumerate(SPECIES)]
    write_numbered(folder / "attributes.txt", ATTRIBUTES)
    write_numbered(root / "classes.txt", SPECIES_FOLDERS)
    write_numbered(root / "images.txt", names)
    write_numbered(root / "image_class_labels.txt", [species + 1 for species in SPECIES])
    write_numbered(root / "train_test_split.txt", [1] * 45 + [0] * 15)
    (root / "attributes/image_attribute_labels.txt").write_text("".join(vote_lines()))

    rng = np.random.default_rng(0)
    for image, name in enumerate(names):
        pixels = rng.integers(0, 60, (30 + image, 40, 3), np.uint8)
        pixels[..., SPECIES[image]] += 150
        path = root / "images" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path)
    return folder


@pytest.fixture
def local_backbone(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    torch.manual_seed(0)
    config = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1], layer_type="basic"
    )
    folder = tmp_path / "resnet"
    transformers.ResNetModel(config).save_pretrained(folder)
    processor = {"image_processor_type": "ViTImageProcessor", "size": {"height": 32, "width": 32}}
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return folder
