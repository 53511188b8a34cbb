"""A worker's hold on a job."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from explainers.common.errors import InputError
from surveys.models import Job

logger = logging.getLogger(__name__)


class Superseded(Exception):  # noqa: N818 (an ordinary outcome)
    """The job was cancelled or discarded, or may have been given to another worker."""


class Lease:
    """For one attempt. A thread renews it, and writes the progress as it does."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.row = Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Job.Status.RUNNING)
        self.stage = ""
        self.done = 0.0
        self.renewed = time.monotonic()
        self.over = threading.Event()
        self.thread = threading.Thread(target=self.renew, daemon=True)
        self.thread.start()

    def renew(self) -> None:
        while not self.over.wait(min(1, settings.JOB_SILENCE / 10)):
            asked = time.monotonic()
            try:
                held = self.row.update(
                    heard_at=timezone.now(), stage=self.stage, progress=self.done
                )
            except DatabaseError:
                connection.close()
                continue
            self.renewed = asked
            if not held:
                self.over.set()
        connection.close()

    def progress(self, stage: str, done: float) -> None:
        """Stops the work well before another worker could be handed the job."""
        if self.over.is_set() or time.monotonic() - self.renewed > 0.7 * settings.JOB_SILENCE:
            raise Superseded
        self.stage = stage
        self.done = done

    def finish(self, **results: Any) -> None:
        if not self.end(Job.Status.DONE, stage="", progress=1, **results):
            raise Superseded

    def end(self, status: Job.Status, **fields: Any) -> bool:
        return bool(self.row.update(status=status, heard_at=timezone.now(), **fields))

    def release(self) -> None:
        self.over.set()
        self.thread.join()


def claim(job_id: int, **fields: Any) -> Job | None:
    """Of all the workers that try, one gets it."""
    with transaction.atomic():
        waiting = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED)
        claimed = waiting.update(
            status=Job.Status.RUNNING, attempt=F("attempt") + 1, heard_at=timezone.now(), **fields
        )
        return Job.objects.get(pk=job_id) if claimed else None


def carry_out(job: Job, work: Callable[[Lease], None]) -> None:
    """`work` ends by finishing its lease. Whatever else happens is written into the job."""
    lease = Lease(job)
    try:
        work(lease)
    except Superseded:
        logger.info("Job %s is no longer this worker's.", job.pk)
    except InputError as error:
        lease.end(Job.Status.FAILED, error=str(error))
    except (OperationalError, InterfaceError):
        logger.exception("Job %s lost the database.", job.pk)
        connection.close()
    except Exception as error:
        logger.exception("Job %s failed.", job.pk)
        lease.end(Job.Status.FAILED, error=f"{type(error).__name__}: {error}")
    finally:
        lease.release()
