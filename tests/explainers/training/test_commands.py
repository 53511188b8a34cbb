import shutil
from dataclasses import dataclass

import pytest

from explainers.bundle.reader import Bundle, open_bundle
from tests.explainers.samples import houses
from tests.support import cli

AREAS = houses()["area"].map("{:.2f}".format)


@dataclass(frozen=True)
class Explained:
    printed: str
    bundle: Bundle


@pytest.fixture(scope="module")
def explained(tmp_path_factory, tiny_recipe):
    folder = tmp_path_factory.mktemp("explained")
    houses().assign(area=AREAS, customer_id=range(150)).to_csv(folder / "t.csv", index=False)
    paths = [folder / "t.csv", "--out", folder / "b", "--recipe", tiny_recipe]
    options = [
        "--target",
        "price",
        "--number",
        "rooms",
        "--unit",
        "area=m²",
        "--label",
        "area=Floor",
    ]
    result = cli("explain", *paths, *options)
    return Explained(result.stderr, open_bundle(folder / "b"))


@pytest.mark.parametrize(
    "finding", ["regression", "rooms: number in steps of 1", "'customer_id' is left out"]
)
def test_explain_prints_what_it_inferred(explained, finding):
    assert finding in explained.printed


def test_explain_keeps_the_files_own_text(explained):
    items = explained.bundle.items
    assert [content[0] for content in items["content"]] == AREAS[items.index].tolist()


def test_options_give_a_feature_its_label_and_unit(explained):
    area = explained.bundle.manifest.column("area")
    assert area.label == "Floor"
    assert area.unit == "m²"


def test_a_bundle_is_not_overwritten_unasked(compas, tmp_path):
    folder = shutil.copytree(compas, tmp_path / "b")
    assert "already holds a bundle" in cli("explain", "compas", "--out", folder, fails=True).output
