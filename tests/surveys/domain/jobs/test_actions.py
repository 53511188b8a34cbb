"""Uploads, which a job reads: the file is kept only if that works."""

import threading

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from surveys.domain.jobs import asking, fetching, results
from surveys.domain.library import bundles, receiving
from surveys.models import Job, Upload
from surveys.workers import cpu
from tests.support import client_for

TABLE = b"size,price\n" + b"".join(b"%d,%d\n" % (row, row * row % 17) for row in range(60))


def upload(project, route, name, content):
    sent = {"project": project.pk, "file": SimpleUploadedFile(name, content)}
    return client_for("editor").post(f"/api/{route}/", sent)


@pytest.fixture
def saved(monkeypatch):
    """The names of the files that are stored from here on."""
    names = []
    start = asking.start

    def noting(work, subject, who, given_file=""):
        names.append(given_file)
        return start(work, subject, who, given_file)

    monkeypatch.setattr(asking, "start", noting)
    return names


def test_a_table_that_was_read_outlives_its_job(project):
    upload(project, "uploads", "houses.csv", TABLE)
    Job.objects.update(heard_at="2020-01-01T00:00Z")
    results.clear_up()
    assert not Job.objects.exists()
    assert Upload.objects.get().file.read() == TABLE


@pytest.mark.parametrize("route", ["uploads", "bundles"])
def test_a_file_that_cannot_be_read_is_not_kept(project, saved, route):
    assert "zip" in upload(project, route, "broken.zip", b"not a zip").json()["detail"]
    assert not default_storage.exists(saved[0])


def test_a_bundle_is_kept_once(project, saved):
    content = bundles.opened(project.bundles.get()).zipped()
    assert upload(project, "bundles", "lsat.zip", content).status_code == 201
    assert not default_storage.exists(saved[0])


@pytest.mark.own_worker
def test_an_upload_that_no_worker_took_is_called_off(project, monkeypatch):
    monkeypatch.setattr(fetching, "LONGEST_WAIT", 0)
    job = receiving.receive_data(project, SimpleUploadedFile("houses.csv", TABLE), "editor")
    with pytest.raises(asking.BusyError):
        fetching.outcome(job)
    results.clear_up()
    assert not default_storage.exists(job.input)


@pytest.mark.own_worker
@pytest.mark.django_db(transaction=True)
def test_an_action_that_has_begun_is_never_answered_with_try_again(project, monkeypatch):
    monkeypatch.setattr(asking, "waiting_room", threading.Semaphore(0))
    job = receiving.receive_data(project, SimpleUploadedFile("houses.csv", TABLE), "editor")
    cpu.run_next()
    assert fetching.outcome(job).made == str(Upload.objects.get().pk)
