import pytest

import explainers
from explainers import InputError
from tests.explainers.samples import write_red_and_green_images


@pytest.fixture
def folder(tmp_path):
    return write_red_and_green_images(tmp_path)


def test_small_images_keep_their_shape(folder):
    assert explainers.read_data(folder).space.shape == (3, 14, 18)


def test_the_subfolders_are_the_classes(folder):
    assert explainers.read_data(folder).target.levels == ["green", "red"]


def test_a_broken_image_is_named(folder):
    (folder / "green" / "broken.png").write_text("not an image")
    with pytest.raises(InputError, match="broken.png can't be read"):
        explainers.read_data(folder)


def split_up(folder, into):
    """`into` gives the folder of each fifth of the images. One that ends in / has no classes."""
    for path in sorted(folder.glob("*/*.PNG")):
        part = into[int(path.stem) % 5]
        moved = folder / part / ("" if part.endswith("/") else path.parent.name) / path.name
        moved.parent.mkdir(parents=True, exist_ok=True)
        path.rename(moved)
    return folder


@pytest.mark.parametrize(
    ("into", "training", "test"),
    [
        (["train"] * 4 + ["test"], 64, 16),
        (["Training_set"] * 3 + ["valid", "seg_test/seg_test"], 64, 16),
        (["data/train"] * 3 + ["data/val"] * 2, 48, 32),
        (["train"] * 3 + ["val", "test/"], 48, 16),
        (["train"] * 4 + ["test/"], 32, 32),
    ],
)
def test_training_and_test_folders_are_a_split(folder, into, training, test):
    data = explainers.read_data(split_up(folder, into))
    assert data.target.levels == ["green", "red"]
    assert (len(data.train), len(data.test)) == (training, test)


def test_a_split_without_classes_is_refused(folder):
    with pytest.raises(InputError, match="training folder needs a subfolder"):
        explainers.read_data(split_up(folder, ["train/"] * 4 + ["test/"]))


def test_a_class_may_be_called_train(folder):
    (folder / "red").rename(folder / "train")
    assert explainers.read_data(folder).target.levels == ["green", "train"]
