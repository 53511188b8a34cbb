import io
import re
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from benchmarks.servers import free_port
from surveys.domain import backup
from surveys.domain.design import studies
from surveys.domain.recruiting import prolific as prolific_api
from surveys.domain.taking import participants
from surveys.models import Bonus, Participant
from tests.support import BLOCK, Visitor, client_for, hidden_fields, make_study, together
from tests.surveys.prolific_stand_in import PROJECT, STUDY, TOKEN

PAGE = "/studies/pilot/recruit/main/prolific/"
DRAFT = {"action": "draft", "reward": "1.15", "description": "Ten minutes"}
pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def unlisted(project, prolific, owner):
    """Makes a study with a Prolific cohort, in a project that has a token."""
    owner.post(project.get_absolute_url(), {"action": "prolific", "token": TOKEN})
    return lambda places=300, **fields: make_study(
        project, cohorts={"main": {"recruit": "prolific", "places": places}}, **fields
    )


@pytest.fixture
def study(unlisted, prolific, owner):
    """Ann and Bob await review, with 4 right answers and 1."""
    study = unlisted()
    owner.post(PAGE, DRAFT)
    take_part(prolific, "ann")
    take_part(prolific, "bob", wrong=3)
    owner.post(PAGE, {"action": "sync"})
    return studies.find(study.slug)


def arrive(prolific, name):
    submission = prolific.begin(name)
    visitor = Visitor(f"/s/pilot/?PROLIFIC_PID={name}&SESSION_ID={submission['id']}")
    visitor.submission = submission
    return visitor


def go_back(prolific, visitor):
    prolific.complete(visitor.submission, re.search(r"complete\?cc=(\w+)", visitor.html)[1])
    return visitor


def take_part(prolific, name, wrong=0):
    visitor = arrive(prolific, name).agree().advance(steps=2).advance(False, wrong).finish()
    return go_back(prolific, visitor)


def form_with(html, action):
    """The fields of the form that has this button, without its CSRF token."""
    forms = [form for form in html.split("<form") if f'value="{action}"' in form]
    fields = hidden_fields(forms[0]) if forms else {}
    return {name: fields[name] for name in ["seal", "batch"] if name in fields} | {"action": action}


def order(owner, action, rate="0.25"):
    form = form_with(owner.get(f"{PAGE}?rate={rate}").text, action)
    return owner.post(f"{PAGE}?rate={rate}", form, follow=True).text


def an_hour_later():
    Bonus.objects.update(created_at=timezone.now() - timedelta(minutes=61))


def test_the_draft_has_cents_places_codes_and_placeholders(study, prolific):
    draft = prolific.studies[STUDY]
    assert (draft["reward"], draft["total_available_places"]) == (115, 300)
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
    query = {
        "name": "a",
        "text": "?",
        "options": list("xyz"),
        "screen_out": ["x"],
        "correct": ["z"],
    }
    unlisted(blocks=[{"task": "questionnaire", "questions": [query], "tries": 1}, BLOCK])
    owner.post(PAGE, DRAFT | screen_out)
    go_back(prolific, arrive(prolific, "declines").send(decline=1))
    for option, name in enumerate(["screened", "fails", "finishes"]):
        visitor = arrive(prolific, name).agree().advance().send(q0=option).finish()
        if withdrawing:
            visitor.open(visitor.address + "withdraw/").send()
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
    clients = [client_for("owner") for _ in range(2)]
    together(*(lambda client=client: client.post(PAGE, DRAFT) for client in clients))
    assert len(prolific.studies) == 1


def test_an_unconfirmed_draft_is_not_made_again_but_can_be_linked(unlisted, prolific, owner):
    unlisted()
    prolific.faults = {"studies": "lost"}
    owner.post(PAGE, DRAFT)
    prolific.faults = {}
    assert "confirmed it" in owner.post(PAGE, DRAFT, follow=True).text
    assert "Linked to" in owner.post(PAGE, {"action": "link", "remote": STUDY}, follow=True).text
    assert len(prolific.studies) == 1


def test_a_wrong_link_is_pointed_out_and_can_be_changed(study, prolific, owner):
    prolific.studies["other"] = {"reward": 900, "external_study_url": "https://else.example/"}
    page = owner.post(PAGE, {"action": "link", "remote": "other"}, follow=True).text
    assert "Is it the right study?" in page
    assert 'name="remote"' in page
    assert "Approve and pay" not in page
    page = owner.post(PAGE, {"action": "link", "remote": STUDY}, follow=True).text
    assert "Is it the right study?" not in page
    assert "Approve and pay 2.30" in page
    assert "Create the draft" in owner.post(PAGE, {"action": "unlink"}, follow=True).text


def test_changing_the_link_forgets_no_rejection(study, prolific, owner):
    prolific.submissions[0]["status"] = "REJECTED"
    prolific.studies["other"] = {"reward": 900}
    for form in [{"action": "sync"}, {"action": "link", "remote": "other"}, {"action": "unlink"}]:
        page = owner.post(f"{PAGE}?rate=1", form, follow=True).text
    assert "readonly>bob,1.00\n<" in page
    assert "Take out anyone" in page


def test_a_code_that_would_pay_in_full_is_pointed_out(study, prolific, owner):
    assert "pays in full" not in owner.get(PAGE).text
    prolific.studies[STUDY]["completion_codes"][1]["actions"] = [{"action": "MANUALLY_REVIEW"}]
    assert "(no consent) pays in full" in owner.get(PAGE).text


def test_every_page_of_submissions_is_read_and_approval_asks_first(study, prolific, owner):
    prolific.submissions[:0] = [
        {"id": f"x{i}", "participant_id": f"x{i}", "status": "A NEW STATUS"} for i in range(230)
    ]
    prolific.submissions[-1]["status"] = "RETURNED"
    assert "list has changed" in owner.post(PAGE, {"action": "approve"}, follow=True).text
    assert not prolific.rewards
    order(owner, "approve")
    assert prolific.rewards == [("ann", 115)]


def test_the_sum_is_the_one_that_prolific_will_charge(study, prolific, owner):
    shown = owner.get(PAGE).text
    prolific.studies[STUDY]["reward"] = 500
    page = owner.post(PAGE, form_with(shown, "approve"), follow=True).text
    assert not prolific.rewards
    assert "Approve and pay 10.00" in page


def test_no_amount_is_shown_while_prolific_is_down(study, prolific, owner):
    prolific.faults = {"studies": "dropped"}
    page = owner.get(f"{PAGE}?rate=1").text
    assert "Prolific answered 502" in page
    assert 'name="seal"' not in page


def test_two_approvals_at_once_or_in_a_row_ask_prolific_once(study, prolific, owner):
    prolific.lagging, prolific.faults = True, {"bulk-approve": "slow"}
    form = form_with(owner.get(PAGE).text, "approve")
    clients = [client_for("owner") for _ in range(2)]
    together(*(lambda client=client: client.post(PAGE, form) for client in clients))
    owner.post(PAGE, {"action": "sync"})
    order(owner, "approve")
    assert prolific.approvals == ["s0", "s1"]


def test_no_finisher_drops_off_the_approval_list(study, prolific, owner):
    prolific.begin("ann", "RETURNED")  # a second submission, listed after the one that counts
    participants.erase(take_part(prolific, "withdrew").record)
    participants.set_exclusion(take_part(prolific, "excluded").record, True, "bot?", "test")
    owner.post(PAGE, {"action": "sync"})
    take_part(prolific, "latecomer")
    order(owner, "approve")
    paid = [name for name, _ in prolific.rewards]
    assert paid == ["ann", "bob", "withdrew", "excluded", "latecomer"]


def test_whoever_the_list_leaves_out_is_named(study, prolific, owner):
    prolific.submissions[1]["status"] = "TIMED-OUT"
    prolific.begin("guessedthecode", "AWAITING REVIEW")
    _, stranded, undue = owner.get(PAGE).text.split("<h3>")
    assert "<code>bob</code></td><td>timed-out" in stranded
    assert "<code>guessedthecode</code>" in undue


def test_bonuses_are_in_whole_units_and_paid_once(study, prolific, owner):
    form = form_with(owner.get(f"{PAGE}?rate=0.25").text, "pay")
    assert "list has changed" in owner.post(f"{PAGE}?rate=25", form, follow=True).text
    for _ in range(2):
        owner.post(f"{PAGE}?rate=0.25", form)
    assert prolific.paid == ["ann,1.00", "bob,0.25"]


@pytest.mark.parametrize("status", ["REJECTED", "RETURNED", "TIMED-OUT", "UNKNOWN", None])
def test_a_bonus_needs_a_sound_submission(study, prolific, owner, status):
    if status:
        prolific.submissions[1]["status"] = status
    else:
        del prolific.submissions[1]
    order(owner, "pay")
    assert prolific.paid == ["ann,1.00"]


@pytest.mark.parametrize("fault", ["slow", "lost", "crash"])
def test_an_unknown_outcome_is_never_paid_again(
    study, prolific, owner, settings, monkeypatch, fault
):
    settings.PROLIFIC_TIMEOUT, prolific.faults = 0.4, {"/pay/": fault}
    if fault == "crash":
        call = prolific.call

        def dying(project, method, path, **options):
            result = call(project, method, path, **options)
            if path.endswith("/pay/"):
                raise KeyboardInterrupt
            return result

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(prolific_api, "call", dying)
            order(owner, "pay")
    else:
        assert "is unknown" in order(owner, "pay")
    settings.PROLIFIC_TIMEOUT, prolific.faults = 30, {}
    order(owner, "pay")
    assert len(prolific.paid) == 2
    order(owner, "paid")
    assert set(Bonus.objects.values_list("status", flat=True)) == {"paid"}


def test_not_paid_is_refused_while_it_may_be_under_way_and_once_it_shows(study, prolific, owner):
    prolific.lagging, prolific.faults = True, {"/pay/": "lost"}
    order(owner, "pay")
    unpaid = {"action": "unpaid", "batch": "batch0"}
    assert "may still be under way" in owner.post(PAGE, unpaid, follow=True).text
    prolific.catch_up()
    an_hour_later()
    assert "shows a bonus from batch" in owner.post(PAGE, unpaid, follow=True).text
    assert Bonus.objects.count() == 2


def test_a_payment_that_never_arrived_can_be_made_after_an_hour(study, prolific, owner):
    prolific.faults = {"/pay/": "dropped"}
    order(owner, "pay")
    prolific.faults = {}
    an_hour_later()
    order(owner, "unpaid")
    order(owner, "pay")
    assert prolific.paid == ["ann,1.00", "bob,0.25"]


def test_a_refusal_can_be_retried_and_never_shows_the_token(study, prolific, owner, tmp_path):
    prolific.faults = {"/pay/": "refused"}
    seen = order(owner, "pay") + owner.get(study.project.get_absolute_url()).text
    assert "Prolific answered 400" in seen and not Bonus.objects.exists()
    backup.backup(tmp_path / "b.zip")
    for data in [
        (tmp_path / "b.zip").read_bytes(),
        owner.get("/studies/pilot/downloads/package.zip").getvalue(),
    ]:
        archive = zipfile.ZipFile(io.BytesIO(data))
        seen += "".join(archive.read(name).decode(errors="ignore") for name in archive.namelist())
    assert TOKEN not in seen
    prolific.faults = {}
    order(owner, "pay")
    assert len(prolific.paid) == 2


def test_many_bonuses_go_in_batches(study, prolific, owner):
    model = Participant.objects.first()
    answer = model.answers.first()
    for i in range(210):
        model.pk, model.token, model.identity, model.recruiter_id = None, f"t{i}", f"i{i}", f"p{i}"
        model.save()
        answer.pk, answer.participant = None, model
        answer.save()
        prolific.begin(f"p{i}", "APPROVED")
    order(owner, "pay")
    assert [len(batch) for batch in prolific.batches] == [200, 12]
    assert len(set(prolific.paid)) == 212


def test_without_a_token_a_pasted_list_counts_as_it_was_shown(study, prolific, owner):
    owner.post(study.project.get_absolute_url(), {"action": "prolific", "token": ""})
    page = owner.get(f"{PAGE}?rate=0.1").text
    assert "ann\nbob" in page
    assert "ann,0.40\nbob,0.10" in page
    assert 'value="pay"' not in page
    take_part(prolific, "meanwhile")
    owner.post(f"{PAGE}?rate=0.1", form_with(page, "listed"))
    assert "readonly>meanwhile,0.40\n<" in owner.get(f"{PAGE}?rate=0.1").text
    assert not prolific.paid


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


def test_the_last_page_invites_nobody_to_leave_unpaid(study, prolific):
    html = take_part(prolific, "cat").html
    assert "You can close this page" not in html
    assert html.index("One step is left") < html.index("Return to finish")
