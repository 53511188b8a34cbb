"""Designs other than one factor between subjects, in tables from elsewhere."""

import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.weightstats import ttost_ind

import analysis
from benchmarks import null_studies
from tests.analysis.samples import answers, refusal


def rotated(people=24, items=12, effects=(0, 0.5), person_sd=1.0, seed=0):
    """Within subjects, with the items rotating through the variants."""
    rng = np.random.default_rng(seed)
    person, item = np.indices((people, items)).reshape(2, -1)
    variant = (person + item) % len(effects)
    score = rng.normal(size=len(item)) + rng.normal(size=items)[item] + np.take(effects, variant)
    score += person_sd * rng.normal(size=people)[person]
    return pd.DataFrame({"participant": person, "variant": variant, "item": item, "score": score})


def ratings(sizes, means, seed=0):
    """One for each person."""
    variant = np.repeat(range(len(sizes)), sizes)
    rating = np.take(means, variant) + np.random.default_rng(seed).normal(size=len(variant))
    return pd.DataFrame({"participant": range(len(variant)), "variant": variant, "trust": rating})


def compared_within(table):
    return analysis.compare(table, within=True, outcome="score").iloc[0]


def test_how_much_people_differ_does_not_matter_within_subjects():
    alike = compared_within(rotated(person_sd=0).iloc[5:])
    unlike = compared_within(rotated(person_sd=10).iloc[5:])
    assert unlike["se"] == pytest.approx(alike["se"], rel=0.1)
    assert unlike["verdict"] == "higher"


def test_someone_with_only_one_variant_is_left_out_of_a_paired_difference():
    table = rotated()
    without = compared_within(table[table["participant"] != 0])
    with_half = compared_within(table[(table["participant"] != 0) | (table["variant"] == 0)])
    assert with_half["difference"] == pytest.approx(without["difference"])


def test_a_within_subject_table_is_refused_until_it_is_called_one(tmp_path):
    text = rotated().to_csv(index=False)
    assert "within subjects with --within" in refusal(tmp_path, text, "--outcome=score")


def test_a_few_people_in_two_variants_are_refused_by_name_even_within_subjects(tmp_path):
    text = answers().to_csv(index=False) + "3,b,99,1"
    assert "have several values for 'variant': '3'" in refusal(tmp_path, text, "--within")


def test_repeats_with_no_item_column_are_refused(tmp_path):
    text = answers().rename(columns={"item": "q"}).to_csv(index=False)
    assert "name the column of questions with --item" in refusal(tmp_path, text)


def test_a_factorial_table_has_its_main_effects_and_their_interaction():
    table = ratings([20, 30, 25, 35], [0, 1, 2, 5])
    table = table.assign(a=table["variant"] // 2, b=table["variant"] % 2)
    m00, m01, m10, m11 = table.groupby("variant")["trust"].mean()

    effects = analysis.analyze(table, factors=["a", "b"], outcome="trust").effects

    assert effects.set_index("term")["estimate"].to_dict() == pytest.approx(
        {
            "a": (m10 + m11 - m00 - m01) / 2,
            "b": (m01 + m11 - m00 - m10) / 2,
            "a:b": m11 - m10 - m01 + m00,
        }
    )


def test_a_planned_contrast_averages_the_variants_on_a_side():
    table = ratings([20, 20, 20], [0, 1, 2])
    control, *treated = table.groupby("variant")["trust"].mean()
    planned = analysis.compare(table, outcome="trust", contrasts=[["0", ["1", "2"]]])
    assert planned["difference"].item() == pytest.approx(np.mean(treated) - control)
    assert planned["level"].item() == 0.95


@given(seed=st.integers(0, 10_000), variants=st.integers(2, 4), people=st.integers(2, 8))
def test_an_interval_never_contradicts_its_verdict(seed, variants, people):
    effects = np.linspace(0, 1, variants)
    table = rotated(people * variants, effects=effects, seed=seed)

    rows = analysis.compare(table, within=True, outcome="score")

    leaves_out_zero = (rows["ci_low"] > 0) | (rows["ci_high"] < 0)
    assert leaves_out_zero.tolist() == (rows["p_holm"] < 0.05).tolist()
    assert leaves_out_zero.tolist() == rows["verdict"].isin(["higher", "lower"]).tolist()
    assert (rows["ci_low"] <= rows["fixed_ci_low"]).all()
    assert (rows["p"] >= rows["fixed_p"]).all()


@pytest.mark.parametrize(("size", "verdict"), [(300, "equivalent"), (10, "unclear")])
def test_no_difference_is_a_finding_only_with_enough_people(size, verdict):
    table = ratings([size, size], [0, 0], seed=1)
    a, b = (group for _, group in table.groupby("variant")["trust"])

    row = analysis.compare(table, outcome="trust", smallest_effect=0.3).iloc[0]

    assert row["verdict"] == verdict
    assert row["equivalence_p"] == pytest.approx(ttost_ind(b, a, -0.3, 0.3, usevar="unequal")[0])


@pytest.fixture(scope="module")
def opposed():
    """The variant helps one kind of person, and harms the other."""
    table = ratings([40, 40, 30, 30], [0, 1.5, 1.5, 0])
    kind = np.where(table["variant"] < 2, "novices", "experts")
    return table.assign(kind=kind, variant=table["variant"] % 2)


def test_effects_that_differ_between_cohorts_are_not_pooled_without_a_word(opposed):
    report = analysis.analyze(opposed, outcome="trust", cohort="kind")
    assert "The effect differs between cohorts" in " ".join(report.notes)


def test_a_moderator_is_the_difference_between_two_effects(opposed):
    effects = opposed.groupby(["kind", "variant"])["trust"].mean().unstack().diff(axis=1)[1]
    (row,) = analysis.analyze(opposed, outcome="trust", moderators=["kind"]).to_dict()["moderation"]
    assert row["estimate"] == pytest.approx(effects["experts"] - effects["novices"])
    assert row["verdict"] == "lower"


@pytest.fixture(scope="module")
def two_times():
    before = ratings([30, 30], [0, 0])
    after = ratings([30, 30], [1, 2], seed=1)
    after["trust"] += before["trust"]
    return pd.concat([before.assign(block="Pre"), after.assign(block="Post")])


def test_the_change_from_a_baseline_is_the_paired_t_test(two_times):
    report = analysis.analyze(two_times, outcome="trust", block="post", before="pre")
    scores = two_times[two_times["variant"] == 0].pivot(index="participant", columns="block")
    expected = stats.ttest_rel(scores["trust", "Post"], scores["trust", "Pre"])
    assert report.to_dict()["changes"][0]["p"] == pytest.approx(expected.pvalue)


def test_two_ratings_from_each_person_are_never_pooled(two_times, tmp_path):
    text = two_times.to_csv(index=False)
    assert "Choose one of the blocks 'Pre', 'Post' with --block" in refusal(
        tmp_path, text, "--outcome=trust"
    )


def test_the_paragraph_for_a_paper_has_the_tests_own_numbers():
    table = ratings([30, 30], [0, 1.2])
    a, b = (group for _, group in table.groupby("variant")["trust"])
    welch = stats.ttest_ind(b, a, equal_var=False)
    paragraph = analysis.analyze(table, outcome="trust").paragraphs["results"]
    assert f"t({welch.df:.1f}) = {welch.statistic:.2f}, p < .001," in paragraph
    assert f"M = {b.mean():.2f} (SD = {b.std():.2f}" in paragraph


def test_the_paragraph_counts_only_those_whom_a_test_used():
    table = ratings([20, 20], [0, 1])
    table["earlier"] = ratings([20, 20], [0, 0], seed=1)["trust"].where(table.index % 5 > 0)
    report = analysis.analyze(table, outcome="trust", before="earlier")
    assert "n = 32." in report.paragraphs["results"]


def test_adjusted_means_differ_by_the_adjusted_effect(two_times):
    report = analysis.analyze(two_times, outcome="trust", block="post", before="pre")
    first, second = report.baselines["adjusted"]
    assert second - first == pytest.approx(report.effects["estimate"].item())


def test_one_group_before_and_after_needs_no_variant():
    table = pd.DataFrame({"participant": range(4), "pre": [1, 2, 4, 3], "post": [3, 3, 7, 5]})
    change = analysis.compare(table, outcome="post", before="pre")
    assert change["p"].item() == pytest.approx(stats.ttest_rel(table["post"], table["pre"]).pvalue)


def test_a_numeric_moderator_is_split_however_it_is_spelled(tmp_path):
    table = ratings([20, 20], [0, 1])
    table["age"] = pd.Series(20.5 + table.index % 20).where(table.index % 20 > 1)
    table.to_csv(tmp_path / "a.csv", sep=";", decimal=",", na_rep="NA", index=False)
    answers = analysis.read_answers(tmp_path / "a.csv")
    (row,) = analysis.analyze(answers, outcome="trust", moderators=["age"]).to_dict()["moderation"]
    assert {row["a"], row["b"]} == {"up to 30.5", "above 30.5"}


def test_a_library_that_cannot_be_loaded_costs_only_its_model(monkeypatch):
    monkeypatch.setitem(sys.modules, "gpboost", None)
    report = analysis.analyze(answers())
    assert "No model was fitted: its library failed" in report.to_html()
    assert report.comparisons["p"].notna().all()


@pytest.mark.parametrize("case", null_studies.CASES)
def test_false_verdicts_stay_near_five_percent_at_any_look(case):
    rng = np.random.default_rng(0)
    rates = null_studies.rates(
        null_studies.CASES[case], null_studies.ordinal, people=24, studies=4000, rng=rng, layouts=5
    )
    assert rates.ever_rejects <= 0.06


def test_a_moderator_that_varies_within_a_participant_is_refused(tmp_path):
    table = answers()
    text = table.assign(hard=table["item"] % 2).to_csv(index=False)
    assert "has several values for 'hard'" in refusal(tmp_path, text, "--moderator=hard")


def test_a_change_is_not_judged_on_the_few_questions_that_two_blocks_share():
    before = answers().assign(block="pre")
    after = answers(seed=1).assign(block="post", item=lambda table: table["item"] + 9)
    report = analysis.analyze(pd.concat([before, after]), block="post", before="pre")
    assert {row["verdict"] for row in report.to_dict()["changes"]} == {"untestable"}


def test_few_errors_do_not_make_two_variants_equivalent():
    table = answers((10, 10), questions=6).assign(correct=1)
    table.loc[0, "correct"] = 0
    assert analysis.compare(table, smallest_effect=0.05)["verdict"].item() == "unclear"
