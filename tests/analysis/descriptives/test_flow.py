import numpy as np
import pytest
from scipy import stats

import analysis
from tests.analysis.samples import answers


@pytest.fixture(scope="module")
def everybody():
    return answers((30, 30))


@pytest.fixture(scope="module")
def report(everybody):
    """With half of variant b excluded."""
    reasons = np.where(everybody["participant"] >= 45, "too fast", "")
    return analysis.analyze(everybody.assign(excluded=reasons))


def test_the_flow_counts_who_answered_was_excluded_and_was_analysed(report):
    assert report.flow.to_numpy().tolist() == [["a", 30, 0, 30], ["b", 30, 15, 15]]


def test_the_comparison_is_also_made_with_nobody_excluded(report, everybody):
    assert report.without_exclusions["p"].item() == analysis.compare(everybody)["p"].item()


def test_the_main_comparison_leaves_out_the_excluded(report):
    assert report.comparisons["p"].item() != report.without_exclusions["p"].item()


def test_unequal_loss_gets_fishers_exact_test(report):
    assert report.dropout_p == pytest.approx(stats.fisher_exact([[30, 0], [15, 15]]).pvalue)


def test_unequal_loss_gets_a_note(report):
    assert any("lost different shares" in note for note in report.notes)
