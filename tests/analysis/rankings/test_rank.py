import numpy as np
import pandas as pd
import pytest
from scipy import stats

import analysis
from benchmarks.rankings_calibration import WORLDS, systems_row
from benchmarks.rankings_studies import Crowd, World
from explainers.common.errors import InputError
from tests.analysis.rankings.samples import (
    compared,
    exported,
    ranking_of,
    rated,
    swapped,
    with_winner,
)
from tests.support import reference


@pytest.fixture(scope="module")
def board():
    return analysis.rank(compared())


def test_the_reference_judgements_give_the_reference_figures():
    board = analysis.rank(pd.read_csv(reference("reference/pairwise.csv")))
    win_rates = [0.7039, 0.5264, 0.4906, 0.4305, 0.3329]
    strengths = [0.6954, 0.0864, -0.0128, -0.2143, -0.5546]
    assert board["win_rate"].tolist() == pytest.approx(win_rates, abs=5e-5)
    assert board["strength"].tolist() == pytest.approx(strengths, abs=5e-5)


def test_the_reference_judgements_are_clustered_by_prompt():
    pairs = ranking_of(pd.read_csv(reference("reference/pairwise.csv")))["pairs"]
    assert np.mean([pair["se"] for pair in pairs]) == pytest.approx(0.17, abs=0.01)


def test_clear_leads_give_each_system_one_rank(board):
    assert board["system"].tolist() == ["s02", "s01", "s00"]
    assert board["best_rank"].tolist() == [1, 2, 3]
    assert board["worst_rank"].tolist() == [1, 2, 3]


def by_name(frame):
    names = np.where(frame["winner"] == "a", frame["a"], frame["b"])
    return frame.assign(winner=frame["winner"].where(frame["winner"] == "tie", names))


def as_an_arena(frame):
    words = {"a": "model_a", "b": "model_b", "tie": "tie (bothbad)"}
    names = {"a": "model_a", "b": "model_b", "item": "question_id", "participant": "annotator"}
    return frame.replace({"winner": words}).rename(columns=names)


SAME = {
    "swapped": swapped,
    "shuffled": lambda frame: frame.sample(frac=1, random_state=0),
    "capitals": lambda frame: frame.assign(winner=frame["winner"].str.upper()).rename(
        columns=str.title
    ),
    "sides": lambda frame: frame.replace({"winner": {"a": "Left", "b": "right", "tie": "draw"}}),
    "names": by_name,
    "arena": as_an_arena,
    "categories": lambda frame: frame.astype("category"),
    "excluded": lambda frame: pd.concat([frame, with_winner(frame, "s00").assign(excluded="fast")]),
    "unanswered": lambda frame: pd.concat([frame, frame.assign(winner=None)]),
}


@pytest.mark.parametrize("change", SAME.values(), ids=SAME)
def test_another_way_to_write_the_table_changes_nothing(board, change):
    pd.testing.assert_frame_equal(analysis.rank(change(compared())), board)


@pytest.mark.parametrize("write", [pd.DataFrame.copy, by_name], ids=["sides", "names"])
def test_systems_may_be_called_a_b_and_c(board, write):
    renamed = analysis.rank(write(compared().replace({"s00": "C", "s01": "A", "s02": "B"})))
    assert renamed["ci_low"].tolist() == pytest.approx(board["ci_low"].tolist())


def test_options_name_the_columns(board):
    frame = compared().set_axis(["judge", "q", "x", "y", "choice"], axis=1)
    found = analysis.rank(frame, participant="judge", item="q", a="x", b="y", winner="choice")
    pd.testing.assert_frame_equal(found, board)


def with_cell(column, value):
    frame = compared().astype(str)
    frame.loc[4, column] = value
    return frame


REFUSED = {
    "line 5 has 'maybe'": with_cell("winner", "maybe"),
    "Line 5 has no value for 'item'": with_cell("item", ""),
    "Line 5 compares 'x' with itself": with_cell(["a", "b"], "x"),
    "could mean a side or the system": by_name(
        compared(World((0, 0))).replace({"s00": "A", "s01": "B"})
    ),
    "no column 'winner'": compared().drop(columns="winner"),
    "no column 'participant'": compared().drop(columns="participant"),
    "'kind', 'true', which can't be pooled": pd.concat(
        [compared().assign(criterion=name) for name in ["kind", "true"]]
    ),
    "no judgement that counts": compared().assign(excluded="yes"),
    "The most is 200": compared().assign(a=range(360)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_table_that_is_unclear_is_refused(message):
    with pytest.raises(InputError, match=message):
        analysis.rank(REFUSED[message])


def test_an_option_for_other_tables_is_refused():
    with pytest.raises(InputError, match="'block' can't be used"):
        analysis.rank(compared(), block="one")


def test_a_system_that_always_wins_has_a_win_rate_and_no_strength():
    board = analysis.rank(with_winner(compared(), "s00"))
    assert board["win_rate"][0] == 1
    assert board["strength"].isna().tolist() == [True, False, False]
    assert board["best_rank"].tolist() == [1, 1, 2]
    assert "s00 won every comparison" in board["note"][0]


def test_groups_that_never_meet_have_no_strengths():
    frame = compared(World((0, 1)))
    board = analysis.rank(pd.concat([frame, frame.replace({"s00": "x", "s01": "y"})]))
    assert board["strength"].isna().all()
    assert "not connected by any comparison (s00 and s01; x and y)" in board["note"][0]


def test_groups_that_meet_on_one_prompt_are_tested_only_within_themselves():
    frame = compared(World((0, 0, 0, 0)), Crowd(20, 40, 6))
    is_within = (frame["a"] < "s02") == (frame["b"] < "s02")
    pairs = ranking_of(frame[is_within | (frame["item"] == 0)])["pairs"]
    tested = [{pair["system"], pair["other"]} for pair in pairs if pair["p"] is not None]
    assert sorted(tested, key=min) == [{"s00", "s01"}, {"s02", "s03"}]


def test_one_rater_gives_intervals_for_that_rater_alone():
    board = analysis.rank(compared(crowd=Crowd(1, 40, 1)))
    assert board["ci_low"].isna().all()
    assert board["fixed_ci_low"].notna().all()
    assert "only one rater" in board["note"][0]


def test_one_prompt_gives_no_intervals():
    board = analysis.rank(compared(crowd=Crowd(40, 1, 40)))
    assert board[["ci_low", "fixed_ci_low"]].isna().all(axis=None)
    assert "only one prompt" in board["note"][0]


def test_ratings_are_compared_on_the_prompts_that_both_systems_have():
    frame = rated(World((0, 1)), Crowd(20, 40, 3, missing=0.3))
    outputs = frame.pivot_table("rating", "item", "system").dropna()
    (pair,) = ranking_of(frame)["pairs"]
    assert pair["prompts"] == len(outputs)
    assert pair["difference"] == pytest.approx((outputs["s01"] - outputs["s00"]).mean())


def test_complete_ratings_have_the_variance_of_the_quasi_f_test():
    frame = rated(World((0, 1), rater_sd=1), Crowd(8, 12, 8))
    cells = frame.pivot(index="participant", columns=["system", "item"], values="rating")
    leads = (cells["s01"] - cells["s00"]).to_numpy()
    noise = leads - leads.mean(0) - leads.mean(1)[:, None] + leads.mean()
    parts = stats.sem(leads.mean(0)) ** 2 + stats.sem(leads.mean(1)) ** 2
    (pair,) = ranking_of(frame)["pairs"]
    assert pair["se"] ** 2 == pytest.approx(parts - (noise**2).sum() / (7 * 11) / leads.size)


@pytest.mark.parametrize("seed", range(3))
def test_an_interval_leaves_out_zero_just_when_the_corrected_p_is_small(seed):
    pairs = pd.DataFrame(ranking_of(compared(WORLDS[0], Crowd(8, 30, 3), seed))["pairs"])
    is_clear = (pairs["ci_low"] > 0) | (pairs["ci_high"] < 0)
    assert is_clear.equals(pairs["p_holm"] < 0.05)


def test_recruiting_widens_the_differences_and_gives_no_p():
    final = ranking_of(exported(compared()))["pairs"][0]
    interim = ranking_of(exported(compared(), recruiting=1))["pairs"][0]
    assert interim["ci_low"] < final["ci_low"]
    assert interim["p"] is None


@pytest.mark.parametrize("crowd", [Crowd(3, 20, 3), Crowd(20, 20, 2)], ids=["three", "sparse"])
def test_intervals_cover_the_truth_where_raters_and_prompts_both_matter(crowd):
    row = systems_row(WORLDS[0], crowd, 60, np.random.default_rng(0))
    assert min(row.strengths.coverage, row.leads.coverage, row.ratings.coverage) > 0.92
