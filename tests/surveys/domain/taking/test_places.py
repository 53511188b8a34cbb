"""Who fills a place, and what the study's size allows its report to claim."""

from datetime import timedelta

import pytest
from django.db.models import F

from surveys.domain.design import drafts, studies
from surveys.domain.taking import participants
from surveys.models import Participant
from tests.support import BLOCK, Visitor, make_study, revise, spec_of
from tests.surveys.pages import report_from_export, served_report
from tests.surveys.samples import LONG_AGO, add_finishers


def places(count):
    return {"main": {"places": count}}


def test_a_drop_out_frees_a_place_and_can_still_come_back(project):
    make_study(project, cohorts=places(2))
    Visitor().agree().finish()
    leaves = Visitor().agree().advance(steps=3)
    assert "All places" in Visitor().html
    Participant.objects.update(seen_at=LONG_AGO)
    assert Visitor().agree().record.variant == leaves.record.variant
    back = Visitor(client=leaves.client).finish()
    assert back.token == leaves.token
    assert back.record.answers.count() == 4


def test_whoever_the_plan_excludes_frees_a_place_and_is_marked(project, owner):
    blocks = [BLOCK | {"attention": 1}]
    make_study(project, cohorts=places(1), blocks=blocks, plan={"fewest_seconds": 5})
    Visitor().agree().finish_carelessly()
    Visitor().agree().finish()
    careful = Visitor().agree()
    while careful.is_answering:
        Participant.objects.update(seen_at=F("seen_at") - timedelta(seconds=6))
        careful.advance()
    assert "All places" in Visitor().html
    page = owner.get("/studies/pilot/participants/").text
    assert page.count("excluded: failed attention checks") == 1
    assert page.count("excluded: too fast") == 1
    assert page.count("excluded:") == 2


def test_more_places_after_the_final_test_give_no_second_one(project, owner, tmp_path):
    study = make_study(project, cohorts=places(6))
    people = add_finishers(6)
    assert served_report(owner)["comparisons"][0]["fixed_p"] is not None
    participants.set_exclusion(people[0], True, "to seem short of the plan", "test")
    drafts.save_draft(study, spec_of(cohorts=places(8)), "test")
    assert "loses its p-values for good" in owner.get("/studies/pilot/check/").text

    revise(study, cohorts=places(8))
    add_finishers(3)
    studies.move(study, "close", "test")
    for report in [served_report(owner), report_from_export(owner, tmp_path)]:
        assert report["comparisons"][0]["fixed_p"] is None
        assert "A second test would overclaim" in str(report["notes"])


def test_more_places_before_the_final_test_keep_it(project, owner):
    study = make_study(project, cohorts=places(2))
    revise(study, cohorts=places(6))
    add_finishers(6)
    assert served_report(owner)["comparisons"][0]["fixed_p"] is not None


@pytest.mark.parametrize("action", ["exclude", "erase"])
def test_a_full_study_that_loses_someone_did_not_close_early(project, owner, action):
    study = make_study(project, cohorts=places(2))
    person, _ = add_finishers(2)
    studies.move(study, "close", "test")
    owner.post(f"/studies/pilot/participants/{person.pk}/", {"action": action, "reason": "asked"})
    report = served_report(owner)
    assert sum(row["analysed"] for row in report["flow"]) == 1
    assert "before its planned size" not in str(report["notes"])


def test_an_export_says_that_the_study_closed_early(project, owner, tmp_path):
    study = make_study(project, cohorts=places(3))
    add_finishers(2)
    studies.move(study, "close", "test")
    assert "before its planned size" in str(report_from_export(owner, tmp_path)["notes"])


def test_replacing_people_after_the_final_test_is_said_and_adds_nobody(project, owner):
    make_study(project, cohorts=places(6))
    pages = [f"/studies/pilot/participants/{person.pk}/" for person in add_finishers(6)[:2]]
    for page in pages:
        owner.post(page, {"action": "exclude", "reason": "unwelcome answers"})
    assert served_report(owner)["stopping"] == "planned"
    add_finishers(1)
    assert served_report(owner)["recruiting"]
    add_finishers(1)
    restored = owner.post(pages[0], {"action": "restore", "reason": "one more"}, follow=True)
    assert "second final test" in restored.text
    assert "Participants were replaced" in str(served_report(owner)["notes"])
