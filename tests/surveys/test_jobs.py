from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from explainers import InputError
from surveys.domain.jobs import queue, training
from surveys.domain.library import bundles, uploads
from surveys.models import Job
from surveys.storage import DurableStorage
from surveys.workers import training
from tests.explainers.test_own_data import houses
from tests.support import TINY

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def upload(project):
    return uploads.add(
        project, SimpleUploadedFile("My Houses.CSV", houses().to_csv(index=False).encode())
    )


def test_a_repeated_message_runs_the_job_once(project, upload):
    job = training.start(project, "explain", upload, {"target": "price"} | TINY)
    training.run(job.pk)
    training.run(job.pk)
    job.refresh_from_db()
    assert (job.status, job.attempt, job.bundle.name) == ("done", 1, "my-houses")


def test_a_failure_is_shown_and_can_be_retried(project, upload, owner):
    job = training.start(project, "explain", upload, {"target": "cost"})
    training.run(job.pk)
    assert "no column &#x27;cost&#x27;" in owner.get(job.get_absolute_url()).text
    owner.post(job.get_absolute_url(), {"action": "retry"})
    assert Job.objects.values_list("status", "error").get() == ("queued", "")


def test_a_job_whose_worker_keeps_dying_fails_visibly(project):
    training.start(project, "explain", "lsat", {})
    for silence, expected in [(1, "running"), (99, "queued"), (99, "queued"), (99, "failed")]:
        Job.objects.update(status="running", heard_at=timezone.now() - timedelta(seconds=silence))
        queue.revive()
        assert Job.objects.get().status == expected
    assert "died 3 times" in Job.objects.get().error


@pytest.mark.parametrize(
    ("command", "data", "recipe"),
    [("explain", "/etc/passwd", {}), ("concepts", "digit-strips", {"backbone": "../model"})],
)
def test_a_job_never_reads_a_path_on_the_server(project, command, data, recipe):
    with pytest.raises(InputError):
        training.start(project, command, data, recipe)


@pytest.mark.parametrize("trouble", ["cancelled", "failed"])
def test_a_job_that_ends_while_storing_leaves_no_bundle(project, upload, monkeypatch, trouble):
    job = training.start(project, "explain", upload, {"target": "price"} | TINY)
    before = default_storage.listdir("bundles")
    save = DurableStorage.save

    def interrupted(storage, name, content):
        if trouble == "failed":
            content.file = Mock(read=Mock(side_effect=[b"half of it", OSError("No space left")]))
        else:
            training.cancel(job)
        return save(storage, name, content)

    monkeypatch.setattr(DurableStorage, "save", interrupted)
    training.run(job.pk)
    ending = {"cancelled": "", "failed": "OSError: No space left"}[trouble]
    assert Job.objects.values_list("status", "error").get() == (trouble, ending)
    assert [bundle.name for bundle in project.bundles.all()] == ["lsat"]
    assert default_storage.listdir("bundles") == before


def test_a_lost_bundle_is_named_and_can_be_uploaded_again(project, owner, lsat):
    stored = project.bundles.get()
    default_storage.delete(stored.file.name)
    address = f"/bundles/{stored.pk}/bundle.zip"
    assert "is missing" in owner.get(address, follow=True).text
    assert bundles.add(project, lsat).pk == stored.pk
    assert owner.get(address).status_code == 200
