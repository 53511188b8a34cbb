import zipfile
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from surveys.domain import backup
from surveys.domain.recruiting import prolific as prolific_api
from surveys.models import Bonus, Participant
from tests.support import download
from tests.surveys.domain.recruiting.paying import PAGE, form_with, order, take_part
from tests.surveys.prolific_stand_in import TOKEN

pytestmark = pytest.mark.django_db(transaction=True)
BOTH = ["ann,1.00", "bob,0.25"]


def an_hour_later():
    Bonus.objects.update(created_at=timezone.now() - timedelta(minutes=61))


def test_bonuses_are_in_whole_units_and_paid_once_at_the_rate_shown(listed, prolific, owner):
    form = form_with(owner.get(f"{PAGE}?rate=0.25").text, "pay")
    assert "list has changed" in owner.post(f"{PAGE}?rate=25", form, follow=True).text
    owner.post(f"{PAGE}?rate=0.25", form)
    owner.post(f"{PAGE}?rate=0.25", form)
    assert prolific.paid == BOTH


@pytest.mark.parametrize("status", ["REJECTED", "RETURNED", "TIMED-OUT", "UNKNOWN"])
def test_a_bonus_needs_a_sound_submission(listed, prolific, owner, status):
    prolific.submissions[1]["status"] = status
    order(owner, "pay")
    assert prolific.paid == ["ann,1.00"]


def test_whoever_has_no_submission_gets_no_bonus(listed, prolific, owner):
    del prolific.submissions[1]
    order(owner, "pay")
    assert prolific.paid == ["ann,1.00"]


def assert_settled_without_paying_again(prolific, owner):
    order(owner, "pay")
    assert prolific.paid == BOTH
    order(owner, "paid")
    assert set(Bonus.objects.values_list("status", flat=True)) == {"paid"}


@pytest.mark.parametrize("fault", ["slow", "lost"])
def test_a_payment_with_no_answer_is_never_made_again(listed, prolific, owner, settings, fault):
    settings.PROLIFIC_TIMEOUT = 0.4
    prolific.faults = {"/pay/": fault}
    assert "is unknown" in order(owner, "pay")
    settings.PROLIFIC_TIMEOUT = 30
    prolific.faults = {}
    assert_settled_without_paying_again(prolific, owner)


def test_a_payment_after_which_the_server_died_is_never_made_again(
    listed, prolific, owner, monkeypatch
):
    call = prolific_api.call

    def dying(project, method, path, **options):
        result = call(project, method, path, **options)
        if path.endswith("/pay/"):
            raise KeyboardInterrupt
        return result

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(prolific_api, "call", dying)
        order(owner, "pay")
    assert_settled_without_paying_again(prolific, owner)


def test_not_paid_is_refused_while_it_may_be_under_way_and_once_it_shows(listed, prolific, owner):
    prolific.lagging = True
    prolific.faults = {"/pay/": "lost"}
    order(owner, "pay")
    unpaid = {"action": "unpaid", "batch": "batch0"}
    assert "may still be under way" in owner.post(PAGE, unpaid, follow=True).text
    prolific.catch_up()
    an_hour_later()
    assert "shows a bonus from batch" in owner.post(PAGE, unpaid, follow=True).text
    assert Bonus.objects.count() == 2


def test_a_payment_that_never_arrived_can_be_made_after_an_hour(listed, prolific, owner):
    prolific.faults = {"/pay/": "dropped"}
    order(owner, "pay")
    prolific.faults = {}
    an_hour_later()
    order(owner, "unpaid")
    order(owner, "pay")
    assert prolific.paid == BOTH


def test_a_refused_payment_can_be_tried_again(listed, prolific, owner):
    prolific.faults = {"/pay/": "refused"}
    assert "Prolific answered 400" in order(owner, "pay")
    assert not Bonus.objects.exists()
    prolific.faults = {}
    order(owner, "pay")
    assert prolific.paid == BOTH


def unzipped_text(file):
    with zipfile.ZipFile(file) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode(errors="ignore")


def test_a_refusal_that_quotes_the_token_never_shows_it(listed, prolific, owner, tmp_path):
    prolific.faults = {"/pay/": "refused"}
    assert TOKEN not in order(owner, "pay")
    assert TOKEN not in owner.get(listed.project.get_absolute_url()).text
    backup.backup(tmp_path / "backup.zip")
    assert TOKEN not in unzipped_text(tmp_path / "backup.zip")
    assert TOKEN not in unzipped_text(download(owner, "package.zip"))


def add_copies(prolific, person, count):
    """Approved people, each with a copy of this one's first answer."""
    answer = person.answers.first()
    with transaction.atomic():
        for number in range(count):
            person.pk = None
            person.token = f"t{number}"
            person.identity = f"i{number}"
            person.recruiter_id = f"p{number}"
            person.save()
            answer.pk = None
            answer.participant = person
            answer.save()
            prolific.begin(person.recruiter_id, "APPROVED")


def test_many_bonuses_go_in_batches(listed, prolific, owner):
    add_copies(prolific, Participant.objects.first(), 210)
    order(owner, "pay")
    assert [len(batch) for batch in prolific.batches] == [200, 12]
    assert len(set(prolific.paid)) == 212


def test_without_a_token_a_pasted_list_counts_as_it_was_shown(listed, prolific, owner):
    owner.post(listed.project.get_absolute_url(), {"action": "prolific", "token": ""})
    page = owner.get(f"{PAGE}?rate=0.1").text
    assert "ann\nbob" in page
    assert "ann,0.40\nbob,0.10" in page
    assert 'value="pay"' not in page
    take_part(prolific, "meanwhile")
    owner.post(f"{PAGE}?rate=0.1", form_with(page, "listed"))
    assert "readonly>meanwhile,0.40\n<" in owner.get(f"{PAGE}?rate=0.1").text
    assert not prolific.paid
