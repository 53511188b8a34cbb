import io
import zipfile
from decimal import Decimal

import pytest

from surveys import domain
from surveys.models import Bonus, Participant
from tests.support import Visitor, hidden_fields, make_study
from tests.surveys.prolific_stand_in import TOKEN

PAGE = "/studies/pilot/recruit/main/prolific/"
pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def study(project, prolific, owner):
    study = make_study(project, cohorts={"main": {"recruit": "prolific", "places": 300}})
    for name, wrong in [("ann", 0), ("bob", 3)]:
        Visitor(f"/s/pilot/?PROLIFIC_PID={name}").agree().advance(steps=2).advance(
            False, wrong
        ).finish()
    owner.post(project.get_absolute_url(), {"action": "prolific", "token": TOKEN})
    owner.post(PAGE, {"action": "draft", "reward": "1.15", "description": "Ten minutes"})
    return domain.studies.find(study.slug)


def order(owner, action, rate="0.25"):
    seal = hidden_fields(owner.get(f"{PAGE}?rate={rate}").text).get("seal", "")
    return owner.post(f"{PAGE}?rate={rate}", {"action": action, "seal": seal}, follow=True).text


def test_the_draft_has_cents_places_codes_and_placeholders(study, prolific):
    draft = prolific.draft
    assert (draft["reward"], draft["total_available_places"]) == (115, 300)
    assert "PROLIFIC_PID={{%PROLIFIC_PID%}}" in draft["external_study_url"]
    assert len({code["code"] for code in draft["completion_codes"]}) == 4


def test_sync_reads_every_page_and_approval_asks_first(study, prolific, owner):
    others = [
        {"id": f"s{i}", "participant_id": f"x{i}", "status": "A NEW STATUS"} for i in range(230)
    ]
    ours = [
        {"id": f"s-{name}", "participant_id": name, "status": status}
        for name, status in [("ann", "AWAITING REVIEW"), ("bob", "RETURNED")]
    ]
    prolific.submissions = others + ours
    assert "and 218 more" in owner.post(PAGE, {"action": "sync"}, follow=True).text
    page = owner.get(PAGE).text
    assert (
        "Approve and pay 1.15" in page
        and "list has changed" in owner.post(PAGE, {"action": "approve"}, follow=True).text
    )
    assert ours[0]["status"] == "AWAITING REVIEW"
    owner.post(PAGE, {"action": "approve", "seal": hidden_fields(page)["seal"]})
    assert [s["status"] for s in ours] == ["APPROVED", "RETURNED"]


def test_bonuses_are_in_whole_units_and_paid_once(study, prolific, owner):
    seal = hidden_fields(owner.get(f"{PAGE}?rate=0.25").text)["seal"]
    assert (
        "list has changed"
        in owner.post(f"{PAGE}?rate=25", {"action": "pay", "seal": seal}, follow=True).text
    )
    for _ in range(2):
        owner.post(f"{PAGE}?rate=0.25", {"action": "pay", "seal": seal})
    assert prolific.paid == ["ann,1.00", "bob,0.25"]


@pytest.mark.parametrize("fault", ["silence", "error", "crash"])
def test_an_unknown_outcome_is_never_paid_again(
    study, prolific, owner, settings, monkeypatch, fault
):
    settings.PROLIFIC_TIMEOUT, prolific.fault = 0.3, fault
    if fault == "crash":
        call = domain.prolific.call

        def dying(project, method, path, **options):
            result = call(project, method, path, **options)
            if path.endswith("/pay/"):
                raise KeyboardInterrupt
            return result

        seal = domain.payments.propose_bonuses(study, "main", Decimal(1)).seal
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(domain.prolific, "call", dying)
            domain.payments.pay_bonuses(study, "main", Decimal(1), seal, "owner")
    else:
        assert "is unknown" in order(owner, "pay")
    prolific.fault = None
    order(owner, "pay")
    assert len(prolific.paid) == 2 and "It was not paid" in owner.get(PAGE).text
    owner.post(PAGE, {"action": "paid", "batch": "batch0"})
    assert set(Bonus.objects.values_list("status", flat=True)) == {"paid"}


def test_a_refusal_can_be_retried_and_never_shows_the_token(study, prolific, owner, tmp_path):
    prolific.fault = "funds"
    seen = order(owner, "pay") + owner.get(study.project.get_absolute_url()).text
    assert "Prolific answered 400" in seen and not Bonus.objects.exists()
    domain.backup.backup(tmp_path / "b.zip")
    for data in [
        (tmp_path / "b.zip").read_bytes(),
        owner.get("/studies/pilot/downloads/package.zip").getvalue(),
    ]:
        archive = zipfile.ZipFile(io.BytesIO(data))
        seen += "".join(archive.read(name).decode(errors="ignore") for name in archive.namelist())
    assert TOKEN not in seen
    prolific.fault = None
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
    order(owner, "pay")
    assert [len(batch) for batch in prolific.batches] == [200, 12] and len(
        set(prolific.paid)
    ) == 212


def test_without_a_token_there_are_lists_to_paste(study, prolific, owner):
    study.listings.all().delete()
    owner.post(study.project.get_absolute_url(), {"action": "prolific", "token": ""})
    page = owner.get(f"{PAGE}?rate=0.1").text
    assert "ann\nbob" in page and "ann,0.40\nbob,0.10" in page and 'value="pay"' not in page
    order(owner, "listed", "0.1")
    assert "Nobody is left" in owner.get(f"{PAGE}?rate=0.1").text and not prolific.paid
