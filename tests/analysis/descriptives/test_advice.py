import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analysis
from explainers.common.errors import InputError
from tests.support import cli, reference

# Every case that two classes allow, the commoner ones several times: initial, advice, answer.
# The truth is always "yes".
PATTERNS = [
    *["yes yes yes"] * 4,
    "yes yes no",
    *["no yes yes"] * 3,
    "no yes no",
    "yes no yes",
    *["yes no no"] * 2,
    "no no no",
    "no no yes",
]
BY_HAND = {
    "correct": 9 / 14,
    "initial_correct": 8 / 14,
    "advice_correct": 9 / 14,
    "gain_over_self": 1 / 14,
    "gain_over_ai": 0,
    "agreement": 10 / 14,
    "switched": 5 / 7,
    "over_reliance": 3 / 5,
    "under_reliance": 2 / 9,
    "ai_reliance": 3 / 4,
    "self_reliance": 1 / 3,
}


def decisions():
    rows = [
        [f"{variant}{person}", variant, item, *pattern.split(), "yes"]
        for variant in "ab"
        for person in range(2)
        for item, pattern in enumerate(PATTERNS)
    ]
    columns = ["participant", "variant", "item", "initial", "advice", "answer", "truth"]
    return pd.DataFrame(rows, columns=columns)


def means(frame, variant="a", **options):
    table = analysis.analyze(frame, **options).decisions
    return table[table["variant"] == variant].set_index("measure")["mean"].to_dict()


def test_each_measure_of_classes_is_as_worked_out_by_hand():
    assert means(decisions()) == pytest.approx(BY_HAND)


@pytest.mark.parametrize("measure", ["correct", "over_reliance", "self_reliance"])
def test_a_measure_can_be_the_outcome(measure):
    groups = analysis.analyze(decisions(), outcome=measure).groups
    assert groups["mean"].tolist() == pytest.approx([BY_HAND[measure]] * 2)


def test_the_coding_and_spelling_of_classes_do_not_matter():
    coded = decisions().replace({"yes": 1, "no": 0}).astype({"advice": float})
    typed = decisions().assign(truth="YES ").rename(columns=str.title)
    assert means(coded) == pytest.approx(BY_HAND)
    assert means(typed) == pytest.approx(BY_HAND)


@pytest.mark.parametrize("truths", [[1, 2], [-1, 1]])
def test_a_truth_that_is_coded_in_another_way_is_refused(truths):
    frame = decisions().replace({"yes": 1, "no": 0}).assign(truth=truths * 28)
    with pytest.raises(InputError, match="Code them alike"):
        analysis.analyze(frame)


@pytest.mark.parametrize(
    "columns",
    [
        {"opened": "2024-05-01 10:00"},
        {"probability": -3},
        {"advice": [f"Think of {number}" for number in range(56)]},
        {"truth": "no"},
    ],
    ids=["times", "no chances", "free text", "another key"],
)
def test_columns_that_only_look_like_decisions_stop_no_other_analysis(columns):
    frame = decisions().assign(correct=lambda rows: rows["answer"] == "yes", **columns)
    report = analysis.analyze(frame)
    assert report.groups["mean"].tolist() == pytest.approx([9 / 14] * 2)
    assert report.decisions.empty
    assert "was not read as an AI's advice" in " ".join(report.notes)


def test_a_missing_first_answer_is_no_class():
    frame = decisions()
    frame.loc[frame["item"] == 0, "initial"] = "NA"
    assert means(frame)["initial_correct"] == pytest.approx(7 / 13)


def test_excluded_participants_do_not_count():
    frame = decisions().assign(excluded="")
    frame.loc[frame["participant"] == "a0", ["excluded", "answer"]] = ["careless", "no"]
    assert means(frame) == pytest.approx(BY_HAND)


def test_the_exploratory_tables_cover_every_trial_whatever_the_outcome():
    report = analysis.analyze(decisions(), outcome="over_reliance")
    assert report.details["items"]["item"].nunique() == len(PATTERNS)
    assert "leaves out 36 of 56 decisions" in " ".join(report.notes)


@pytest.mark.parametrize("factor", ["advice", "variant"])
def test_a_condition_called_advice_makes_no_decisions(factor):
    frame = decisions().assign(advice=lambda rows: rows["variant"].map({"a": "yes", "b": "no"}))
    frame["correct"] = frame["answer"] == "yes"
    assert analysis.analyze(frame.drop(columns="initial"), factors=[factor]).decisions.empty


@pytest.mark.parametrize("stated", [0.8, 80])
def test_calibration_takes_shares_or_percentages(stated):
    found = means(decisions().assign(probability=stated))
    assert found["overconfidence"] == pytest.approx(0.8 - 9 / 14)
    assert found["brier"] == pytest.approx((9 * 0.2**2 + 5 * 0.8**2) / 14)


def estimates(weights, scale=1.0, shift=0.0):
    """Everyone starts at 10 and is advised 20.5, except on one more item, where both are 10."""
    rows = [
        [f"{variant}{person}", variant, item, 10, advice, 10 + weight * 10.5, 15]
        for variant in "ab"
        for person in range(2)
        for item, (advice, weight) in enumerate([(10, 0), *((20.5, each) for each in weights)])
    ]
    frame = pd.DataFrame(rows, columns=decisions().columns)
    numbers = ["initial", "advice", "answer", "truth"]
    frame[numbers] = frame[numbers] * scale + shift
    return frame


@settings(max_examples=6)
@given(
    st.lists(st.integers(-20, 20), min_size=2, max_size=5), st.sampled_from([-3.1, 0.01, 1001.1])
)
def test_the_weight_of_advice_is_recovered_in_any_unit(tenths, scale):
    weights = np.array(tenths) / 10
    found = means(estimates(weights, scale, shift=7))
    assert found["weight_of_advice"] == pytest.approx(weights.mean(), abs=1e-6)
    assert found["weight_of_advice_absolute"] == pytest.approx(np.abs(weights).mean(), abs=1e-6)
    assert found["weight_of_advice_clipped"] == pytest.approx(weights.clip(0, 1).mean(), abs=1e-6)


def test_numbers_are_right_only_within_a_given_tolerance():
    frame = estimates([0.5, 1])
    assert analysis.analyze(frame).answers.outcome.measure == "error"
    assert "correct" not in means(frame)
    assert means(frame.assign(tolerance=1))["correct"] == pytest.approx(1 / 3)


def test_the_reference_weights():
    path = reference("reference/advice.csv")
    report = analysis.analyze(analysis.read_answers(path), outcome="weight_of_advice")
    found = report.decisions.pivot(index="measure", columns="variant", values="mean").round(4)
    assert found.loc["weight_of_advice"].tolist() == [0.5174, 0.5765, 0.5947, 0.5982, 0.5908]
    assert found.loc["weight_of_advice_absolute"].tolist() == [
        0.5518,
        0.6052,
        0.642,
        0.6449,
        0.6156,
    ]
    assert found.loc["weight_of_advice_clipped"].tolist() == [
        0.5027,
        0.5452,
        0.5563,
        0.5687,
        0.5725,
    ]
    assert "1,340 of 9,990" in cli("analyze", path).output
