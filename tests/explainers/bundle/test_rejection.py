import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from explainers.bundle.rejection import threshold

UNCERTAINTIES = st.lists(st.integers(1, 50).map(float), min_size=5, max_size=200).map(np.array)


@given(UNCERTAINTIES)
def test_the_threshold_rejects_what_the_80th_percentile_does(uncertainties):
    expected = uncertainties > np.quantile(uncertainties, 0.8)
    assert np.array_equal(uncertainties > threshold(uncertainties), expected)


@given(UNCERTAINTIES)
def test_no_item_sits_on_the_threshold(uncertainties):
    assert threshold(uncertainties) not in uncertainties
