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
