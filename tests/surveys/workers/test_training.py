from unittest.mock import Mock

import pytest
from django.core.files.storage import default_storage

from surveys.domain.jobs import training
from surveys.storage import DurableStorage
from surveys.workers import training as worker
from tests.support import TINY
from tests.surveys.samples import upload_houses

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def upload(project):
    return upload_houses(project, "My Houses.CSV")


@pytest.fixture
def job(project, upload):
    return training.start(project, "explain", upload, {"target": "price"} | TINY)


def test_a_repeated_message_runs_the_training_once(job):
    worker.run(job.pk)
    worker.run(job.pk)
    job.refresh_from_db()
    assert job.status == "done"
    assert job.attempt == 1
    assert job.bundle.name == "my-houses"


def test_a_failure_is_shown_and_can_be_retried(project, upload, owner):
    job = training.start(project, "explain", upload, {"target": "cost"})
    worker.run(job.pk)
    assert "no column &#x27;cost&#x27;" in owner.get(job.get_absolute_url()).text
    owner.post(job.get_absolute_url(), {"action": "retry"})
    job.refresh_from_db()
    assert job.status == "queued"
    assert job.error == ""


@pytest.mark.parametrize(
    ("status", "error"), [("cancelled", ""), ("failed", "OSError: No space left")]
)
def test_a_training_that_ends_while_storing_leaves_no_bundle(
    project, job, monkeypatch, status, error
):
    before = default_storage.listdir("bundles")
    save = DurableStorage.save

    def interrupted(storage, name, content):
        if status == "failed":
            reading = Mock(side_effect=[b"half of it", OSError("No space left")])
            content.file = Mock(read=reading, size=20)
        else:
            training.cancel(job)
        return save(storage, name, content)

    monkeypatch.setattr(DurableStorage, "save", interrupted)
    worker.run(job.pk)
    job.refresh_from_db()
    assert job.status == status
    assert job.error == error
    assert [bundle.name for bundle in project.bundles.all()] == ["lsat"]
    assert default_storage.listdir("bundles") == before
