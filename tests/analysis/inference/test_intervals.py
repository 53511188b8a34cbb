from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats import multitest

from analysis.inference.intervals import holm
from benchmarks import calibration


def test_repeated_looks_keep_their_error_rate():
    rng = np.random.default_rng(0)
    assert calibration.false_verdicts(planned=100, effect_sd=0.3, studies=4000, rng=rng) <= 0.06


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_agrees_with_statsmodels(p_values):
    # statsmodels would collect garbage at each call, which takes far longer than the test.
    with mock.patch("gc.collect"):
        _, expected, _, _ = multitest.multipletests(p_values, method="holm")
    assert np.allclose(holm(np.array(p_values)), expected)
