import numpy as np
import pytest

from benchmarks import calibration

COMPLETE_DESIGNS = [design for design in calibration.DESIGNS if not design.missing]


@pytest.fixture(scope="module", params=calibration.DESIGNS)
def rates_without_effect(request):
    return calibration.rates(request.param, effect=0, studies=8000, rng=np.random.default_rng(0))


def test_false_positives_stay_near_five_percent(rates_without_effect):
    assert rates_without_effect.rejects <= 0.06


def test_the_interval_covers_the_true_difference(rates_without_effect):
    assert rates_without_effect.covers >= 0.94


@pytest.mark.parametrize("design", COMPLETE_DESIGNS)
def test_power_is_close_to_that_of_the_quasi_f_test(design):
    rates = calibration.rates(design, effect=0.1, studies=2000, rng=np.random.default_rng(0))
    assert rates.rejects >= rates.quasi_f_rejects - 0.03


@pytest.mark.parametrize("design", calibration.EQUIVALENCE_DESIGNS[:3])
def test_equivalence_keeps_its_level_near_the_ceiling(design):
    assert calibration.false_equivalence(*design, 4000, np.random.default_rng(0)) <= 0.06
