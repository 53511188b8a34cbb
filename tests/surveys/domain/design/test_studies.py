import pytest

from surveys.domain.design import studies
from tests.support import Visitor


def test_a_study_with_people_cannot_be_deleted(study, owner):
    Visitor().agree()
    page = owner.post("/studies/pilot/act/", {"action": "delete"}, follow=True).text
    assert "can&#x27;t be deleted" in page
    assert study.project.studies.count() == 1


def test_a_copy_with_only_a_test_run_can_be_deleted(study, owner):
    Visitor().agree()
    owner.post("/studies/pilot/act/", {"action": "copy"})
    owner.post("/studies/pilot-copy/act/", {"action": "test", "variant": "clue"})
    assert studies.find("pilot-copy").participants.exists()
    owner.post("/studies/pilot-copy/act/", {"action": "delete"})
    assert [kept.slug for kept in study.project.studies.all()] == ["pilot"]


@pytest.mark.parametrize("action", ["pause", "close"])
def test_stopping_admits_nobody_but_lets_whoever_is_halfway_finish(study, action):
    halfway = Visitor().agree().advance(steps=3)
    reading = Visitor()
    studies.move(study, action, "test")
    assert "not taking new participants" in reading.agree().html
    assert Visitor(client=halfway.client).finish().record.state == "finished"
