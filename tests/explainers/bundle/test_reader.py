import json
import shutil

import pytest

from explainers import InputError
from explainers.bundle.reader import open_bundle
from tests.explainers.bundle import reviews
from tests.explainers.samples import zipped
from tests.support import ROOT

FROZEN = ROOT / "tests/fixtures/format-2/bundle"


@pytest.fixture(scope="module")
def frozen():
    return open_bundle(FROZEN)


@pytest.fixture(scope="module")
def plain():
    return reviews.plain().assemble()


def test_the_frozen_bundle_opens_under_its_id(frozen):
    assert frozen.id == "c343bf66a3516e14e0ac09abd266e02bee6705e02aa7382badb356c4ef7b4414"


def test_the_frozen_bundle_has_its_items(frozen):
    assert [list(content[:4]) for content in frozen.items["content"]] == [
        ["2.50", "can", "Très bon 🍺", "| Hops | 3 |"],
        ["4.0", "bottle", "Flat and sour", "`boil()`"],
    ]


def test_the_frozen_bundle_has_its_images(frozen):
    assert [content[4][:3] for content in frozen.items["content"]] == [b"\x89PN", b"\xff\xd8\xff"]


@pytest.mark.parametrize(
    ("aid", "column", "expected"),
    [
        ("advice", "prediction", "good"),
        ("sureness", "confidence", 0.9),
        ("cheaper", "uncertainty", 0.2),
        ("weights", "scores", [0.5, -0.25, 1.0, 0.0, 0.0]),
        ("highlights", "spans", [{"start": 5, "end": 10, "weight": 0.75}]),
        ("saliency", "heatmap", [[0.0, 0.5, 1.0], [0.0, -0.5, 0.0]]),
        ("coarse", "heatmap", [[0.0, 1.0]]),
        ("reason", "text", "It says “bon”."),
        ("suggest", "scores", [0.0]),
    ],
)
def test_the_frozen_bundle_has_its_aids(frozen, aid, column, expected):
    assert json.loads(frozen.aid(aid)[column].to_json(orient="values")) == [expected]


@pytest.mark.parametrize(("aid", "price"), [("cheaper", "1.0"), ("similar", "4.0")])
def test_the_frozen_bundle_has_its_other_items(frozen, aid, price):
    assert frozen.aid(aid)["content"].item()[0] == price


def test_the_frozen_bundle_has_both_capabilities(frozen):
    assert frozen.manifest.capabilities == {"uncertainty", "concepts"}


def test_an_item_above_the_threshold_is_rejected(frozen):
    assert frozen.is_rejected("total").to_dict() == {3: False, 7: True}


def test_an_items_prediction_is_the_best_of_its_top_few():
    parts = reviews.full()
    runner_up = {"aid": "advice", "item": 3, "rank": 1, "prediction": "bad", "confidence": 0.1}
    parts.aids = {"runner-up": runner_up} | parts.aids
    assert parts.assemble().items["prediction"][3] == "good"


def test_an_unknown_aid_is_named(frozen):
    with pytest.raises(InputError, match="no aid 'hints'. It has 'advice'"):
        frozen.aid("hints")


def test_items_alone_are_a_bundle(plain):
    assert plain.manifest.capabilities == frozenset()
    assert plain.items.index.tolist() == [3, 7]
    assert plain.explanations.empty


@pytest.mark.parametrize("position", range(4))
def test_a_cell_may_be_empty_where_no_model_reads_it(position):
    parts = reviews.plain()
    parts.items[1][f"column:{reviews.COLUMNS[position]['name']}"] = None
    assert parts.assemble().items["content"][7][position] is None


@pytest.mark.parametrize(
    ("capability", "message"), [("uncertainty", "no uncertainty"), ("concepts", "no attributes")]
)
def test_a_missing_capability_is_named(plain, capability, message):
    with pytest.raises(InputError, match=f"'reviews' has {message}"):
        plain.require(capability)


def test_a_missing_target_is_named(plain):
    with pytest.raises(InputError, match="has no target"):
        plain.manifest.require_target()


def test_mixed_columns_have_no_values(plain):
    with pytest.raises(InputError, match="^This needs items that are numbers.*'markdown'"):
        _ = plain.values


def test_a_zip_is_the_same_bundle_as_its_folder(frozen, tmp_path):
    archive = shutil.make_archive(tmp_path / "zipped", "zip", FROZEN.parent, FROZEN.name)
    assert open_bundle(archive).id == frozen.id


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"items.parquet": b"other"}, "was changed"),
        ({"manifest.json": '{"format": 3}'}, "format 3"),
        ({"manifest.json": "{"}, "Invalid JSON"),
        ({"manifest.json": "[]"}, "must hold a JSON object"),
        ({"../outside": "x"}, "outside its folder"),
    ],
)
def test_a_spoilt_zip_is_refused(frozen, change, message):
    with pytest.raises(InputError, match=message):
        open_bundle(zipped(frozen.files | change))
