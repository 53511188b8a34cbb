"""Asks the `cpu` queue for work, and waits for it."""

import json
import threading
import time
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone

from explainers.common.errors import InputError
from surveys import turns
from surveys.domain.audit import changes
from surveys.domain.jobs.kinds import BRIEF, Action, Reading, Work
from surveys.domain.jobs.stamps import stamp
from surveys.models import Job, Project, Study
from surveys.tokens import digest

Subject = Study | Project | None
MOST_QUEUED = 200  # long jobs, and as many brief ones
MOST_WAITING = 16  # requests in one process
JUST_FINISHED = timedelta(seconds=5)
STILL_WANTED = timedelta(seconds=15)  # how often a queued job is marked so
FIRST_PAUSE = 0.01  # seconds
LONGEST_PAUSE = 0.2

waiting_room = threading.Semaphore(MOST_WAITING)


class BusyError(InputError):
    """Nothing was done, so it is safe to ask again."""

    def __init__(self) -> None:
        super().__init__("The server is busy with other requests. Try again in a moment.")


def key_of(work: Reading, subject: Subject) -> str:
    subject_id = subject.pk if subject else None
    return digest(json.dumps([work.kind, subject_id, work.model_dump(mode="json")]))


def request(work: Reading, subject: Subject) -> Job:
    """A job that gives this as the data stands now. Only if there is none is one queued."""
    key = key_of(work, subject)
    state = stamp(type(work), subject.pk if isinstance(subject, Study) else None)
    current = Q(status__in=[Job.Status.RUNNING, Job.Status.DONE], state=state)
    usable = Job.objects.filter(Q(status=Job.Status.QUEUED) | current, key=key)
    if job := usable.order_by("pk").first():
        return job
    try:
        return enqueue(work, subject, key=key)
    except IntegrityError:  # an equal request has just queued it
        return Job.objects.filter(key=key).first() or enqueue(work, subject, key=key)


def awaited(work: Reading, subject: Subject, job_id: int) -> Job | None:
    """The job that a page is waiting for, although people may have gone on answering.

    It won't do once it has been finished for a while, or after a change such as an exclusion.
    """
    lately = Q(heard_at__gt=timezone.now() - JUST_FINISHED)
    jobs = Job.objects.filter(Q(status__in=Job.PENDING) | lately, key=key_of(work, subject))
    job = jobs.filter(pk=job_id).first()
    if job and job.study and changes(job.study).filter(at__gt=job.created_at).exists():
        return None
    return job


def start(work: Action, subject: Study | Project, who: str, given_file: str = "") -> Job:
    return enqueue(work, subject, who=who, input=given_file)


def enqueue(work: Work, subject: Subject, **fields: str) -> Job:
    queued = Job.objects.filter(queue=Job.Queue.CPU, status=Job.Status.QUEUED)
    alike = queued.exclude(kind__in=BRIEF) if work.long else queued.filter(kind__in=BRIEF)
    if alike.count() >= MOST_QUEUED:
        raise BusyError
    with transaction.atomic():
        return Job.objects.create(
            queue=Job.Queue.CPU,
            kind=work.kind,
            arguments=work.model_dump(mode="json"),
            project=subject.project if isinstance(subject, Study) else subject,
            study=subject if isinstance(subject, Study) else None,
            **fields,
        )


def wait(job: Job, seconds: float) -> Job:
    """The job as it is once it has ended, or after these seconds. A discarded one is cancelled.

    Each waiting request takes up a thread. Past the limit, this doesn't wait.
    """
    if not job.pending or not waiting_room.acquire(blocking=False):
        return job
    try:
        return poll(job, time.monotonic() + seconds)
    finally:
        waiting_room.release()


@turns.stepping_aside()
def poll(job: Job, deadline: float) -> Job:
    pause = FIRST_PAUSE
    while job.pending and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(1.3 * pause, LONGEST_PAUSE)
        note_wanted(job)
        try:
            job.refresh_from_db()
        except Job.DoesNotExist:
            job.status = Job.Status.CANCELLED
    return job


def note_wanted(job: Job) -> None:
    """A queued reading that nobody waits for is dropped."""
    now = timezone.now()
    if job.status == Job.Status.QUEUED and now - job.heard_at > STILL_WANTED:
        Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED).update(heard_at=now)
