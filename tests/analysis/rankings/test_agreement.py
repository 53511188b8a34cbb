import numpy as np
import pandas as pd
import pytest

from benchmarks.rankings_studies import Crowd, World
from tests.analysis.rankings.samples import compared, ranking_of, rated, swapped

# Four observers and twelve units, with gaps. The alphas are from the package krippendorff 0.9.0.
OBSERVED = [
    [1, 2, 3, 3, 2, 1, 4, 1, 2, None, None, None],
    [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, None, 3],
    [None, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, None],
    [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, None],
]


def observed(**columns):
    cells = pd.DataFrame(OBSERVED).rename_axis(index="participant", columns="item")
    return cells.stack().rename("rating").reset_index().assign(system="only", **columns)


@pytest.mark.parametrize(("level", "alpha"), [("ordinal", 0.8154), ("interval", 0.8491)])
def test_alpha_is_that_of_the_krippendorff_package(level, alpha):
    assert ranking_of(observed(level=level))["alpha"]["alpha"] == pytest.approx(alpha, abs=5e-5)


def test_coverage_counts_units_by_their_raters():
    coverage = {row["raters"]: row["units"] for row in ranking_of(observed())["coverage"]}
    assert coverage == {1: 1, 2: 1, 3: 2, 4: 8}


def test_the_most_disputed_unit_comes_first():
    assert ranking_of(observed())["disputed"][0]["values"] == [1, 2, 3, 4]


def test_alpha_depends_on_neither_sides_nor_names():
    frame = compared()
    changed = pd.concat([frame[::2], swapped(frame[1::2])]).replace({"s00": "z"})
    assert ranking_of(changed)["alpha"] == pytest.approx(ranking_of(frame)["alpha"])


def test_a_contrary_rater_comes_first():
    frame = compared()
    contrary = swapped(frame)["winner"]
    frame["winner"] = frame["winner"].mask(frame["participant"] == 7, contrary)
    assert ranking_of(frame)["rater_agreement"][0]["participant"] == "7"


def test_the_judge_and_people_are_compared_on_the_same_units():
    rows = [
        ["p", 1, "x", "y", "a", "a"],
        ["q", 1, "y", "x", "b", "b"],
        ["r", 1, "x", "y", "tie", "a"],
        ["p", 2, "x", "y", "b", "a"],  # nobody else judged this
        ["p", 3, "x", "y", "b", ""],
        ["q", 3, "x", "y", "b", ""],
    ]
    frame = pd.DataFrame(rows, columns=["participant", "item", "a", "b", "winner", "judge"])
    figures = {row["of"]: row["agreement"] for row in ranking_of(frame)["judge"]}
    assert figures == pytest.approx({"judge": 2 / 3, "people": 1 / 3, "difference": 1 / 3})


def test_a_judges_scores_may_be_on_any_scale():
    frame = rated()
    frame["judge"] = np.exp(frame.groupby(["item", "system"])["rating"].transform("mean"))
    spearman = frame["judge"].corr(frame["rating"], method="spearman")
    assert ranking_of(frame)["judge"][0]["agreement"] == pytest.approx(spearman)


def verdicts(frame):
    return {bias["effect"]: bias["verdict"] for bias in ranking_of(frame)["biases"]}


def with_lengths(frame):
    """The best system is by far the wordiest."""
    rng = np.random.default_rng(0)
    usual = {"s00": 100, "s01": 150, "s02": 300}
    for side in "ab":
        frame[f"length_{side}"] = frame[side].map(usual) + rng.integers(0, 250, len(frame))
    return frame


def test_a_wordy_good_system_is_no_effect_of_length():
    assert verdicts(with_lengths(compared())) == {"side": "unclear", "length": "unclear"}


def test_a_liking_for_the_left_is_found():
    frame = compared()
    frame.loc[::2, "winner"] = "a"
    assert verdicts(frame) == {"side": "higher"}


def test_a_liking_for_length_is_found():
    frame = with_lengths(compared())
    longer = np.where(frame["length_a"] > frame["length_b"], "a", "b")
    frame.loc[::2, "winner"] = longer[::2]
    assert verdicts(frame)["length"] == "higher"


def test_sides_that_never_change_cannot_be_tested():
    frame = compared()
    in_order = frame.where(frame["a"] < frame["b"], swapped(frame))
    assert "no pair of systems was shown both ways round" in ranking_of(in_order)["sentences"][1]


def test_a_rating_that_rises_with_length_is_found():
    frame = rated(World((0, 1)), Crowd(20, 80, 3))
    frame["length"] = 2 ** (frame["item"] % 8)
    frame["rating"] += frame["item"] % 8
    (bias,) = ranking_of(frame)["biases"]
    assert bias["ci_low"] < 1 < bias["ci_high"]
    assert bias["verdict"] == "higher"


def test_alpha_of_comparisons_is_that_of_ratings_which_hold_each_pair_both_ways_round():
    scores = np.random.default_rng(0).choice([0, 0.5, 1], (30, 3), p=[0.1, 0.2, 0.7])
    item, participant = np.indices(scores.shape).reshape(2, -1)
    frame = pd.DataFrame({"participant": participant, "item": item})
    winner = pd.Series(scores.ravel()).map({1: "a", 0.5: "tie", 0: "b"})
    compared = frame.assign(a="x", b="y", winner=winner)
    sides = {"x": scores.ravel(), "y": 1 - scores.ravel()}
    rated = pd.concat(frame.assign(system=name, rating=values) for name, values in sides.items())
    alpha = ranking_of(compared)["alpha"]["alpha"]
    assert alpha == pytest.approx(ranking_of(rated)["alpha"]["alpha"])
    assert alpha > 0.3
