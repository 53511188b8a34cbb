import pytest
from scipy import stats


def test_d_prime_is_the_mean_over_people(details):
    erring = 2 * stats.norm.ppf(3.5 / 5)
    flawless = 2 * stats.norm.ppf(4.5 / 5)
    assert details["detection"]["d_prime"].item() == pytest.approx((erring + flawless) / 2)


def test_as_many_misses_as_false_alarms_give_a_criterion_of_zero(details):
    assert details["detection"]["criterion"].item() == pytest.approx(0)


def test_the_confusion_matrix_counts_each_answer_for_each_truth(details):
    assert details["confusion"]["count"].tolist() == [7, 1, 1, 7]


def test_agreement_is_krippendorffs_alpha(details):
    observed_disagreement = 2 / 8
    expected_disagreement = 2 * 8 * 8 / (16 * 15)
    alpha = 1 - observed_disagreement / expected_disagreement
    assert details["agreement"]["alpha"].item() == pytest.approx(alpha)
