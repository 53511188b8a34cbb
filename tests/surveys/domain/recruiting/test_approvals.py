import pytest

from surveys.domain.taking import participants
from tests.surveys.domain.recruiting.paying import (
    PAGE,
    form_with,
    order,
    send_twice_at_once,
    take_part,
)
from tests.surveys.prolific_stand_in import STUDY

pytestmark = pytest.mark.django_db(transaction=True)


def test_nobody_is_approved_from_a_list_that_was_not_shown(listed, prolific, owner):
    assert "list has changed" in owner.post(PAGE, {"action": "approve"}, follow=True).text
    assert not prolific.rewards


def test_every_page_of_submissions_is_read(listed, prolific, owner):
    ann, bob = prolific.submissions
    bob["status"] = "RETURNED"
    others = [
        {"id": f"x{number}", "participant_id": f"x{number}", "status": "A NEW STATUS"}
        for number in range(230)
    ]
    prolific.submissions = [*others, ann, bob]
    order(owner, "approve")
    assert prolific.rewards == [("ann", 115)]


def test_the_sum_is_the_one_that_prolific_will_charge(listed, prolific, owner):
    shown = owner.get(PAGE).text
    prolific.studies[STUDY]["reward"] = 500
    page = owner.post(PAGE, form_with(shown, "approve"), follow=True).text
    assert not prolific.rewards
    assert "Approve and pay 10.00" in page


def test_no_amount_is_shown_while_prolific_is_down(listed, prolific, owner):
    prolific.faults = {"studies": "dropped"}
    page = owner.get(f"{PAGE}?rate=1").text
    assert "Prolific answered 502" in page
    assert 'name="seal"' not in page


def test_two_approvals_at_once_or_in_a_row_ask_prolific_once(listed, prolific, owner):
    prolific.lagging = True
    prolific.faults = {"bulk-approve": "slow"}
    send_twice_at_once(form_with(owner.get(PAGE).text, "approve"))
    owner.post(PAGE, {"action": "sync"})
    order(owner, "approve")
    assert prolific.approvals == ["s0", "s1"]


def test_no_finisher_drops_off_the_approval_list(listed, prolific, owner):
    prolific.begin("ann", "RETURNED")  # a second submission, listed after the one that counts
    participants.erase(take_part(prolific, "withdrew").record)
    participants.set_exclusion(take_part(prolific, "excluded").record, True, "bot?", "test")
    owner.post(PAGE, {"action": "sync"})
    take_part(prolific, "latecomer")
    order(owner, "approve")
    paid = [name for name, _ in prolific.rewards]
    assert paid == ["ann", "bob", "withdrew", "excluded", "latecomer"]


def test_whoever_the_list_leaves_out_is_named(listed, prolific, owner):
    prolific.submissions[1]["status"] = "TIMED-OUT"
    prolific.begin("guessedthecode", "AWAITING REVIEW")
    _, stranded, undue = owner.get(PAGE).text.split("<h3>")
    assert "<code>bob</code></td><td>timed-out" in stranded
    assert "<code>guessedthecode</code>" in undue
