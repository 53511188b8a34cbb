import subprocess
import sys

import pytest

from explainers import InputError
from explainers.bundle.manifest import Manifest
from tests.explainers.bundle import reviews
from tests.support import ROOT

WEB_MODULES = [
    "training.recipe",
    "data.options",
    "data.builtin",
    "concepts.head",
    "bundle.layout",
    "common.errors",
    "common.files",
    "common.vocabulary",
    "common.yamlfile",
    "common.progress",
]


def loaded_by(modules):
    imports = "".join(f"import explainers.{module}\n" for module in modules)
    command = [sys.executable, "-c", f"{imports}import sys\nprint(*sys.modules)"]
    return set(subprocess.check_output(command, cwd=ROOT, text=True).split())


def test_the_manifest_needs_no_numerical_library():
    assert not loaded_by(["bundle.manifest"]) & {"numpy", "pandas", "PIL", "pyarrow", "torch"}


def test_what_the_web_process_imports_stays_light():
    assert not loaded_by(WEB_MODULES) & {"pandas", "matplotlib", "torch"}


def test_a_dumped_manifest_parses_to_itself():
    manifest = Manifest.parse(reviews.full().manifest)
    assert Manifest.parse(manifest.model_dump_json()) == manifest


def test_methods_are_the_aids_in_the_forms_of_explanation_methods():
    manifest = Manifest.parse(reviews.full().manifest)
    assert list(manifest.methods) == ["cheaper", "similar", "weights", "suggest"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "has format 3; this release reads 1 and 2"),
        ({"columns": reviews.COLUMNS * 2}, "more than one column is called 'price'"),
        ({"aids": {"a": {"form": "spans", "of": "photo"}}}, "'photo', which is no text column"),
        ({"aids": {"a": {"form": "heatmap"}}}, "name their column with `of`"),
        ({"aids": {"a": {"form": "sound"}}}, "aids.a.form"),
        ({"concepts": None}, "suggests attributes, but there are none"),
        ({"target": None}, "a concept model needs a target"),
    ],
)
def test_a_faulty_manifest_is_refused_with_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        Manifest.parse(reviews.full().manifest | change)
