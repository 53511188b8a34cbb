"""Aids of every form, as participants see them."""

import base64
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from surveys.display.aids import shown_aids
from surveys.display.other_items import edits
from surveys.display.overlaying import overlaid
from surveys.display.rendering import item_content
from tests.surveys.display.material import (
    PHOTO,
    PRICE,
    REVIEW,
    WORDS,
    aid_html,
    bundle_of,
    cells,
    noise,
    one_item,
    shown,
    text_of,
)

PRICED = cells(price=2.5)
COST = {"type": "number", "name": "cost", "label": "Cost", "unit": "€", "decimals": 0, "step": 1}
THREE = {"type": "category", "name": "kind", "label": "Kind", "levels": ["ale", "lager", "stout"]}


def highlighted(text, spans, target=THREE, **aid):
    rows = [{"spans": [dict(zip(["start", "end", "weight"], s, strict=True)) for s in spans]}]
    aid |= {"form": "spans", "of": "review"}
    return one_item([REVIEW], cells(review=text), aid, rows, target)


def mapped(plane, photo):
    grid = {"height": len(plane), "width": len(plane[0])}
    aid = {"form": "heatmap", "of": "photo", "grid": grid}
    return shown(one_item([PHOTO], cells(photo=photo), aid, [{"heatmap": plane}]))


def test_an_item_that_an_aid_lacks_is_told_so():
    found = shown_aids(one_item([PRICE], PRICED), "aid", [0, 1], WORDS)
    assert [each.form for each in found[0] + found[1]] == ["text", "missing"]


def test_a_prediction_has_its_unit_and_keeps_its_confidence_back():
    rows = [{"prediction": "12", "confidence": 0.7}]
    bundle = one_item([PRICE], PRICED, {"form": "prediction"}, rows, COST)
    assert text_of(aid_html(bundle)) == "The AI suggests: 12 €"


def test_the_top_few_have_their_chances_under_the_aids_label():
    rows = [{"prediction": "ale", "confidence": 0.7}, {"prediction": "stout", "confidence": 0.2}]
    bundle = one_item([PRICE], PRICED, {"form": "prediction", "label": "Guess"}, rows, THREE)
    assert text_of(aid_html(bundle)) == "Guess: ale ale 70% stout 20%"


@pytest.mark.parametrize(
    ("ranks", "text"),
    [(1, "Another prediction: ale"), (2, "The most likely answers, in order: ale 70% stout 20%")],
)
def test_only_the_advice_is_what_the_ai_suggests(ranks, text):
    top = [{"prediction": "ale", "confidence": 0.7}, {"prediction": "stout", "confidence": 0.2}]
    rows = [{"aid": "advice", "item": 0, "rank": 0, "prediction": "ale"}]
    rows += [{"aid": "aid", "item": 0, "rank": rank} | top[rank] for rank in range(ranks)]
    aids = {"advice": {"form": "prediction"}, "aid": {"form": "prediction"}}
    bundle = bundle_of([PRICE], [{"item": 0} | PRICED], aids, rows, THREE)
    assert text_of(aid_html(bundle)) == text


def test_a_heatmap_without_signs_runs_from_less_to_more():
    aid = {"form": "heatmap", "of": "photo", "grid": {"height": 1, "width": 2}}
    bundle = one_item([PHOTO], cells(photo=noise(0)), aid, [{"heatmap": [[0.0, 1.0]]}])
    assert "Matters less Matters more" in text_of(aid_html(bundle))


@pytest.mark.parametrize(
    ("share", "text"),
    [(0.983, "98%"), (0.9996, ">99%"), (1.0, "100%"), (0.004, "<1%"), (0.0, "0%")],
)
def test_a_confidence_is_never_rounded_to_a_certainty(share, text):
    bundle = one_item([PRICE], PRICED, {"form": "confidence"}, [{"confidence": share}])
    assert text_of(aid_html(bundle)) == f"The AI's confidence: {text}"


def test_an_attribution_has_its_ten_largest_in_order_and_the_sum_of_the_rest():
    features = [*"abcdefghijkl", "price"]
    scores = [0.25, 0.5, -0.5, *[2.0] * 8, -4.0, 6.0]
    aid = {"form": "attribution", "features": features}
    bars = shown(one_item([PRICE], PRICED, aid, [{"scores": scores}])).bars
    assert [bar.name for bar in bars] == ["Price", *"ldefghijk", "3 others, added up"]
    assert (bars[0].feature_value, bars[0].value, bars[-1].value) == ("2.5 €", "+6.00", "+0.25")
    assert [(bar.start, bar.length) for bar in bars[:3]] == [(40, 60), (0, 40), (40, 20)]


def test_overlapping_spans_add_up_and_count_code_points():
    spans = shown(highlighted("🍺 so good, flat", [(2, 9, 0.5), (5, 9, 0.5), (11, 15, -0.2)]))
    assert spans.pieces == [("🍺 ", 0), ("so ", 3), ("good", 5), (", ", 0), ("flat", -1)]
    assert spans.description == (
        "Above zero, strongest first: “good”, “so”. Below zero, strongest first: “flat”."
    )


def test_highlights_without_signs_say_only_that_words_matter():
    spans = shown(highlighted("so good", [(0, 2, 0.5), (3, 7, 1.0)]))
    assert spans.description == "Matters more, strongest first: “good”, “so”."


@settings(max_examples=15)
@given(st.text(min_size=1, max_size=30), st.lists(st.tuples(st.floats(0, 1), st.integers(-3, 3))))
def test_highlights_never_change_the_text(text, marks):
    spans = [(int(place * (len(text) - 1)), len(text), float(weight)) for place, weight in marks]
    pieces = shown(highlighted(text, [(0, 1, 0.5), *spans])).pieces
    assert "".join(piece.text for piece in pieces) == text


@pytest.mark.parametrize(
    ("towards", "target", "key"),
    [
        ("", THREE, ("Above zero", "Below zero")),
        ("ale", THREE, ("Speaks for “ale”", "Speaks against “ale”")),
        ("ale", THREE | {"levels": ["ale", "lager"]}, ("Speaks for “ale”", "Speaks for “lager”")),
        ("prediction", THREE, ("Speaks for the AI's answer", "Speaks against the AI's answer")),
        ("prediction", COST, ("Raises the AI's estimate", "Lowers the AI's estimate")),
    ],
)
def test_a_legend_claims_only_what_the_aid_says(towards, target, key):
    bundle = highlighted("a b", [(0, 1, 1.0), (2, 3, -1.0)], target, towards=towards)
    assert shown(bundle).key == key


def test_a_text_takes_its_first_spans_and_a_second_stay_beside():
    bundle = highlighted("a b", [(0, 1, 1.0)])
    first = shown(bundle)
    second = first.model_copy(update={"heading": "Second"})
    layout = overlaid(item_content(bundle, 0, WORDS), [first, second])
    assert layout.content.parts[0].highlights == first
    assert layout.beside == [second]


def test_a_heatmap_says_where_it_is_strongest():
    heatmap = mapped([[0, 0, 2.0], [0, 0, 0], [0, -1.0, 0]], noise(0))
    assert heatmap.description == (
        "Above zero: strongest at the top right. Below zero: strongest at the bottom."
    )
    assert heatmap.ticks == ["\N{MINUS SIGN}2.00", "0", "+2.00"]


@pytest.mark.parametrize(("shape", "corner"), [((90, 120), (0, 0)), ((120, 90), (0, -1))])
def test_a_heatmap_fits_a_photo_that_is_stored_sideways(shape, corner):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # a quarter turn clockwise
    plane = np.zeros(shape)
    plane[corner] = 1
    heatmap = mapped(plane.tolist(), noise(0, exif=exif))
    layer = Image.open(io.BytesIO(base64.b64decode(heatmap.colours.partition(",")[2])))
    opacity = np.asarray(layer.convert("RGBA"))[..., 3]
    assert layer.width < layer.height
    assert opacity[0, -1] == opacity.max()
    assert "top right" in heatmap.description


def test_a_fine_heatmap_of_a_large_photo_is_small():
    plane = np.random.default_rng(0).normal(size=(300, 400)).tolist()
    assert len(mapped(plane, noise(0, 400, 300)).model_dump_json()) < 16_000


def test_a_changed_text_shows_its_words_and_what_the_model_then_predicts():
    rows = [cells(price=1.0, review="Fresh and sour.") | {"prediction": "good"}]
    bundle = one_item(
        [PRICE, REVIEW], PRICED | cells(review="Flat and sour."), {"form": "change"}, rows
    )
    assert text_of(aid_html(bundle)) == (
        "If this were changed: Price: 2.5 € becomes 1.0 € Review [removed: Flat added: Fresh , "
        "end of change] and sour. Then the AI predicts: good"
    )


@given(st.text("ab .\n好", max_size=30), st.text("ab .\n好", max_size=30))
def test_a_difference_spells_both_texts(old, new):
    found = edits(old, new)
    assert "".join(edit.kept + edit.removed for edit in found) == old
    assert "".join(edit.kept + edit.added for edit in found) == new


def test_an_example_has_its_prediction_and_its_right_answer():
    rows = [cells(price=1.0) | {"prediction": "good", "target": "bad"}]
    assert text_of(aid_html(one_item([PRICE], PRICED, {"form": "example"}, rows))) == (
        "A similar case: Price 1.0 € The AI predicts: good The right answer there: bad"
    )


def test_a_trained_models_change_says_how_sure_it_then_is(lsat_bundle):
    item = int(lsat_bundle.explained("clue", "aleatoric")["item"].iloc[0])
    (change,) = shown_aids(lsat_bundle, "clue", [item], WORDS, "aleatoric")[item]
    assert change.verdict.text in (WORDS.then_certain, WORDS.then_uncertain)


def test_scores_of_pixels_are_laid_over_their_image():
    column = PHOTO | {"size": {"height": 3, "width": 3, "channels": 3}, "same_size": True}
    scores = [1.0, *[0.0] * 8] * 3
    item = cells(photo=noise(0, 3, 3, "PNG"))
    heatmap = shown(one_item([column], item, {"form": "attribution"}, [{"scores": scores}]))
    assert heatmap.description == "Matters more: strongest at the top left."
    assert heatmap.ticks == ["0", "3.00"]
