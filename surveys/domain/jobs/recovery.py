"""What becomes of a job whose worker has fallen silent."""

from datetime import timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from surveys.domain.jobs.kinds import KINDS
from surveys.models import Job

MOST_CRASHES = 3
HINT = "The machine may have too little memory for it."


def silent(queue: Job.Queue) -> QuerySet[Job]:
    since = timezone.now() - timedelta(seconds=settings.JOB_SILENCE)
    return Job.objects.filter(queue=queue, status=Job.Status.RUNNING, heard_at__lt=since)


def restart_trainings() -> None:
    lost = silent(Job.Queue.GPU)
    if not lost.exists():
        return
    lost.filter(crashes__gte=MOST_CRASHES - 1).update(
        status=Job.Status.FAILED, error=f"Its worker died {MOST_CRASHES} times. {HINT}"
    )
    lost.update(
        status=Job.Status.QUEUED,
        crashes=F("crashes") + 1,
        progress=0,
        stage="Its worker died. Starting again.",
        sent_at=None,
    )


def fail_lost_work() -> None:
    """Someone is waiting for it, and an action must not be done twice: they can ask again."""
    lost = silent(Job.Queue.CPU)
    for kind in set(lost.values_list("kind", flat=True)):
        error = f"{KINDS[kind].title} ended early, because its worker stopped. Try again. {HINT}"
        lost.filter(kind=kind).update(
            status=Job.Status.FAILED, error=error, heard_at=timezone.now()
        )
