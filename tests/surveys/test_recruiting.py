from urllib.parse import urlencode

import pytest

from surveys.domain.design import studies
from surveys.domain.results import monitor, reports
from surveys.domain.taking import endings, participants
from surveys.domain.taking.survey import live_spec
from surveys.models import Participant
from tests.support import Visitor, make_study
from tests.surveys.prolific_stand_in import OTHER_KEY

IDS = {"PROLIFIC_PID": "60aa01", "STUDY_ID": "abc123", "SESSION_ID": "5e551"}
PROLIFIC = {"main": {"recruit": "prolific", "places": 2}}


def link(slug="pilot", **changes):
    return f"/s/{slug}/?{urlencode(IDS | changes)}"


def abandon(visitor):
    Participant.objects.filter(token=visitor.token).update(seen_at="2020-01-01T00:00Z")


def test_a_drop_out_frees_a_place_and_can_still_come_back(project):
    make_study(project, cohorts={"main": {"places": 2}})
    stays, leaves = Visitor().agree().finish(), Visitor().agree().advance(steps=3)
    assert "All places" in Visitor().html
    abandon(stays)
    abandon(leaves)
    assert Visitor().agree().record.variant == leaves.record.variant
    back = Visitor(client=leaves.client).finish()
    assert back.token == leaves.token and back.record.answers.count() == 4


def test_another_device_needs_more_than_the_id(project):
    study = make_study(project, cohorts=PROLIFIC)
    first = Visitor(link()).agree().finish()
    code = endings.shared_codes(study, live_spec(study).cohorts["main"])["finished"]
    again = Visitor(link(PROLIFIC_PID=" 60AA01 "))
    assert again.token == first.token and f"submissions/complete?cc={code}" in again.html
    for guess in ["", "other"]:
        thief = Visitor(link(SESSION_ID=guess))
        assert (
            thief.status == thief.send(agree=1, version=study.current_id).status == 403
            and code not in thief.html
        )
    assert Participant.objects.count() == 1


@pytest.mark.parametrize("given", ["{{%PROLIFIC_PID%}}", "", "a,9.99"])
def test_a_link_without_a_real_id_is_turned_away(project, given):
    make_study(project, cohorts=PROLIFIC)
    assert "link is incomplete" in Visitor(link(PROLIFIC_PID=given)).html


def test_each_ending_has_its_own_code(project):
    queries = [
        {
            "name": "a",
            "text": "?",
            "options": ["x", "y", "z"],
            "screen_out": ["x"],
            "correct": ["z"],
        }
    ]
    block = {"task": "questionnaire", "questions": queries, "tries": 1}
    study = make_study(
        project, variants={"a": []}, cohorts={"main": {"recruit": "prolific"}}, blocks=[block]
    )
    codes = endings.shared_codes(study, live_spec(study).cohorts["main"])
    pages = {"no_consent": Visitor(link()).send(decline=1).html}
    for i, ending in enumerate(["screened_out", "failed_check", "finished"]):
        pages[ending] = Visitor(link(PROLIFIC_PID=f"p{i}")).agree().advance().send(q0=i).html
    assert all(
        [name for name, code in codes.items() if code in html] == [ending]
        for ending, html in pages.items()
    )


def test_signed_links(project, prolific):
    make_study(project, cohorts={"main": {"recruit": "prolific", "signed": True}})
    forged = [
        "",
        prolific.sign(IDS, OTHER_KEY),
        prolific.sign(IDS, exp=1),
        prolific.sign(IDS, aud="https://elsewhere.example/s/pilot/"),
        prolific.sign(IDS | {"PROLIFIC_PID": "other"}),
    ]
    assert {Visitor(link(prolific_token=token, ticket="guess")).status for token in forged} == {400}
    visitor = Visitor(link(prolific_token=prolific.sign(IDS)))
    assert "prolific_token" not in visitor.address  # so it can't expire while they read
    assert Visitor(visitor.address.replace("60aa01", "60aa02")).status == 400
    assert visitor.agree().record.recruiter_id == "60aa01"


def test_excluding_and_restoring_keeps_the_counts_right(project, owner):
    study = make_study(project, cohorts={"main": {"places": 1}})
    page = f"/studies/pilot/participants/{Visitor().agree().finish().record.pk}/"
    for action, filled in [("exclude", 0), ("exclude", 0), ("restore", 1), ("restore", 1)]:
        owner.post(page, {"action": action, "reason": "asked to"})
        assert sum(group["filled"] for group in monitor.overview(study)["groups"]) == filled
        assert reports.report(study).groups["participants"].sum() == filled
        assert ("All places" in Visitor().html) == bool(filled)
    assert "Give a reason" in owner.post(page, {"action": "exclude"}, follow=True).text
    assert owner.get("/studies/pilot/log/").text.count(": asked to") == 4


@pytest.mark.parametrize("action", ["pause", "close"])
def test_whoever_is_halfway_can_finish(study, action):
    halfway, reading = Visitor().agree().advance(steps=3), Visitor()
    studies.move(study, action, "test")
    assert "not taking new participants" in reading.agree().html
    assert Visitor(client=halfway.client).finish().record.state == "finished"


def test_a_pilots_participants_are_kept_out(project):
    make_study(project, cohorts=PROLIFIC)
    make_study(project, slug="main", cohorts=PROLIFIC, exclude_studies=["pilot"])
    participants.erase(Visitor(link()).agree().record, "owner")
    assert "related study" in Visitor(link("main", SESSION_ID="new")).html
    assert Visitor(link("main", PROLIFIC_PID="60aa02")).status == 200


def test_two_people_in_one_browser(project):
    make_study(
        project, cohorts={"main": {"shared_devices": True}, "crowd": {"recruit": "prolific"}}
    )
    first = Visitor().agree().finish()
    first.client.post(first.address + "next/")
    second = Visitor(client=first.client).agree()
    crowd = [Visitor(link("pilot/crowd", PROLIFIC_PID=name), first.client).agree() for name in "ab"]
    assert len({visitor.token for visitor in [first, second, *crowd]}) == 4
    assert [visitor.record.cohort for visitor in [second, *crowd]] == ["main", "crowd", "crowd"]


def test_invitations_admit_one_person_each(project, owner):
    make_study(project, cohorts={"main": {"recruit": "invitation"}})
    owner.post("/studies/pilot/recruit/", {"cohort": "main", "count": 2})
    links = owner.get("/studies/pilot/recruit/main/links.txt").getvalue().decode().split()
    assert Visitor().status == Visitor(links[0] + "0").status == 400
    assert (
        Visitor(links[0]).agree().token
        == Visitor(links[0]).token
        != Visitor(links[1]).agree().token
    )


def test_a_panel_gets_its_people_back(project):
    panel = {
        "recruit": "panel",
        "id_parameter": "uid",
        "return_url": "https://panel.example/end?u=$id&s=$outcome",
    }
    make_study(project, cohorts={"main": panel})
    assert (
        "https://panel.example/end?u=a%3Db&amp;s=finished"
        in Visitor("/s/pilot/?uid=a%3Db").agree().finish().html
    )
    assert Visitor("/s/pilot/?uid=a%3Db").status == 403


def test_the_live_page_counts_what_happened(study):
    Visitor().agree()
    Visitor().agree().advance(steps=3)
    Visitor().agree().finish()
    live = monitor.overview(studies.find("pilot"))
    assert (live["visits"], live["consented"], live["finished"]) == (3, 3, 1)
    assert [tuple(stop.values()) for stop in live["unfinished"]] == [
        (1, "instructions", 1),
        (4, "lsat aleatoric", 1),
    ]
