import pytest

import analysis
from tests.analysis.samples import answers


@pytest.fixture(scope="module")
def model():
    """Of a large study with no effect."""
    table = answers((300, 300), 60, treated=0.61, participant_sd=0.5, item_sd=1, effect_sd=0)
    return analysis.analyze(table).mixed_model


def test_the_participant_sd_is_recovered(model):
    assert model.sd["participant"] == pytest.approx(0.5, abs=0.06)


def test_the_item_sd_is_recovered(model):
    assert model.sd["item"] == pytest.approx(1, abs=0.2)


def test_no_effect_is_found_where_there_is_none(model):
    effect = model.terms.iloc[1]
    assert abs(effect["estimate"]) < 2.5 * effect["se"]


def test_a_large_study_has_a_small_standard_error(model):
    assert model.terms["se"][1] < 0.06
