"""Gets a job's result for whoever asked for it."""

import json
import time
from dataclasses import dataclass
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage

from explainers.common.errors import InputError
from surveys.domain.jobs import asking
from surveys.domain.jobs.kinds import Outcome, Reading
from surveys.models import Job

LONGEST_WAIT = 600  # seconds, for a program, which can't be shown a page of progress


@dataclass(frozen=True)
class Result:
    job: Job
    file: "File[bytes]"  # open, so it can't be deleted under its reader

    @property
    def outcome(self) -> Outcome:
        return Outcome.model_validate(self.job.outcome)

    def json(self) -> Any:
        with self.file:
            return json.load(self.file)


def result_within(
    seconds: float, work: Reading, subject: asking.Subject, awaited: Job | None = None
) -> Result | Job:
    """The result or, if that takes longer, the job that is at it. A failure is an InputError."""
    deadline = time.monotonic() + seconds
    job = awaited or asking.request(work, subject)
    while True:
        job = asking.wait(job, deadline - time.monotonic())
        if job.pending:
            return job
        if job.status == Job.Status.FAILED:
            raise InputError(job.error)
        if job.status == Job.Status.DONE:
            try:
                return Result(job, default_storage.open(job.output))
            except FileNotFoundError:
                job.delete()
        job = asking.request(work, subject)  # it was discarded, as after a withdrawal


def result(work: Reading, subject: asking.Subject) -> Result:
    found = result_within(LONGEST_WAIT, work, subject)
    if isinstance(found, Job):
        raise asking.BusyError
    return found


def outcome_within(seconds: float, job: Job) -> Outcome | None:
    """Of an action; None while it is at work. A failure is an InputError."""
    return outcome_of(asking.wait(job, seconds))


def outcome_of(job: Job) -> Outcome | None:
    if job.pending:
        return None
    if job.status != Job.Status.DONE:
        raise InputError(job.error or "The study no longer exists.")
    return Outcome.model_validate(job.outcome)


def outcome(job: Job) -> Outcome:
    """An action that can't be waited for is called off. One that has begun is seen to its end."""
    found = outcome_within(LONGEST_WAIT, job)
    while found is None:
        queued = Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED)
        if queued.update(status=Job.Status.CANCELLED):
            raise asking.BusyError
        found = outcome_of(asking.poll(job, time.monotonic() + LONGEST_WAIT))
    return found
