import copy

import pytest

from surveys.domain.recruiting import links
from surveys.domain.results import monitor
from surveys.models import Answer, Participant
from tests.support import Visitor, make_study
from tests.surveys.samples import LONG_AGO


@pytest.fixture
def lab(project):
    cohorts = {
        "main": {"shared_devices": True},
        "panel": {"shared_devices": True, "recruit": "panel"},
        "guests": {"shared_devices": True, "recruit": "invitation"},
    }
    return make_study(project, cohorts=cohorts)


def hand_on(visitor):
    return visitor.arrive(visitor.client.post(f"/p/{visitor.token}/next/", follow=True))


def assert_closed(person, device):
    """Nothing in the device's history shows the record, or changes it."""
    answers = person.answers.count()
    address = person.get_absolute_url()
    for response in [
        device.get(address),
        device.get(address + "withdraw/"),
        device.post(address + "withdraw/"),
        device.post(address, {"move": person.moves, "answer": 0}),
    ]:
        assert "ready for the next person" in response.text
        assert person.code not in response.text
    assert person.answers.count() == answers


def test_starting_afresh_closes_the_earlier_record(lab):
    visitor = Visitor().agree().finish()
    first = visitor.record
    assert "I agree" in hand_on(visitor).html
    assert_closed(first, visitor.client)
    assert visitor.agree().finish().record != first
    assert Answer.objects.count() == 8


def test_a_withdrawal_leaves_the_device_usable(lab):
    visitor = Visitor().agree().advance(steps=3).withdraw()
    assert "Let another person" in visitor.html
    assert Visitor(client=visitor.client).agree().record.state == "active"


def test_opening_the_link_closes_the_record_of_someone_who_walked_away(lab):
    left = Visitor().agree().advance(steps=3)
    elsewhere = Visitor().agree()
    assert "I agree" in Visitor(client=left.client).html
    assert_closed(left.record, left.client)
    assert elsewhere.finish().record.state == "finished"
    assert monitor.overview(lab)["cohorts"][0]["filled"] == 1


def test_an_idle_record_closes_by_itself(lab):
    left = Visitor().agree().advance(steps=3)
    Participant.objects.update(seen_at=LONG_AGO)
    assert_closed(left.record, left.client)


def test_handing_on_midway_asks_first(lab):
    visitor = Visitor().agree().advance(steps=3)
    assert "keep this page" not in visitor.html
    page = visitor.address
    assert "be continued afterwards" in visitor.open(page + "next/").html
    assert "Page 4 of" in visitor.open(page).html


def test_a_double_click_on_a_shared_device_is_one_person(lab):
    visitor = Visitor()
    second_click = copy.copy(visitor)
    assert visitor.agree().token == second_click.agree().token
    assert "Page 1 of" in second_click.html


@pytest.mark.parametrize("cohort", ["panel", "guests"])
def test_people_with_links_of_their_own_can_share_a_device(lab, cohort):
    if cohort == "panel":
        addresses = ["/s/pilot/panel/?id=1", "/s/pilot/panel/?id=2"]
    else:
        addresses = links.invitation_links("", lab, "guests", 2)
    visitor = Visitor(addresses[0]).agree().finish()
    first = visitor.record
    assert "ready for the next person" in hand_on(visitor).html
    assert Visitor(addresses[1], visitor.client).agree().finish().record != first
    assert "ready for the next person" in Visitor(addresses[0], visitor.client).html
    assert_closed(first, visitor.client)


def test_a_record_on_an_own_device_stays_open(study):
    visitor = Visitor().agree().advance(steps=3)
    Participant.objects.update(seen_at=LONG_AGO)
    assert "Page 4 of" in hand_on(visitor).html


def test_going_back_to_an_earlier_persons_link_does_not_end_ones_own_study(lab):
    first = Visitor("/s/pilot/panel/?id=1").agree().finish()
    second = Visitor("/s/pilot/panel/?id=2", first.client).agree().advance(steps=3)
    assert "ready for the next person" in Visitor(first.link, first.client).html
    assert "Page 4 of" in second.open(second.address).html


def test_the_same_id_from_another_panel_is_the_next_person(project):
    panel = {"shared_devices": True, "recruit": "panel"}
    make_study(project, cohorts={"north": panel, "south": panel})
    first = Visitor("/s/pilot/north/?id=17").agree().finish()
    Visitor("/s/pilot/south/?id=17", first.client)
    assert_closed(first.record, first.client)
