import pytest

STEP = 0.01


def test_global_sensitivity_is_the_mean_absolute_slope(lsat_run):
    items = lsat_run.items()
    above = lsat_run.uncertainty(items.assign(LSAT=items["LSAT"] + STEP))["total"]
    below = lsat_run.uncertainty(items.assign(LSAT=items["LSAT"] - STEP))["total"]
    sd = lsat_run.model.codec.sd[0].item()
    expected = ((above - below).abs() / (2 * STEP) * sd).mean()
    found = lsat_run.shown("global-sensitivity", "total")["LSAT"].iloc[0]
    assert found == pytest.approx(expected, rel=0.02)
