"""Excluding, withdrawing and erasing."""

from surveys.domain.results import monitor, reports
from surveys.domain.taking import participants
from surveys.models import Answer
from tests.support import Visitor, make_study
from tests.surveys.pages import all_that_is_shown
from tests.surveys.samples import PANEL


def page_of(person):
    return f"/studies/pilot/participants/{person.pk}/"


def test_excluding_and_restoring_keep_the_counts_right_and_are_logged(project, owner):
    study = make_study(project, cohorts={"main": {"places": 1}})
    page = page_of(Visitor().agree().finish().record)
    for action, filled in [("exclude", 0), ("exclude", 0), ("restore", 1), ("restore", 1)]:
        owner.post(page, {"action": action, "reason": "asked to"})
        assert sum(group["filled"] for group in monitor.overview(study)["groups"]) == filled
        assert reports.report(study).groups["participants"].sum() == filled
        assert ("All places" in Visitor().html) == bool(filled)
    assert owner.get("/studies/pilot/log/").text.count(": asked to") == 4


def test_an_exclusion_needs_a_reason(study, owner):
    page = page_of(Visitor().agree().record)
    assert "Give a reason" in owner.post(page, {"action": "exclude"}, follow=True).text
    assert not study.audit.filter(participant__isnull=False).exists()


def test_withdrawing_asks_first_and_then_deletes_the_answers(study):
    visitor = Visitor().agree().finish()
    assert "can't be undone" in visitor.open(visitor.address + "withdraw/").html
    assert Answer.objects.count() == 4
    assert "have been deleted" in visitor.send().html
    assert not Answer.objects.exists()
    assert reports.report(study).flow["excluded: withdrew"].sum() == 1


def test_whoever_withdrew_cannot_start_again(study):
    visitor = Visitor().agree().finish().withdraw()
    assert "have been deleted" in Visitor(client=visitor.client).html


def test_erasure_takes_the_reasons_and_other_mentions_with_it(writer, owner):
    other = Visitor("/s/pilot/?id=other").agree().record
    participants.set_exclusion(writer.record, True, "wrote to us by name", "editor")
    participants.set_exclusion(other, True, f"lives with {writer.panel_id}", "editor")
    owner.post(page_of(writer.record), {"action": "erase"})
    shown = all_that_is_shown(owner, other.pk)
    assert "wrote to us" not in shown
    assert writer.panel_id not in shown
    assert "lives with" in shown


def test_no_reason_can_be_noted_about_an_erased_person(writer, owner):
    participants.set_exclusion(writer.record, True, "wrote to us by name", "editor")
    owner.post(page_of(writer.record), {"action": "erase"})
    form = {"action": "exclude", "reason": "a name"}
    assert "left out already" in owner.post(page_of(writer.record), form, follow=True).text


def test_a_short_id_is_not_struck_from_other_text(project):
    study = make_study(project, cohorts=PANEL)
    leaves = Visitor("/s/pilot/?id=2").agree().record
    stays = Visitor("/s/pilot/?id=3").agree().record
    participants.set_exclusion(stays, True, "failed 2 checks", "editor")
    participants.erase(leaves)
    assert study.audit.get(participant=stays).reason == "failed 2 checks"
