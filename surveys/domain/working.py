"""Runs a job in a worker. This is the one place in surveys/ that loads torch."""

import logging
import threading
import time

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from explainers.common.files import scratch
from explainers.training.commands import build
from surveys.domain import bundles, uploads
from surveys.models import Job

logger = logging.getLogger(__name__)


class Superseded(Exception):  # noqa: N818 (an ordinary outcome)
    """The job was cancelled, or may have been given to another worker."""


class Lease:
    """A worker's hold on one attempt. A thread renews it, and writes the progress as it does."""

    def __init__(self, job: Job) -> None:
        self.row: QuerySet[Job] = Job.objects.filter(
            pk=job.pk, attempt=job.attempt, status=Job.Status.RUNNING
        )
        self.state = {"stage": "Reading the data", "progress": 0.0}
        self.renewed, self.over = time.monotonic(), threading.Event()
        self.thread = threading.Thread(target=self.renew, daemon=True)
        self.thread.start()

    def renew(self) -> None:
        while not self.over.wait(min(1, settings.JOB_SILENCE / 10)):
            asked = time.monotonic()
            try:
                if not self.row.update(heard_at=timezone.now(), **self.state):
                    self.over.set()
                self.renewed = asked
            except DatabaseError:
                connection.close()
        connection.close()

    def progress(self, stage: str, done: float) -> None:
        """Stops the work well before another worker could be handed the job."""
        if self.over.is_set() or time.monotonic() - self.renewed > 0.7 * settings.JOB_SILENCE:
            raise Superseded
        self.state = {"stage": stage, "progress": done}

    def release(self) -> None:
        self.over.set()
        self.thread.join()


def run(job_id: int) -> None:
    with transaction.atomic():
        waiting = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED)
        if not waiting.update(
            status=Job.Status.RUNNING, attempt=F("attempt") + 1, heard_at=timezone.now()
        ):
            return
        job = Job.objects.get(pk=job_id)
    lease = Lease(job)
    try:
        bundle = make(job, lease)
        lease.progress("Storing the bundle", 1)
        with bundles.written(job.project, bundle) as stored:
            if not lease.row.update(status=Job.Status.DONE, bundle=stored, stage="", progress=1):
                raise Superseded
    except Superseded:
        logger.info("Job %s is no longer this worker's.", job_id)
    except InputError as error:
        lease.row.update(status=Job.Status.FAILED, error=str(error))
    except DatabaseError:
        logger.exception("Job %s lost the database, and will be started again.", job_id)
    except Exception as error:
        logger.exception("Job %s failed.", job_id)
        lease.row.update(status=Job.Status.FAILED, error=f"{type(error).__name__}: {error}")
    finally:
        lease.release()


def make(job: Job, lease: Lease) -> Bundle:
    with scratch() as folder:
        source = uploads.fetch(job.upload, folder) if job.upload else job.data
        try:
            return build(job.command, source, job.recipe, settings.DEVICE, lease.progress)
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", "")) from error
