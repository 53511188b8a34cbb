import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

import analysis
from analysis.inference.intervals import holm
from analysis.planning import power
from analysis.planning.simulation import simulate
from analysis.tables.answers import tidy
from benchmarks import calibration
from tests.support import cli, reference


def answers(sizes=(20, 20), questions=12, seed=0, **assumed):
    second = np.repeat([False, True], sizes)
    y = simulate(analysis.Assumptions(**assumed), second, questions, 1, np.random.default_rng(seed))
    person, item = np.indices(y.shape[:2]).reshape(2, -1)
    variant = np.where(second[person], "b", "a")
    return pd.DataFrame(
        {"participant": person, "variant": variant, "item": item, "correct": y.ravel().astype(int)}
    )


@given(st.integers(0, 1000), st.integers(8, 30))
def test_complete_data_gives_the_quasi_f_and_welch_tests(seed, size):
    table = answers((size, 25), 24, seed, participant_sd=1, effect_sd=1.5)
    found, y = analysis.compare(table).iloc[0], table["correct"].to_numpy().reshape(-1, 24, 1)
    second = np.arange(len(y)) >= size
    assert found["difference"] == pytest.approx(y[second].mean() - y[~second].mean())
    assert found["p"] == pytest.approx(calibration.quasi_f(y, second).item())
    assert found["fixed_p"] == pytest.approx(
        stats.ttest_ind(y[second].mean((1, 2)), y[~second].mean((1, 2)), equal_var=False).pvalue
    )


@pytest.mark.parametrize("design", calibration.DESIGNS)
def test_the_headline_test_is_calibrated(design):
    rejects, covers, _ = calibration.rates(design, 0, 8000, np.random.default_rng(0))
    assert rejects <= 0.06 and covers >= 0.94
    if not design[-1]:
        ours, _, theirs = calibration.rates(design, 0.1, 2000, np.random.default_rng(0))
        assert ours >= theirs - 0.03


def test_repeated_looks_keep_their_error_rate():
    assert calibration.false_verdicts(100, 0.3, 4000, np.random.default_rng(0)) <= 0.06


def test_while_recruiting_there_is_a_wider_interval_and_no_p_value():
    table = answers((60, 60), 24, treated=0.85)
    final, interim = analysis.compare(table).iloc[0], analysis.analyze(table, recruiting=True)
    early = interim.comparisons.iloc[0]
    assert 0 < early["ci_low"] < final["ci_low"] and early["verdict"] == "higher"
    assert pd.isna(early["p"]) and interim.mixed_model.terms.empty


def test_an_uneven_mix_of_cohorts_does_not_pose_as_an_effect():
    students = answers((60, 10), baseline=0.9, treated=0.9).assign(cohort="students")
    crowd = answers((10, 60), seed=1, baseline=0.5, treated=0.5).assign(cohort="crowd")
    table = pd.concat([students, crowd.assign(participant=crowd["participant"] + 100)])
    assert analysis.compare(table)["verdict"].item() == "unclear"
    assert analysis.compare(table.drop(columns="cohort"))["verdict"].item() == "lower"


def test_skipping_hard_items_does_not_pose_as_an_effect():
    table = answers((80, 80), 24, treated=0.61, item_sd=2, effect_sd=0)
    hard = table.groupby("item")["correct"].transform("mean") < 0.5
    report = analysis.analyze(table[~(hard & (table["participant"] >= 100))])
    assert (
        report.groups["mean"].diff().iloc[1] > 0.1
        and abs(report.comparisons["difference"].item()) < 0.04
    )


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm(p):
    assert np.allclose(holm(np.array(p)), multipletests(p, method="holm")[1])


def test_table_one_covers_the_true_accuracy():
    groups = pd.concat(
        analysis.analyze(answers((12, 12), 12, seed, treated=0.9)).groups for seed in range(150)
    )
    true = groups["variant"].map({"a": 0.61, "b": 0.9})
    assert true.between(groups["ci_low"], groups["ci_high"]).mean() >= 0.93


@pytest.mark.parametrize(
    ("file", "options", "estimates", "errors"),
    [
        ("verbagg.csv", "", [-0.2338, 0.3069], [0.2490, 0.1950]),
        (
            "apartments.csv",
            "--participant worker_id --variant condition --item q_id --outcome error",
            [0.20603, 0.03346, -0.07438, 0.05502],
            [0.02254, 0.01049, 0.01057, 0.01059],
        ),
    ],
)
def test_mixed_models_agree_with_lme4(file, options, estimates, errors):
    printed = cli("analyze", reference(f"reference/{file}"), "--json", *options.split()).stdout
    terms = pd.DataFrame(json.loads(printed)["mixed_model"]["terms"])
    assert np.allclose(terms["estimate"], estimates, rtol=0.005) and np.allclose(
        terms["se"], errors, rtol=0.005
    )


@pytest.mark.parametrize("questions", [8, 60])
def test_the_linear_model_is_reml(questions):
    """With complete data, REML's variances are those of the analysis of variance."""
    rng = np.random.default_rng(0)
    y = rng.normal(size=(40, 1)) + 2 * rng.normal(size=questions) + rng.normal(size=(40, questions))
    model = analysis.analyze(
        answers(questions=questions).assign(score=y.ravel()), outcome="score"
    ).mixed_model
    a, b = y[:20].mean(1), y[20:].mean(1)
    assert model.terms["estimate"][1] == pytest.approx(b.mean() - a.mean())
    assert model.terms["se"][1] == pytest.approx(
        np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 20), rel=1e-3
    )
    assert model.sd["item"] == pytest.approx(
        np.sqrt(y.mean(0).var(ddof=1) - model.sd["residual"] ** 2 / 40), rel=1e-3
    )


def test_the_logistic_model_recovers_its_parameters():
    model = analysis.analyze(answers((300, 300), 60, treated=0.61, effect_sd=0)).mixed_model
    assert model.sd["participant"] == pytest.approx(0.5, abs=0.06) and model.sd[
        "item"
    ] == pytest.approx(1, abs=0.2)
    assert abs(model.terms["estimate"][1]) < 2.5 * model.terms["se"][1] < 0.15


DEGENERATE = {
    "one person in a group": (lambda t: t[t["participant"] <= 20], "too few participants to tell"),
    "everyone right": (lambda t: t.assign(correct=1), "don't differ"),
    "perfect separation": (lambda t: t.assign(correct=t["variant"] == "b"), "don't differ"),
    "an empty variant": (
        lambda t: t[t["variant"] == "a"].astype({"variant": pd.CategoricalDtype(["a", "b"])}),
        "0 in b",
    ),
    "one question": (lambda t: t[t["item"] == 0], "too few questions"),
    "no shared question": (
        lambda t: t.assign(item=t["variant"] + t["item"].astype(str)),
        "the same questions",
    ),
    "everyone excluded": (lambda t: t.assign(excluded="too fast"), "too few participants"),
}


@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_data_gets_an_honest_statement(case):
    change, statement = DEGENERATE[case]
    report = analysis.analyze(change(answers()))
    found = json.loads(report.to_json())
    assert statement in found["comparisons"][0]["sentence"] and found["comparisons"][0]["p"] is None
    assert all(g["ci_low"] is None or g["ci_low"] < g["ci_high"] for g in found["groups"])
    assert "nan" not in report.to_latex().lower() and ">nan" not in report.to_html().lower()


@given(
    st.lists(
        st.tuples(st.integers(0, 5), st.integers(0, 3), st.booleans()),
        min_size=1,
        unique_by=lambda row: row[:2],
    )
)
def test_any_tiny_table_can_be_reported(rows):
    table = pd.DataFrame(rows, columns=["participant", "item", "correct"])
    table = table.assign(
        variant=table["participant"] % 2,
        seconds=table["item"],
        answer=table["correct"],
        truth=table["item"] > 1,
    )
    for group in json.loads(analysis.analyze(table).to_json())["groups"]:
        assert (
            group["ci_low"] is None
            or 0 <= group["ci_low"] <= group["mean"] <= group["ci_high"] <= 1
        )


def test_descriptions_by_hand():
    said = {"p": "uuucuccc", "q": "uuuucccc"}
    rows = [
        {
            "participant": who,
            "variant": "a",
            "item": i,
            "truth": "uncertain" if i < 4 else "certain",
            "seconds": i + 1,
        }
        | {"answer": "uncertain" if letter == "u" else "certain", "confidence": 1 + (who == "q")}
        for who, letters in said.items()
        for i, letter in enumerate(letters)
    ]
    found = analysis.analyze(pd.DataFrame(rows).eval("correct = answer == truth")).details
    assert found["detection"]["d_prime"].item() == pytest.approx(
        stats.norm.ppf(3.5 / 5) + stats.norm.ppf(4.5 / 5)
    )
    assert found["detection"]["criterion"].item() == pytest.approx(0)
    assert found["confusion"]["count"].tolist() == [7, 1, 1, 7]
    assert found["agreement"]["alpha"].item() == pytest.approx(1 - 0.25 / (2 * 8 * 8 / (16 * 15)))
    assert found["timing"]["median"].item() == 4.5 and found["confidence"]["mean"].tolist() == [
        0.75,
        1,
    ]


def test_exclusions_are_shown_both_ways_and_unequal_loss_is_flagged():
    table = answers((30, 30))
    report = analysis.analyze(
        table.assign(excluded=np.where(table["participant"] >= 45, "too fast", ""))
    )
    assert report.flow.to_numpy().tolist() == [["a", 30, 0, 30], ["b", 30, 15, 15]]
    assert (
        report.without_exclusions["p"].item()
        == analysis.compare(table)["p"].item()
        != report.comparisons["p"].item()
    )
    assert report.dropout_p == pytest.approx(stats.fisher_exact([[30, 0], [15, 15]]).pvalue)
    assert any("lost different shares" in note for note in report.notes)


def test_power_matches_what_is_known_of_the_papers_study():
    printed = cli(
        "power",
        "--effect-sd",
        0,
        "--participants",
        8,
        "--participants",
        70,
        "--simulations",
        1500,
        "--pay",
        10,
        "--json",
    )
    curves = pd.DataFrame(json.loads(printed.stdout)["curves"]).query("questions == 24")
    assert curves["power"].tolist() == pytest.approx([0.13, 0.8], abs=0.05)
    assert curves["cost"].iloc[1] == pytest.approx(140 * 10 * 11 / 60, abs=0.01)


def test_power_says_when_questions_are_the_limit(tmp_path):
    said = cli(
        "power",
        "--effect-sd",
        1,
        "--questions",
        10,
        "--participants",
        200,
        "--out",
        tmp_path / "p.svg",
    ).stdout
    assert (
        "more questions rather than more people" in said
        and "<svg" in (tmp_path / "p.svg").read_text()
    )


def test_a_pilot_gives_back_its_assumptions():
    assumed = power.from_pilot(tidy(answers((200, 200), 80, effect_sd=0.6)), treated=0.7)
    assert (assumed.participant_sd, assumed.item_sd, assumed.effect_sd) == pytest.approx(
        (0.5, 1, 0.6), abs=0.15
    )
    assert assumed.treated == 0.7
