"""What each column is taken to be, and what is refused."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from explainers import InputError
from explainers.bundle import checks
from explainers.bundle.reader import open_bundle
from explainers.items.converting import read_as
from explainers.items.reading import Reading
from explainers.items.summary import summarise
from tests.explainers.items.tables import marked, photo, reviews
from tests.support import ROOT, reference

REVIEWS = {"show": ["review"], "truth": "sentiment"}
PEOPLE = {"show": ["age", "job"], "truth": "repaid"}


def people(**columns):
    cells = {"age": [34.0, 51.0], "job": ["nurse", "cook"], "repaid": [1, 0], "prediction": [1, 1]}
    return pd.DataFrame(cells | columns)


def answers(read, truth, advice, **reading):
    frame = pd.DataFrame({"text": "x", "truth": truth, "advice": advice})
    return read(frame, show=["text"], truth="truth", **reading)


def test_the_beer_reviews_need_only_their_text_and_truth_named(read):
    bundle = read(reference("reference/beer.csv"), listed=["prediction", "highlights"], **REVIEWS)
    forms = {name: aid.form for name, aid in bundle.manifest.aids.items()}
    assert forms == {"prediction": "prediction", "highlights": "spans", "confidence": "confidence"}
    assert (bundle.items["target"] == bundle.items["prediction"]).mean() == 0.84
    assert marked(bundle)[0][:2] == ["Wow", "cool"]


def test_aids_are_named_as_the_study_file_spells_them(read):
    bundle = read(reviews().assign(note="x"), listed=["Highlights", "clue"], **REVIEWS)
    assert list(bundle.manifest.aids) == ["prediction", "Highlights", "confidence"]
    assert bundle.manifest.spare == ["note"]


@pytest.mark.parametrize(
    ("cells", "form", "shown"),
    [
        ([34.0, 51.0], "number", ["34", "51"]),
        (["1,5", "NA"], "number", ["1.5", None]),
        ([1 / 3, 0.000012345, 5000], "number", ["0.333", "0.0000123", "5000"]),
        (["007", "012"], "category", ["007", "012"]),
        (["$5", "$7"], "category", ["$5", "$7"]),
        (["None", "Some"], "category", ["None", "Some"]),
        (["It was *so* good, I thought", "[deleted]"], "text", None),
        (["```\n  x = 1\n```", "Fine."], "markdown", None),
    ],
)
def test_a_shown_column_gets_its_form_from_its_cells(read, cells, form, shown):
    bundle = read(pd.DataFrame({"cell": cells, "other": "x"}), show=["cell"])
    assert bundle.manifest.columns[0].form == form
    assert [content[0] for content in bundle.items["content"]] == (shown or cells)


@pytest.mark.parametrize(
    ("truth", "advice", "levels", "predictions"),
    [
        (["Yes", "No"], ["yes ", "Maybe"], ["Maybe", "No", "Yes"], ["Yes", "Maybe"]),
        ([0, 1], [1.0, 1.0], ["0", "1"], ["1", "1"]),
        ([True, False], [1, 1], ["False", "True"], ["True", "True"]),
        (["a", "A"], ["A", "A"], ["A", "a"], ["A", "A"]),
        (["1st", "2nd"], ["2nd", "3rd"], ["1st", "2nd", "3rd"], ["2nd", "3rd"]),
        ([17, 42] * 3, [17, 42] * 3, ["17", "42"], ["17", "42"] * 3),
        (["None", "Mild"], ["None", "None"], ["Mild", "None"], ["None", "None"]),
    ],
)
def test_spellings_of_a_class_are_one_class(read, truth, advice, levels, predictions):
    bundle = answers(read, truth, advice)
    assert bundle.manifest.target.levels == levels
    assert bundle.items["prediction"].tolist() == predictions


def test_labels_name_coded_classes_and_join_them_to_the_advice_s(read):
    columns = {"truth": {"labels": {0: "Benign", 1: "Malignant"}}}
    bundle = answers(read, [0, 1], ["malignant", "malignant"], columns=columns)
    assert bundle.manifest.target.level_labels == {"0": "Benign", "1": "Malignant"}
    assert bundle.items["prediction"].tolist() == ["1", "1"]


def test_a_few_prices_are_numbers(read):
    bundle = answers(read, [1200, 950], [1100.5, 990])
    assert bundle.manifest.target.type == "number"
    assert bundle.items["prediction"].astype(float).tolist() == [1100.5, 990]


@pytest.mark.parametrize(
    "cell",
    [
        {"b": 0.2, "a": 0.7},
        [("b", 20), ("a", 70)],
        [{"label": "a", "score": 0.7}, {"label": "b", "score": 0.2}],
        "{'a': np.float64(0.7), 'b': np.float64(0.2)}",
    ],
)
def test_the_top_few_are_ranked_with_their_confidences(read, cell):
    bundle = answers(read, ["a"], [cell])
    rows = bundle.aid("advice")
    assert rows["prediction"].tolist() == ["a", "b"]
    assert rows["confidence"].tolist() == [0.7, 0.2]
    assert bundle.items["confidence"].tolist() == [0.7]


@pytest.mark.parametrize("cells", [[0.9, 0.55], [90, 55], ["90%", "55 %"]])
def test_a_confidence_is_a_share_or_a_percentage(read, cells):
    assert read(people(confidence=cells), **PEOPLE).items["confidence"].tolist() == [0.9, 0.55]


@pytest.mark.parametrize(
    "truth", [["Rome", "4"], ["A", "b"], ["first", "second"], [0, 1], [1, 2]], ids=str
)
def test_an_answer_may_name_its_option_in_any_clear_way(read, truth):
    frame = pd.DataFrame({"text": "x", "first": ["Rome", "5"], "second": ["Oslo", "4"]})
    bundle = read(frame.assign(key=truth), show=["text"], truth="key", options=["first", "second"])
    assert bundle.items["target"].tolist() == ["Rome", "4"]
    assert list(bundle.items["options"][0]) == ["Rome", "Oslo"]


def test_positions_that_could_count_from_zero_or_one_are_refused(read):
    frame = pd.DataFrame({"text": "x", "options": [["a", "b", "c"]] * 2, "key": [1, 2]})
    with pytest.raises(InputError, match="from 0 or from 1"):
        read(frame, show=["text"], truth="key", options=["options"])


@pytest.mark.parametrize(
    "columns",
    [
        {"shap": [{"job": -1, "age": 2}] * 2},
        {"shap": [[2, -1]] * 2},
        {"shap": [np.array([2, -1], np.float32)] * 2},
        {"shap_job": -1, "shap_age": 2},
    ],
)
def test_an_attribution_has_a_score_for_each_shown_column(read, columns):
    bundle = read(people(**columns), listed=["shap"], **PEOPLE)
    assert bundle.manifest.aids["shap"].features == []
    assert list(bundle.aid("shap")["scores"].iloc[0]) == [2, -1]
    assert bundle.manifest.spare == []


def test_an_attribution_to_other_features_names_them(read):
    bundle = read(people(lime=[[("age > 30", 0.5)], None]), listed=["lime"], **PEOPLE)
    assert bundle.manifest.aids["lime"].features == ["age > 30"]
    assert bundle.aid("lime")["item"].tolist() == [0]


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ([{"start": 0, "end": 3, "weight": 1}], ["Not"]),
        ([("bad", -1)], ["bad", "bad"]),
        ([("not", 1), ("bad", 1), ("bad", -1), ("ly", 0)], ["Not", "bad", "bad", "ly"]),
    ],
)
def test_spans_may_be_objects_or_words(read, cell, words):
    frame = pd.DataFrame({"text": ["Not bad, bad, badly"], "highlights": [cell]})
    assert marked(read(frame, show=["text"], listed=["highlights"])) == [words]


def test_heatmaps_may_differ_in_their_grid_and_their_kind(read):
    grey = Image.fromarray(np.full((24, 40), 255, np.uint8))
    cells = [np.ones((1, 3, 240, 400)) / 3, np.ones((7, 7)), np.ones((3, 5)), grey]
    frame = pd.DataFrame({"photo": [photo(0, 400, 240), *map(photo, [1, 2, 3])], "heat": cells})
    bundle = read(frame, show=["photo"], listed=["heat"])
    heatmaps = bundle.aid_for("heat", [0, 1, 2, 3])["heatmap"]
    assert [heatmap.shape for heatmap in heatmaps] == [(240, 400), (7, 7), (3, 5), (24, 40)]
    assert all(np.allclose(heatmap, 1) for heatmap in heatmaps)


@pytest.mark.parametrize("shape", [(40, 24), (24, 39), (5, 4), (64, 64)])
def test_a_heatmap_that_cannot_belong_to_its_image_is_refused(read, shape):
    frame = pd.DataFrame({"photo": [photo(), photo()], "heat": [np.ones((4, 4)), np.ones(shape)]})
    with pytest.raises(InputError, match=r"row 2, column 'heat': .* image of 40 x 24 pixels"):
        read(frame, show=["photo"], listed=["heat"])


def test_a_change_inherits_the_cells_that_it_leaves_alone(read):
    frame = people(counterfactual=[{"job": "pilot", "prediction": 0}, None])
    bundle = read(frame, listed=["counterfactual"], **PEOPLE)
    rows = bundle.aid("counterfactual")
    assert list(rows["content"].iloc[0]) == ["34", "pilot"]
    assert rows["prediction"].tolist() == ["0"]
    checks.check_references(bundle.manifest, bundle.tables)
    checks.check_cells(bundle.manifest, bundle.tables)


def test_examples_bring_their_images_and_answers(read):
    examples = [{"photo": photo(1), "kind": "a"}, {"photo": photo(2), "kind": "b"}]
    frame = pd.DataFrame({"photo": [photo(), photo(3)], "kind": ["a", "b"], "like": [examples, []]})
    rows = read(frame, show=["photo"], truth="kind", listed=["like"]).aid_for("like", [0, 1])
    assert rows["target"].tolist() == ["a", "b"]
    assert rows["content"].iloc[0].startswith(b"\x89PNG")


def test_a_plain_text_with_of_is_an_example(read):
    columns = {"near": {"of": "review"}}
    bundle = read(reviews().assign(near="Also fine."), listed=["near"], columns=columns, **REVIEWS)
    assert list(bundle.aid("near")["content"].iloc[0]) == ["Also fine."]


def test_a_listed_plain_column_is_a_written_aid_under_its_label(read):
    columns = {"income": {"unit": "EUR"}}
    bundle = read(people(income=[900.0, None]), listed=["income"], columns=columns, **PEOPLE)
    assert bundle.manifest.aids["income"].label == "Income"
    assert bundle.aid("income")["text"].tolist() == ["900 EUR"]


@pytest.mark.parametrize(
    ("columns", "reading", "refusal"),
    [
        ({}, {"show": []}, "show: name the columns .* 'age', 'job', 'repaid'"),
        ({}, {"show": ["agee"]}, "show: .* no column 'agee'"),
        ({}, {"show": ["age", "Repaid"]}, "right answers"),
        ({}, {"listed": ["repaid"]}, "right answers"),
        ({}, {"advice": "repaid"}, "right answers"),
        ({"repaid": [1, None]}, {}, "row 2, column 'repaid': the right answer is missing"),
        ({"prediction": [None, 1]}, {}, "row 1, column 'prediction': the AI's answer is missing"),
        ({"prediction": [0.8, 0.1]}, {}, "row 1, .* Give the predicted class"),
        ({"prediction": ["yes", "no"]}, {}, "Spell the classes alike"),
        (
            {"confidence": [0.9, 1.2]},
            {"listed": ["confidence"]},
            "row 2, .* 1.2 is not from 0 to 1",
        ),
        (
            {"confidence": [3, 5]},
            {"columns": {"confidence": {"form": "confidence"}}},
            "row 1, .* not from 0 to 1",
        ),
        ({"aid": [[1, 2], [1]]}, {"listed": ["aid"]}, "row 2, .* 1 scores, but 2 columns"),
        ({"aid": [[[0, 5, 1]]] * 2}, {"listed": ["aid"]}, "row 2, .* outside its text of 4"),
        ({"aid": ["[[0, 2, 1]]", "[[0, 2"]}, {"listed": ["aid"]}, "row 2, .* not of the form"),
        ({"change": [{"age": 9, "debt": 0}] * 2}, {"listed": ["change"]}, "changes 'debt'"),
        ({}, {"columns": {"job": {"form": "number"}}}, "row 1, .* 'nurse' is not a number"),
        ({"age": ["1,234", "2,000"]}, {"columns": {"age": {"form": "number"}}}, "`decimal`"),
        (
            {"aid": [[1, 2]] * 2},
            {"listed": ["aid"], "columns": {"aid": {"towards": "good"}}},
            "columns.aid.towards: .* '0', '1', 'prediction'",
        ),
    ],
)
def test_what_cannot_be_shown_truly_is_refused(read, columns, reading, refusal):
    with pytest.raises(InputError, match=refusal):
        read(people(**columns), **PEOPLE | reading)


def test_roles_are_suggested(read):
    read(people(id=[7, 8], shap_age=1, shap_job=2, is_correct=[1, 0]), **PEOPLE)
    roles = {column.name: column.role for column in summarise(open_bundle(read.out))}
    assert [name for name, role in roles.items() if role == "show"] == ["age", "job", "repaid"]
    assert roles["prediction"] == "advice"
    assert roles["shap"] == "aid"


@pytest.mark.parametrize(
    "reading",
    [{"truth": "x"}, {"advice": "x"}, {"options": ["x"]}, {"show": ["x"]}, {"columns": {"x": {}}}],
)
def test_a_bundle_refuses_a_reading_that_it_cannot_honour(reading):
    bundle = open_bundle(ROOT / "tests/fixtures/format-2/bundle")
    assert read_as(bundle, Reading(show=list(bundle.manifest.aids))) is bundle
    with pytest.raises(InputError, match="not a plain table"):
        read_as(bundle, Reading(**reading))
