import hashlib
import io
import json
import zipfile

import pandas as pd
import pytest

from explainers.bundle.manifest import Manifest
from explainers.bundle.reader import open_bundle
from explainers.bundle.writer import assemble
from tests.explainers.samples import zipped
from tests.support import ROOT

FROZEN = ROOT / "tests/fixtures/format-1/bundle.zip"


@pytest.fixture(scope="module")
def files():
    with zipfile.ZipFile(FROZEN) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        return {name.rpartition("/")[2]: archive.read(name) for name in names}


@pytest.fixture(scope="module")
def bundle():
    return open_bundle(FROZEN)


def stored(files, name):
    return pd.read_parquet(io.BytesIO(files[name]))


def test_it_keeps_its_id(bundle):
    assert bundle.id == "acd83e48b113616570396773fd66d1b7bc6167f9bfb5445f612584adf9be7c6d"


def test_it_keeps_its_files(bundle, files):
    assert bundle.files == files


def test_it_keeps_its_zip(bundle):
    assert hashlib.sha256(bundle.zipped()).hexdigest().startswith("3b5ed91cf7db1e5c")


def test_its_items_are_those_stored(bundle, files):
    items = stored(files, "items.parquet").set_index("item")
    pd.testing.assert_frame_equal(bundle.items, items, check_like=True, check_exact=True)


def test_its_explanations_are_those_stored(bundle, files):
    pd.testing.assert_frame_equal(
        bundle.explanations,
        stored(files, "explanations.parquet"),
        check_like=True,
        check_exact=True,
    )


@pytest.mark.parametrize("field", ["space", "target", "thresholds", "methods"])
def test_its_manifest_is_described_with_the_stored_fields(bundle, files, field):
    assert bundle.manifest.described()[field] == json.loads(files["manifest.json"])[field]


def test_its_manifest_parses_alone(files):
    assert Manifest.parse(files["manifest.json"]).capabilities == {"uncertainty"}


def test_it_shows_the_same_when_written_in_format_2(bundle):
    rewritten = assemble(bundle.manifest, bundle.items.reset_index(), [bundle.explanations])
    pd.testing.assert_frame_equal(rewritten.items, bundle.items, check_exact=True)
    pd.testing.assert_frame_equal(rewritten.explanations, bundle.explanations, check_exact=True)


def test_a_method_may_be_called_prediction(bundle, files):
    manifest = json.loads(files["manifest.json"])
    manifest["methods"]["prediction"] = {"form": "change"}
    renamed = open_bundle(zipped(files | {"manifest.json": json.dumps(manifest)}))
    assert renamed.manifest.methods["prediction"].form == "change"
    assert renamed.items["prediction"].equals(bundle.items["prediction"])
