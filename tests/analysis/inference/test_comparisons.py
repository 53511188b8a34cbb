import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import analysis
from benchmarks import calibration
from tests.analysis.samples import answers


@given(seed=st.integers(0, 1000), size=st.integers(8, 30))
def test_complete_data_gives_the_textbook_tests(seed, size):
    table = answers((size, 25), 24, seed, participant_sd=1, effect_sd=1.5)
    correct = table["correct"].to_numpy().reshape(-1, 24, 1)
    treated = (table.groupby("participant")["variant"].first() == "b").to_numpy()
    accuracy = correct.mean((1, 2))
    welch = stats.ttest_ind(accuracy[treated], accuracy[~treated], equal_var=False)
    difference = accuracy[treated].mean() - accuracy[~treated].mean()

    comparison = analysis.compare(table).iloc[0]

    assert comparison["difference"] == pytest.approx(difference)
    assert comparison["p"] == pytest.approx(calibration.quasi_f(correct, treated).item())
    assert comparison["fixed_p"] == pytest.approx(welch.pvalue)


@pytest.fixture(scope="module")
def large_effect():
    return answers((60, 60), 24, treated=0.85)


@pytest.fixture(scope="module")
def interim(large_effect):
    return analysis.compare(large_effect, recruiting=True).iloc[0]


def test_the_interval_is_wider_while_recruiting(large_effect, interim):
    final = analysis.compare(large_effect).iloc[0]
    assert interim["ci_low"] < final["ci_low"]


def test_a_large_effect_gets_a_verdict_while_recruiting(interim):
    assert interim["ci_low"] > 0
    assert interim["verdict"] == "higher"


def test_there_is_no_p_value_while_recruiting(interim):
    assert pd.isna(interim["p"])


@pytest.fixture(scope="module")
def uneven_cohorts():
    """There is no effect, but most of the better cohort is in variant a."""
    students = answers((60, 10), baseline=0.9, treated=0.9).assign(cohort="students")
    crowd = answers((10, 60), seed=1, baseline=0.5, treated=0.5).assign(cohort="crowd")
    crowd["participant"] += 100
    return pd.concat([students, crowd])


def test_an_uneven_mix_of_cohorts_is_not_taken_for_an_effect(uneven_cohorts):
    assert analysis.compare(uneven_cohorts)["verdict"].item() == "unclear"


def test_an_uneven_mix_looks_like_an_effect_without_the_cohort_column(uneven_cohorts):
    pooled = uneven_cohorts.drop(columns="cohort")
    assert analysis.compare(pooled)["verdict"].item() == "lower"


def test_skipping_hard_items_is_not_taken_for_an_effect():
    table = answers((80, 80), 24, treated=0.61, item_sd=2, effect_sd=0)
    is_hard = table.groupby("item")["correct"].transform("mean") < 0.5
    skipped = is_hard & (table["participant"] >= 100)

    report = analysis.analyze(table[~skipped])

    mean_of_a, mean_of_b = report.groups["mean"]
    assert mean_of_b - mean_of_a > 0.1
    assert abs(report.comparisons["difference"].item()) < 0.04
