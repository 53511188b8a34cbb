import pytest

from analysis.planning.pilot import from_pilot
from analysis.tables.dataset import dataset_from
from tests.analysis.samples import answers

TRUE_SDS = {"participant_sd": 0.5, "item_sd": 1, "effect_sd": 0.6}


@pytest.fixture(scope="module")
def assumed():
    pilot = dataset_from(answers((200, 200), 80, **TRUE_SDS)).primary
    return from_pilot(pilot, treated=0.7)


def test_a_pilot_gives_back_the_sds_that_it_was_simulated_with(assumed):
    assert assumed.model_dump(include=set(TRUE_SDS)) == pytest.approx(TRUE_SDS, abs=0.15)


def test_a_stated_value_replaces_the_estimate(assumed):
    assert assumed.treated == 0.7
