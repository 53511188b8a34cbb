"""Queues, cancels and retries trainings."""

import re
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from explainers.common.errors import InputError, listing, validated
from explainers.data import builtin
from explainers.training.recipe import RECIPES
from surveys.models import Job, Project, Upload

HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


def trainings() -> QuerySet[Job]:
    return Job.objects.filter(queue=Job.Queue.GPU)


def start(project: Project, command: str, data: str | Upload, recipe: dict[str, Any]) -> Job:
    """`data` is an upload or a built-in dataset's name, and never a path on the server."""
    if isinstance(data, str) and data not in builtin.NAMES[command]:
        raise InputError(
            f"There is no dataset {data!r}. Choose from {listing(builtin.NAMES[command])}."
        )
    checked = validated(RECIPES[command], recipe).model_dump(mode="json", exclude_unset=True)
    backbone = checked.get("backbone")
    if backbone and not HUB_NAME.fullmatch(backbone):
        raise InputError(
            "backbone: give a name on the hub; a folder works only on the command line"
        )
    if isinstance(data, Upload):
        return project.jobs.create(kind=command, arguments=checked, data=data.name, upload=data)
    return project.jobs.create(kind=command, arguments=checked, data=data)


def cancel(job: Job) -> None:
    pending = trainings().filter(pk=job.pk, status__in=Job.PENDING)
    if not pending.update(status=Job.Status.CANCELLED):
        raise InputError("The job has ended already.")


def retry(job: Job) -> None:
    ended = trainings().filter(pk=job.pk, status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    queued = ended.update(
        status=Job.Status.QUEUED,
        error="",
        stage="",
        progress=0,
        crashes=0,
        sent_at=None,
        heard_at=timezone.now(),
    )
    if not queued:
        raise InputError("Only a job that failed or was cancelled can be tried again.")


def seems_unattended(job: Job) -> bool:
    """Whether its page should say that no worker may be running."""
    if job.status == Job.Status.QUEUED:
        return not trainings().filter(status=Job.Status.RUNNING).exists()
    quiet = timezone.now() - job.heard_at
    return job.pending and quiet > timedelta(seconds=1.5 * settings.JOB_SILENCE)
