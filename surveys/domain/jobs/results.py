"""The files that jobs are given and make, and when they are deleted."""

from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from surveys.domain.jobs.kinds import KINDS, Reading
from surveys.models import Job, Study
from surveys.tokens import new_token

FOLDER = "results"
LIFE = timedelta(days=1)
GRACE = timedelta(minutes=1)  # for a request to come back for its job
HOLDING_ANSWERS = [
    kind
    for kind, work in KINDS.items()
    if issubclass(work, Reading) and work.depends_on == "answers"
]


def output_name(job: Job) -> str:
    """It names its job, so that a file with no job can be told even after a crash."""
    return f"{FOLDER}/{job.pk}-{new_token()}"


def readings() -> QuerySet[Job]:
    return Job.objects.exclude(key="")


def discard_for(study: Study) -> None:
    """Call it in the transaction that erases someone. A job that is at work loses its claim."""

    def discard() -> None:
        study.jobs.filter(kind__in=HOLDING_ANSWERS).delete()

    discard()
    transaction.on_commit(discard, robust=True)  # one may have begun before the erasure showed
    transaction.on_commit(delete_outputs, robust=True)


def discard_all() -> None:
    """When the server starts, since its release may be another."""
    readings().delete()


def clear_up() -> None:
    """Deletes what is outdated or abandoned, and the files that no job needs any more."""
    now = timezone.now()
    ended = Job.objects.filter(queue=Job.Queue.CPU).exclude(status__in=Job.PENDING)
    for job in ended.exclude(input=""):
        delete_input(job)
    unwanted = readings().filter(status=Job.Status.QUEUED, heard_at__lt=now - GRACE)
    if unwanted.exists():
        unwanted.delete()
    newer = readings().filter(key=OuterRef("key"), pk__gt=OuterRef("pk"), status=Job.Status.DONE)
    replaced = Q(Exists(newer), heard_at__lt=now - GRACE)
    outdated = ended.filter(replaced | Q(heard_at__lt=now - LIFE), input="")
    if outdated.exists():
        outdated.delete()
    delete_outputs()


def delete_input(job: Job) -> None:
    default_storage.delete(job.input)
    Job.objects.filter(pk=job.pk).update(input="")


def delete_outputs() -> None:
    """Those of jobs that are gone, or that failed."""
    names: list[str] = []
    with suppress(FileNotFoundError):
        _, names = default_storage.listdir(FOLDER)
    live = readings().filter(status__in=[Job.Status.RUNNING, Job.Status.DONE])
    kept = {str(job_id) for job_id in live.values_list("pk", flat=True)}
    for name in names:
        if name.partition("-")[0] not in kept:
            default_storage.delete(f"{FOLDER}/{name}")
