"""Answers and confidences keep their meaning, and nothing that gives them away is proposed."""

import numpy as np
import pandas as pd
import pytest

import explainers
from explainers import InputError
from explainers.bundle.reader import open_bundle
from explainers.items.converting import read_as
from explainers.items.reading import Reading
from explainers.items.summary import summarise
from tests.explainers.items.tables import reviews

ROLES = {"show": ["text"], "truth": "truth"}
SPAM = np.array([0.97, 0.03, 0.6, 0.4, 0.85, 0.2])


def table(truth, prediction, **columns):
    return pd.DataFrame({"text": "x", "truth": truth, "prediction": prediction} | columns)


def mails(confidence, threshold=0.5):
    advice = np.where(threshold < SPAM, "spam", "ham")
    return table(["spam", "ham"] * 3, advice, confidence=confidence)


def towards(level):
    return ROLES | {"columns": {"confidence": {"towards": level}}}


@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.7])
def test_one_class_s_probability_is_not_taken_for_a_confidence(read, threshold):
    with pytest.raises(InputError, match=r"row 2, .*0.03.* `towards` to 'spam'"):
        read(mails(SPAM, threshold), **ROLES)


def test_nor_is_it_among_three_classes(read):
    classes = ["a", "b", "c"] * 2
    with pytest.raises(InputError, match="probability of 'b'. Give the highest"):
        read(table(classes, classes, confidence=[0.1, 0.9, 0.2] * 2), **ROLES)


@pytest.mark.parametrize(("level", "column"), [("spam", SPAM), ("Ham", 100 - 100 * SPAM)])
def test_one_class_s_probability_is_converted(read, level, column):
    confidences = read(mails(column), **towards(level)).items["confidence"]
    assert confidences.tolist() == pytest.approx([0.97, 0.97, 0.6, 0.6, 0.85, 0.8])


def test_the_wrong_class_is_not_converted(read):
    with pytest.raises(InputError, match="can't be the probability of 'ham'"):
        read(mails(SPAM), **towards("ham"))


def test_a_low_confidence_can_be_vouched_for(read):
    assert read(mails([0.9] * 5 + [0.48]), **towards("prediction")).items["confidence"][5] == 0.48


@pytest.mark.parametrize("cells", [[1, 2, 3, 4, 5, 99], [1, 1, 1, 1, 2, 5], [3, 4, 5, 4, 3, 2]])
def test_ratings_called_confidence_are_not_read(read, cells):
    assert read(mails(cells), **ROLES).manifest.spare == ["confidence"]


def test_listed_ratings_are_shown_as_they_are(read):
    bundle = read(mails([1, 2, 3, 4, 5, 99]), listed=["confidence"], **ROLES)
    assert bundle.aid("confidence")["text"].tolist() == ["1", "2", "3", "4", "5", "99"]


@pytest.mark.parametrize(
    ("truth", "advice"),
    [
        ([-1, 1, 1], [0, 1, 1]),
        ([1, 2, 2], [0, 1, 0]),
        (list(range(1, 11)), list(range(10))),
        (["neg", "positive"] * 6, ["negative", "positive"] * 6),
    ],
)
def test_two_codings_are_refused(read, truth, advice):
    with pytest.raises(InputError, match="coded differently"):
        read(table(truth, advice), **ROLES)


def test_a_few_rare_classes_on_either_side_are_no_second_coding(read):
    common = list(range(8)) * 5
    bundle = read(table([*common, 8, 8], [*common, 9, 10]), **ROLES)
    assert len(bundle.manifest.target.levels) == 11


def test_numbers_keep_the_values_that_are_scored(read):
    truths = np.random.default_rng(0).normal(2600, 400, 50)
    advice = (truths + 0.203).round(3)
    items = read(table(truths, advice), **ROLES).items
    assert list(map(float, items["target"])) == truths.tolist()
    assert list(map(float, items["prediction"])) == advice.tolist()


def test_endless_advice_is_cut_far_below_its_error(read, tmp_path):
    random = np.random.default_rng(0)
    truths = 50 * random.integers(10, 90, 50)
    frame = table(truths, truths + random.normal(0, 0.5, 50))
    written = explainers.write_bundle(
        tmp_path / "b",
        frame[["text", "truth"]],
        target="truth",
        about="Prices.",
        predictions=frame["prediction"],
    )
    for bundle in [read(frame, **ROLES), written]:
        assert list(map(float, bundle.items["prediction"])) == frame["prediction"].round(3).tolist()


def test_a_bundle_s_classes_are_named_where_it_is_written(tmp_path):
    items = pd.DataFrame({"alcohol": [12.5, 14.1], "kind": [0, 1]})
    columns = {"kind": {"labels": {0: "Barolo"}}}
    advice = items["kind"]
    bundle = explainers.write_bundle(
        tmp_path / "b", items, target="kind", about="Wines.", predictions=advice, columns=columns
    )
    assert bundle.manifest.target.readable("0") == "Barolo"
    with pytest.raises(InputError, match=r"write_bundle.*terms"):
        read_as(bundle, Reading(columns=columns))


def test_outputs_and_keys_to_the_answer_are_not_proposed_for_everyone(read):
    random = np.random.default_rng(0)
    frame = reviews(40).rename(columns={"sentiment": "label"})
    is_good = frame["label"] == "positive"
    frame = frame.assign(
        confidnce=random.uniform(50, 100, 40),
        sureness=random.random(40),
        stars=np.where(is_good, 4, 1) + random.random(40),
        shelf=np.where(frame["prediction"] == "positive", "top", "low"),
        hit=frame["label"] == frame["prediction"],
        source=[f"reviews/{i % 7}.txt" for i in range(40)],
        key=[f"r{i}" for i in range(40)],
        number=range(1, 41),
        production=random.integers(100, 900, 40),
        style=random.choice(["ale", "lager"], 40),
    )
    read(frame, show=["review"])
    shown = [column.name for column in summarise(open_bundle(read.out)) if column.role == "show"]
    assert shown == ["review", "production", "style"]
