"""How people arrive by each kind of link, and are told apart."""

from urllib.parse import urlencode

import pytest

from surveys.domain.taking import endings, participants
from surveys.domain.taking.survey import live_spec
from surveys.models import Participant
from tests.support import Visitor, make_study
from tests.surveys.prolific_stand_in import OTHER_KEY

IDS = {"PROLIFIC_PID": "60aa01", "STUDY_ID": "abc123", "SESSION_ID": "5e551"}
PROLIFIC = {"main": {"recruit": "prolific", "places": 2}}
SIGNED = {"main": {"recruit": "prolific", "signed": True}}


def link(slug="pilot", **changes):
    return f"/s/{slug}/?{urlencode(IDS | changes)}"


def completion_code(study):
    return endings.shared_codes(study, live_spec(study).cohorts["main"])["finished"]


def test_another_device_gets_in_with_the_same_id_and_session(project):
    study = make_study(project, cohorts=PROLIFIC)
    first = Visitor(link()).agree().finish()
    again = Visitor(link(PROLIFIC_PID=" 60AA01 "))
    assert again.token == first.token
    assert f"submissions/complete?cc={completion_code(study)}" in again.html


def test_another_device_needs_more_than_the_id(project):
    study = make_study(project, cohorts=PROLIFIC)
    Visitor(link()).agree().finish()
    for session in ["", "other"]:
        stranger = Visitor(link(SESSION_ID=session))
        assert stranger.status == 403
        assert stranger.send(agree=1, version=study.current_id).status == 403
        assert completion_code(study) not in stranger.html
    assert Participant.objects.count() == 1


@pytest.mark.parametrize("given", ["{{%PROLIFIC_PID%}}", "", "a,9.99"])
def test_a_link_without_a_real_id_is_turned_away(project, given):
    make_study(project, cohorts=PROLIFIC)
    assert "link is incomplete" in Visitor(link(PROLIFIC_PID=given)).html


def test_a_link_with_a_false_signature_is_turned_away(project, prolific):
    make_study(project, cohorts=SIGNED)
    tokens = {
        "none": "",
        "another key": prolific.sign(IDS, OTHER_KEY),
        "expired": prolific.sign(IDS, exp=1),
        "another site": prolific.sign(IDS, aud="https://elsewhere.example/s/pilot/"),
        "another person": prolific.sign(IDS | {"PROLIFIC_PID": "other"}),
    }
    for fault, token in tokens.items():
        assert Visitor(link(prolific_token=token, ticket="guess")).status == 400, fault


def test_a_signed_link_admits_its_person_and_no_other(project, prolific):
    make_study(project, cohorts=SIGNED)
    visitor = Visitor(link(prolific_token=prolific.sign(IDS)))
    assert "prolific_token" not in visitor.address  # so it can't expire while they read
    assert Visitor(visitor.address.replace("60aa01", "60aa02")).status == 400
    assert visitor.agree().record.recruiter_id == "60aa01"


def test_a_pilots_participants_are_kept_out_even_after_erasure(project):
    make_study(project, cohorts=PROLIFIC)
    make_study(project, slug="main", cohorts=PROLIFIC, exclude_studies=["pilot"])
    participants.erase(Visitor(link()).agree().record, "owner")
    assert "related study" in Visitor(link("main", SESSION_ID="new")).html
    assert Visitor(link("main", PROLIFIC_PID="60aa02")).status == 200


def test_people_who_follow_one_another_in_a_browser_get_their_own_records(project):
    cohorts = {"main": {"shared_devices": True}, "crowd": {"recruit": "prolific"}}
    make_study(project, cohorts=cohorts)
    first = Visitor().agree().finish()
    first.client.post(first.address + "next/")
    later = [
        Visitor(client=first.client).agree(),
        Visitor(link("pilot/crowd", PROLIFIC_PID="a"), first.client).agree(),
        Visitor(link("pilot/crowd", PROLIFIC_PID="b"), first.client).agree(),
    ]
    assert len({visitor.token for visitor in [first, *later]}) == 4
    assert [visitor.record.cohort for visitor in later] == ["main", "crowd", "crowd"]


@pytest.fixture
def invitations(project, owner):
    make_study(project, cohorts={"main": {"recruit": "invitation"}})
    owner.post("/studies/pilot/recruit/", {"cohort": "main", "count": 2})
    return owner.get("/studies/pilot/recruit/main/links.txt").getvalue().decode().split()


def test_nobody_gets_in_without_a_real_invitation(invitations):
    assert Visitor().status == 400
    assert Visitor(invitations[0] + "0").status == 400


def test_invitations_admit_one_person_each(invitations):
    first = Visitor(invitations[0]).agree()
    assert Visitor(invitations[0]).token == first.token
    assert Visitor(invitations[1]).agree().token != first.token


def test_two_panels_that_give_the_same_id_are_two_people(project):
    make_study(project, cohorts={"north": {"recruit": "panel"}, "south": {"recruit": "panel"}})
    first = Visitor("/s/pilot/north/?id=17").agree().finish()
    second = Visitor("/s/pilot/south/?id=17", first.client).agree()
    assert second.record.cohort == "south"
    assert Visitor("/s/pilot/north/?id=17", first.client).token == first.token


def test_cohorts_that_name_one_panel_share_its_ids(project):
    panel = {"recruit": "panel", "panel": "campus"}
    make_study(project, cohorts={"young": panel, "old": panel})
    Visitor("/s/pilot/young/?id=17").agree()
    assert "already started" in Visitor("/s/pilot/old/?id=17").html


def test_a_pilots_id_from_another_named_panel_keeps_nobody_out(project):
    north = {"recruit": "panel", "panel": "north"}
    south = {"recruit": "panel", "panel": "south"}
    make_study(project, cohorts={"main": north})
    cohorts = {"same": north, "other": south, "unnamed": {"recruit": "panel"}}
    make_study(project, slug="next", cohorts=cohorts, exclude_studies=["pilot"])
    Visitor("/s/pilot/?id=17").agree()
    statuses = {name: Visitor(f"/s/next/{name}/?id=17").status for name in cohorts}
    assert statuses == {"same": 403, "other": 200, "unnamed": 403}
