"""Queues, cancels and revives jobs. The row is the truth; messages may be lost or repeated."""

import logging
import re
from datetime import timedelta
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from explainers.common.errors import InputError, listing, validated
from explainers.data import builtin
from explainers.training.recipe import RECIPES
from surveys.models import Job, Project, Upload

logger = logging.getLogger(__name__)
MOST_CRASHES = 3


def start(project: Project, command: str, data: str | Upload, recipe: dict[str, Any]) -> Job:
    """`data` is an upload or a built-in dataset's name, and never a path on the server."""
    if isinstance(data, str) and data not in builtin.NAMES[command]:
        raise InputError(
            f"There is no dataset {data!r}. Choose from {listing(builtin.NAMES[command])}."
        )
    checked = validated(RECIPES[command], recipe)
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", getattr(checked, "backbone", None) or "none"):
        raise InputError(
            "backbone: give a name on the hub; a folder works only on the command line"
        )
    upload = data if isinstance(data, Upload) else None
    job = project.jobs.create(
        command=command,
        data=upload.name if upload else str(data),
        upload=upload,
        recipe=checked.model_dump(mode="json", exclude_unset=True),
    )
    transaction.on_commit(lambda: send(job.pk))
    return job


def send(job_id: int) -> None:
    try:
        current_app.send_task("surveys.tasks.run_job", [job_id], queue="gpu", retry=False)
    except Exception:  # each kind of broker has its own errors
        logger.warning("The broker can't be reached; job %s waits until it is back.", job_id)
        note = "The broker can't be reached. The job starts when it is back."
        Job.objects.filter(pk=job_id, status=Job.Status.QUEUED).update(stage=note)


def cancel(job: Job) -> None:
    pending = [Job.Status.QUEUED, Job.Status.RUNNING]
    if not Job.objects.filter(pk=job.pk, status__in=pending).update(status=Job.Status.CANCELLED):
        raise InputError("The job has ended already.")


def retry(job: Job) -> None:
    ended = Job.objects.filter(pk=job.pk, status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    if not ended.update(
        status=Job.Status.QUEUED, error="", stage="", progress=0, crashes=0, heard_at=timezone.now()
    ):
        raise InputError("Only a job that failed or was cancelled can be tried again.")
    transaction.on_commit(lambda: send(job.pk))


def revive() -> None:
    """Requeues jobs whose worker fell silent, and sends waiting ones again."""
    now = timezone.now()
    silent = Job.objects.filter(heard_at__lt=now - timedelta(seconds=settings.JOB_SILENCE))
    lost = silent.filter(status=Job.Status.RUNNING)
    lost.filter(crashes__gte=MOST_CRASHES - 1).update(
        status=Job.Status.FAILED,
        error=f"Its worker died {MOST_CRASHES} times. The machine may have too little "
        "memory for it.",
    )
    lost.update(
        status=Job.Status.QUEUED,
        crashes=F("crashes") + 1,
        progress=0,
        stage="Its worker died. Starting again.",
    )
    for job_id in (
        silent.filter(status=Job.Status.QUEUED).order_by("pk").values_list("pk", flat=True)
    ):
        if silent.filter(pk=job_id).update(heard_at=now):
            send(job_id)


def is_silent(job: Job) -> bool:
    """Whether the page should say that no worker seems to be at it."""
    quiet = timezone.now() - job.heard_at
    return job.pending and quiet > timedelta(seconds=1.5 * settings.JOB_SILENCE)


def start_over() -> None:
    """After this machine's only worker was stopped: queues its jobs again, oldest first."""
    Job.objects.filter(status=Job.Status.RUNNING).update(status=Job.Status.QUEUED, stage="")
    with current_app.connection_for_write() as broker:
        broker.SimpleQueue("gpu").clear()
    for job in Job.objects.filter(status=Job.Status.QUEUED).order_by("pk"):
        send(job.pk)
