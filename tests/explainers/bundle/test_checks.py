import re

import pytest

from explainers import InputError
from tests.explainers.bundle import reviews
from tests.explainers.bundle.reviews import photo


def span(start, end, weight=1.0):
    return {"spans": [{"start": start, "end": end, "weight": weight}]}


def refusal(parts):
    with pytest.raises(InputError) as caught:
        parts.assemble()
    return str(caught.value)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"column:photo": None}, "a missing image in 'photo'"),
        ({"column:photo": b"GIF89a"}, "an image in 'photo' that is no PNG or JPEG"),
        ({"column:item": "keg"}, "a level of 'item' that isn't in the manifest"),
        ({"column:price": float("inf")}, "a number in 'price' that isn't finite"),
        ({"column:price": None}, "an empty cell in 'price'"),
        ({"text:price": "40"}, "a text in 'price' unlike its number"),
        ({"column:review": "a" * 100_001}, "over 100,000 characters in 'review'"),
        ({"target": "fair"}, "a target that is no value of 'verdict'"),
        ({"total": None}, "an item with no total uncertainty"),
        ({"total": float("nan")}, "an uncertainty that isn't finite"),
        ({"chances": [1.0]}, "an item without each level's chance"),
        ({"levels": [2]}, "an item without a true level for each attribute"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_item_is_named_with_its_cause(cells, cause):
    parts = reviews.full()
    parts.items[1] |= cells
    assert refusal(parts) == f"The bundle has {cause} (item 7)."


@pytest.mark.parametrize(
    ("aid", "cells", "cause"),
    [
        ("highlights", span(5, 11), "a span from 5 to 11 .* outside its text of 10 characters"),
        ("highlights", span(-1, 2), "a span from -1 to 2"),
        ("highlights", span(2, 2), "a span from 2 to 2 that is empty"),
        ("highlights", span(0, 2, None), "a span without a finite weight"),
        ("saliency", {"heatmap": [[0.0, 1.0]] * 3}, "a heatmap of 2 x 3 cells, not 3 x 2"),
        ("saliency", {"heatmap": [[0.0] * 3, [0.0]]}, "a heatmap of 3 or 1 x 2 cells"),
        ("saliency", {"heatmap": [[0.0, None, 0.0]] * 2}, "a cell that isn't finite"),
        ("coarse", {"heatmap": [[0.0] * 8] * 8}, "a heatmap of 8 x 8 cells, not 2 x 1"),
        ("weights", {"scores": [1.0]}, "without a score for each of its 5 features"),
        ("sureness", {"confidence": 90.0}, "a confidence outside 0 to 1"),
        ("advice", {"prediction": "fair"}, "a prediction that is no value of 'verdict'"),
        ("reason", {"text": None}, "an empty 'text'"),
        ("reason", {"item": 99}, "an aid for an unknown item"),
        ("reason", {"rank": -1}, "a missing or negative rank"),
        ("reason", {"kind": "epistemic"}, "a kind of uncertainty that has no threshold"),
        ("cheaper", {"uncertainty": None}, "without the model's uncertainty about it"),
        ("similar", {"column:photo": None}, "a missing image in 'photo'"),
    ],
)
def test_a_faulty_aid_is_named_with_its_item_and_its_cause(aid, cells, cause):
    parts = reviews.full()
    parts.aids[aid] |= cells
    item = parts.aids[aid]["item"]
    assert re.search(rf"{cause}.* \(the aid '{aid}', item {item}\)", refusal(parts))


@pytest.mark.parametrize("aid", ["highlights", "saliency", "advice", "similar"])
def test_an_aid_needs_an_item(aid):
    parts = reviews.full()
    parts.aids[aid]["item"] = None
    assert "an aid that needs an item" in refusal(parts)


def test_an_attribution_may_be_of_the_whole_model():
    parts = reviews.full()
    parts.aids["weights"]["item"] = None
    assert parts.assemble().aid("weights")["item"].isna().all()


def test_an_aid_that_the_manifest_lacks_is_refused():
    parts = reviews.full()
    del parts.manifest["aids"]["reason"]
    assert "doesn't list (the aid 'reason', item 3)" in refusal(parts)


def test_two_aids_of_one_rank_are_refused():
    parts = reviews.full()
    parts.aids["again"] = parts.aids["reason"] | {"aid": "reason"}
    assert "two aids of the same rank" in refusal(parts)


def test_an_item_twice_is_refused():
    parts = reviews.plain()
    parts.items[1]["item"] = 3
    assert "an item twice (item 3)" in refusal(parts)


def test_a_column_of_the_wrong_type_is_named():
    parts = reviews.plain()
    for item in parts.items:
        item["column:price"] = "2.5"
    assert "'column:price' of the bundle's items.parquet holds string, not double" in refusal(parts)


def test_a_column_that_the_items_lack_is_named():
    parts = reviews.plain()
    parts.manifest["columns"].append({"form": "text", "name": "notes", "label": "Notes"})
    assert "has no column 'column:notes'" in refusal(parts)


def test_a_column_that_the_manifest_lacks_is_named():
    parts = reviews.plain()
    parts.items[0]["price"] = 2.5
    assert "the unknown column 'price'" in refusal(parts)


def test_an_image_must_have_the_size_that_its_column_promises():
    parts = reviews.plain()
    size = {"height": 2, "width": 3, "channels": 3}
    parts.manifest["columns"][-1] |= {"size": size, "same_size": True}
    assert re.search(r"of 8 x 8 pixels.*, not 3 x 2 pixels.*\(item 7\)", refusal(parts))


def test_an_image_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("explainers.bundle.cell_checks.MOST_PIXELS", 100)
    parts = reviews.plain()
    parts.items[0]["column:photo"] = photo(10, 11)
    assert "megapixels in 'photo' (item 3)" in refusal(parts)


def test_attributes_need_a_head():
    parts = reviews.full()
    parts.weights = None
    assert "attributes but no head" in refusal(parts)
