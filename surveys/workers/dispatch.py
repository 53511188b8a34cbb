"""Tells Celery's broker of waiting trainings. Messages may be lost or repeated.

Workers do this, and the web process only writes the row, so it needs no broker.
"""

import logging
from datetime import timedelta

from celery import Celery
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from surveys.domain.jobs.training import trainings
from surveys.models import Job

logger = logging.getLogger(__name__)
NO_BROKER = "The broker can't be reached. The job starts when it is back."


def send_waiting(app: Celery) -> None:
    """Those that are new, and those whose message may have been lost."""
    now = timezone.now()
    long_ago = now - timedelta(seconds=settings.JOB_SILENCE)
    due = trainings().filter(Q(sent_at=None) | Q(sent_at__lt=long_ago), status=Job.Status.QUEUED)
    for job_id in due.order_by("pk").values_list("pk", flat=True):
        try:
            app.send_task("surveys.tasks.run_job", [job_id], queue="gpu", retry=False)
        except Exception:  # each kind of broker has its own errors
            if due.exclude(stage=NO_BROKER).update(stage=NO_BROKER):
                logger.warning("The broker can't be reached; jobs wait until it is back.")
            return
        due.filter(pk=job_id, stage=NO_BROKER).update(stage="")
        due.filter(pk=job_id).update(sent_at=now)


def start_over(app: Celery) -> None:
    """After this machine's only worker was stopped: queues its jobs again, oldest first."""
    pending = trainings().filter(status__in=Job.PENDING)
    pending.update(status=Job.Status.QUEUED, stage="", sent_at=None)
    with app.connection_for_write() as broker:
        broker.SimpleQueue("gpu").clear()
