"""Reports and exports: one job for equal requests, whose result lasts until the data changes."""

from contextlib import suppress
from datetime import timedelta

import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from explainers import InputError
from surveys.domain.design import drafts, studies
from surveys.domain.jobs import asking, fetching, kinds, recovery, results
from surveys.domain.results import downloads
from surveys.domain.taking import participants
from surveys.models import Job, Participant
from surveys.workers import cpu
from tests.support import Visitor, cli, client_for, download, make_study, spec_of, together

EVENTS = kinds.Download(name="events.csv")


@pytest.fixture(autouse=True)
def no_earlier_results(db):
    results.delete_outputs()


def stored_results():
    with suppress(FileNotFoundError):
        return default_storage.listdir(results.FOLDER)[1]
    return []


@pytest.fixture
def visitor(study):
    return Visitor().agree().advance(steps=3)


def test_an_unchanged_study_is_exported_once(visitor, owner):
    assert (
        download(owner, "events.csv").read() == download(client_for("analyst"), "events.csv").read()
    )
    assert Job.objects.count() == 1


CHANGES = {
    "an answer": lambda visitor, study: visitor.advance(),
    "finishing": lambda visitor, study: visitor.finish(),
    "a newcomer": lambda visitor, study: Visitor().agree(),
    "a visit": lambda visitor, study: Visitor(),
    "an exclusion": lambda visitor, study: participants.set_exclusion(
        visitor.record, True, "why", "me"
    ),
    "a return on Prolific": lambda visitor, study: Participant.objects.update(
        submission_status="RETURNED"
    ),
    "closing": lambda visitor, study: studies.move(study, "close", "me"),
    "a new title": lambda visitor, study: drafts.save_draft(study, spec_of(title="New"), "me"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_result_is_not_reused_after(visitor, study, change):
    before = fetching.result(EVENTS, study).job
    CHANGES[change](visitor, study)
    assert asking.request(EVENTS, study) != before


def test_an_export_with_ids_is_never_given_for_one_without(project, owner):
    make_study(project, cohorts={"main": {"recruit": "panel"}})
    Visitor("/s/pilot/?id=secret-id").agree()
    assert b"secret-id" in download(owner, "wide.csv?ids").read()
    with_ids = Job.objects.get().pk
    analyst = client_for("analyst")
    address = f"/studies/pilot/downloads/wide.csv?job={with_ids}&fetch"
    assert b"secret-id" not in analyst.get(address, headers={"Accept": "text/html"}).getvalue()


def test_logging_an_export_outdates_no_result(visitor, owner):
    download(owner, "wide.csv?ids")
    download(owner, "wide.csv?ids")
    assert Job.objects.count() == 1


def test_each_export_with_ids_is_logged(visitor, study, owner):
    download(owner, "wide.csv?ids")
    download(owner, "wide.csv?ids")
    assert study.audit.filter(what__contains="with recruiters' ids").count() == 2


@pytest.mark.django_db(transaction=True)
def test_equal_requests_at_the_same_moment_share_a_job(study):
    jobs = together(*[lambda: asking.request(EVENTS, study)] * 6)
    assert set(jobs) == {Job.objects.get()}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("who", [None, "owner"], ids=["withdrawal", "erasure"])
def test_stored_results_go_with_the_answers(visitor, owner, who):
    download(owner, "events.csv")
    owner.get("/studies/pilot/results/")
    assert len(stored_results()) == 2
    participants.erase(visitor.record, who)
    assert stored_results() == []
    assert pd.read_csv(download(owner, "events.csv")).empty


@pytest.mark.own_worker
@pytest.mark.django_db(transaction=True)
def test_an_export_that_began_before_a_withdrawal_is_never_stored(visitor, study, monkeypatch):
    write = downloads.write

    def overtaken(*arguments):
        write(*arguments)
        participants.erase(visitor.record)

    monkeypatch.setattr(downloads, "write", overtaken)
    asking.request(EVENTS, study)
    cpu.run_next()
    assert stored_results() == []


def test_a_result_whose_file_is_lost_is_made_again(visitor, owner):
    first = download(owner, "events.csv").read()
    default_storage.delete(Job.objects.get().output)
    assert download(owner, "events.csv").read() == first


def test_a_failure_is_not_kept(study):
    for _ in range(2):
        with pytest.raises(InputError, match="no download 'nothing.csv'"):
            fetching.result(kinds.Download(name="nothing.csv"), study)
    assert Job.objects.count() == 2


def age(**time):
    Job.objects.update(heard_at=timezone.now() - timedelta(**time))


def test_a_replaced_result_is_deleted_and_the_newest_kept(visitor, study):
    fetching.result(EVENTS, study)
    visitor.advance()
    newest = fetching.result(EVENTS, study).job
    age(minutes=2)
    results.clear_up()
    assert [f"results/{name}" for name in stored_results()] == [newest.output]


def test_no_result_outlasts_a_day(visitor, study):
    fetching.result(EVENTS, study)
    age(hours=25)
    results.clear_up()
    assert stored_results() == []


def test_work_whose_worker_died_fails_with_a_reason(study):
    job = asking.request(EVENTS, study)
    Job.objects.update(status="running")
    age(minutes=1)
    recovery.fail_lost_work()
    with pytest.raises(InputError, match="Preparing the download ended early"):
        fetching.result_within(0, EVENTS, study, Job.objects.get(pk=job.pk))


@pytest.mark.own_worker
@pytest.mark.parametrize(
    "address", ["/api/studies/pilot/check/", "/studies/pilot/downloads/long.csv"]
)
def test_a_full_queue_refuses_more(study, monkeypatch, address):
    monkeypatch.setattr(asking, "MOST_QUEUED", 1)
    asking.request(EVENTS, study)
    asking.request(kinds.Design(), study)
    reply = client_for("analyst").get(address)
    assert reply.status_code == 503


@pytest.mark.own_worker
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("only_brief", "rounds"), [(False, 1), (True, 2)])
def test_a_brief_job_does_not_wait_for_a_long_one(study, only_brief, rounds):
    asking.request(EVENTS, study)
    asking.request(kinds.Design(), study)
    for _ in range(rounds):
        cpu.run_next(only_brief)
    assert dict(Job.objects.values_list("kind", "status")) == {
        "download": "queued",
        "design": "done",
    }


def test_a_queue_full_of_long_jobs_still_takes_brief_ones(study, owner, monkeypatch):
    monkeypatch.setattr(asking, "MOST_QUEUED", 1)
    asking.request(EVENTS, study)
    assert owner.get("/studies/pilot/check/").status_code == 200


@pytest.mark.own_worker
def test_only_a_reading_that_nobody_waits_for_is_dropped(study):
    asking.request(kinds.Pilot(), study)
    asking.request(EVENTS, study)
    age(minutes=2)
    wanted = fetching.result_within(1, EVENTS, study)
    results.clear_up()
    assert list(Job.objects.all()) == [wanted]


def test_a_backup_holds_no_result(visitor, owner, tmp_path):
    download(owner, "events.csv")
    assert '"surveys.Job": 0' in cli("backup", tmp_path / "backup.zip", "--json").stdout


def test_only_trainings_are_listed_as_jobs(visitor):
    api = client_for("editor")
    download(api, "events.csv")
    assert api.get("/api/jobs/").json()["count"] == 0
