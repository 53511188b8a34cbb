"""A cohort's study on Prolific: its draft, its codes and its places."""

import pytest

from benchmarks.servers import free_port
from tests.support import BLOCK
from tests.surveys.domain.recruiting.paying import (
    DRAFT,
    PAGE,
    arrive,
    go_back,
    send_twice_at_once,
    take_part,
)
from tests.surveys.prolific_stand_in import PROJECT, STUDY
from tests.surveys.samples import SCREENING

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_draft_has_cents_places_codes_and_placeholders(unlisted, prolific, owner):
    unlisted()
    owner.post(PAGE, DRAFT)
    draft = prolific.studies[STUDY]
    assert draft["reward"] == 115
    assert draft["total_available_places"] == 300
    assert "PROLIFIC_PID={{%PROLIFIC_PID%}}" in draft["external_study_url"]
    assert len({code["code"] for code in draft["completion_codes"]}) == 4


@pytest.mark.parametrize(
    ("screen_out", "rewards"),
    [
        ({}, [("finishes", 115)]),
        (
            {"screen_out_reward": "0.20", "screen_out_slots": 50},
            [("screened", 20), ("finishes", 115)],
        ),
    ],
)
@pytest.mark.parametrize("withdrawing", [False, True])
def test_only_finishers_are_paid_in_full_after_three_weeks(
    unlisted, prolific, owner, screen_out, rewards, withdrawing
):
    unlisted(blocks=[SCREENING, BLOCK])
    owner.post(PAGE, DRAFT | screen_out)
    go_back(prolific, arrive(prolific, "declines").send(decline=1))
    for option, name in enumerate(["screened", "fails", "finishes"]):
        visitor = arrive(prolific, name).agree().advance().send(q0=option).finish()
        if withdrawing:
            visitor.withdraw()
        go_back(prolific, visitor)
    prolific.three_weeks_later()
    assert prolific.rewards == rewards


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"screen_out_reward": "1.15", "screen_out_slots": 5}, "less than the reward"),
        ({"screen_out_reward": "0.20"}, "Give both"),
        ({"project": "my project"}, "only letters and digits"),
        ({"project": "unknown"}, "Prolific answered 400"),
    ],
)
def test_a_draft_that_is_refused_can_be_sent_again(unlisted, prolific, owner, fields, message):
    unlisted()
    assert message in owner.post(PAGE, DRAFT | fields).text
    owner.post(PAGE, DRAFT)
    assert list(prolific.studies) == [STUDY]


@pytest.mark.parametrize("given", [PROJECT, f"https://prolific.example/projects/{PROJECT}/active"])
def test_a_draft_goes_into_the_chosen_project(unlisted, prolific, owner, given):
    unlisted()
    owner.post(PAGE, DRAFT | {"project": given})
    assert prolific.studies[STUDY]["project"] == PROJECT


def test_two_owners_at_once_make_one_draft(unlisted, prolific):
    unlisted()
    prolific.faults = {"studies": "slow"}
    send_twice_at_once(DRAFT)
    assert len(prolific.studies) == 1


def test_an_unconfirmed_draft_is_not_made_again_but_can_be_linked(unlisted, prolific, owner):
    unlisted()
    prolific.faults = {"studies": "lost"}
    owner.post(PAGE, DRAFT)
    prolific.faults = {}
    assert "confirmed it" in owner.post(PAGE, DRAFT, follow=True).text
    assert "Linked to" in owner.post(PAGE, {"action": "link", "remote": STUDY}, follow=True).text
    assert len(prolific.studies) == 1


def test_a_wrong_link_is_pointed_out_and_can_be_changed(listed, prolific, owner):
    prolific.studies["other"] = {"reward": 900, "external_study_url": "https://else.example/"}
    page = owner.post(PAGE, {"action": "link", "remote": "other"}, follow=True).text
    assert "Is it the right study?" in page
    assert 'name="remote"' in page
    assert "Approve and pay" not in page
    page = owner.post(PAGE, {"action": "link", "remote": STUDY}, follow=True).text
    assert "Is it the right study?" not in page
    assert "Approve and pay 2.30" in page
    assert "Create the draft" in owner.post(PAGE, {"action": "unlink"}, follow=True).text


def test_changing_the_link_forgets_no_rejection(listed, prolific, owner):
    prolific.submissions[0]["status"] = "REJECTED"
    prolific.studies["other"] = {"reward": 900}
    for form in [{"action": "sync"}, {"action": "link", "remote": "other"}, {"action": "unlink"}]:
        page = owner.post(f"{PAGE}?rate=1", form, follow=True).text
    assert "readonly>bob,1.00\n<" in page
    assert "Take out anyone" in page


def test_a_code_that_would_pay_in_full_is_pointed_out(listed, prolific, owner):
    assert "pays in full" not in owner.get(PAGE).text
    prolific.studies[STUDY]["completion_codes"][1]["actions"] = [{"action": "MANUALLY_REVIEW"}]
    assert "(no consent) pays in full" in owner.get(PAGE).text


@pytest.mark.parametrize("finished", [True, False])
def test_the_replacement_for_a_returned_submission_is_let_in(unlisted, prolific, owner, finished):
    unlisted(places=1)
    owner.post(PAGE, DRAFT)
    first = take_part(prolific, "ann") if finished else arrive(prolific, "ann").agree()
    assert "All places" in arrive(prolific, "early").html
    first.submission["status"] = "RETURNED"
    assert arrive(prolific, "replacement").agree().record.recruiter_id == "replacement"


def test_a_newcomer_is_asked_to_try_again_while_prolific_is_away(
    unlisted, prolific, owner, settings
):
    unlisted(places=1)
    owner.post(PAGE, DRAFT)
    take_part(prolific, "ann")
    settings.PROLIFIC_URL = f"http://127.0.0.1:{free_port()}"
    assert "Try again" in arrive(prolific, "replacement").html


def test_the_last_page_invites_nobody_to_leave_unpaid(unlisted, prolific, owner):
    unlisted()
    owner.post(PAGE, DRAFT)
    page = take_part(prolific, "ann").html
    assert "You can close this page" not in page
    assert page.index("One step is left") < page.index("Return to finish")
