import pytest

from surveys.domain.design import studies
from tests.support import make_study
from tests.surveys.domain.recruiting.paying import DRAFT, PAGE, take_part
from tests.surveys.prolific_stand_in import TOKEN


@pytest.fixture
def unlisted(project, prolific, owner):
    """Makes a study with a Prolific cohort, in a project that has a token."""
    owner.post(project.get_absolute_url(), {"action": "prolific", "token": TOKEN})

    def make(places=300, **fields):
        cohorts = {"main": {"recruit": "prolific", "places": places}}
        return make_study(project, cohorts=cohorts, **fields)

    return make


@pytest.fixture
def listed(unlisted, prolific, owner):
    """A study on Prolific. Ann and Bob await review, with 4 right answers and 1."""
    study = unlisted()
    owner.post(PAGE, DRAFT)
    take_part(prolific, "ann")
    take_part(prolific, "bob", wrong=3)
    owner.post(PAGE, {"action": "sync"})
    return studies.find(study.slug)
