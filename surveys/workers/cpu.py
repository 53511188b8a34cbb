"""A worker for the `cpu` queue.

It takes its jobs straight from the database. Someone is waiting for each, so a broker would only
add a delay, and one more thing without which results can't be read.
"""

import gc
import logging
import tempfile
import time
from typing import NoReturn

import pyarrow
from django.core.files import File
from django.db import DatabaseError, InterfaceError, connection

from explainers.common.errors import InputError
from surveys.domain.jobs import results
from surveys.domain.jobs.kinds import BRIEF, KINDS, Outcome, Reading
from surveys.domain.jobs.stamps import stamp
from surveys.models import Job
from surveys.storage import provisional
from surveys.workers.handlers import HANDLERS
from surveys.workers.lease import Lease, carry_out, claim
from surveys.workers.run import Run

logger = logging.getLogger(__name__)
BRISK = 0.02  # seconds between looks at the queue, just after a job
IDLE = 0.2


def work_forever(only_brief: bool = False) -> NoReturn:
    gc.freeze()  # or the collection after each long job would search every library that is loaded
    pause = BRISK
    while True:
        try:
            if run_next(only_brief):
                pause = BRISK
                continue
        except (DatabaseError, InterfaceError) as error:
            logger.warning("Can't reach the database for now: %s", error)
            connection.close()
            time.sleep(1)
        time.sleep(pause)
        pause = min(pause * 1.01, IDLE)


def run_next(only_brief: bool = False) -> bool:
    """Whether a job was waiting. Brief ones go first, and otherwise the oldest."""
    queued = Job.objects.filter(queue=Job.Queue.CPU, status=Job.Status.QUEUED)
    waiting = list(queued.order_by("pk").only("kind", "study"))
    brief = [job for job in waiting if job.kind in BRIEF]
    candidates = brief if brief or only_brief else waiting
    if candidates:
        run(candidates[0])
    return bool(candidates)


def run(waiting: Job) -> None:
    try:
        state = stamp(KINDS[waiting.kind], waiting.study_id)  # first: the result is no older
    except InputError:  # the study was just deleted, and the job with it
        return
    if job := claim(waiting.pk, state=state):
        carry_out(job, handle)
        for ended in Job.objects.filter(pk=job.pk).exclude(input=""):
            results.delete_input(ended)
        if job.kind not in BRIEF:
            give_memory_back()


def give_memory_back() -> None:
    """Arrow would keep all that the largest table ever took."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()


def handle(lease: Lease) -> None:
    job = lease.job
    work = KINDS[job.kind].model_validate(job.arguments)
    with tempfile.TemporaryFile() as file:  # with no name, which not even a kill leaves behind
        outcome = HANDLERS[type(work)](work, Run(job, file, lease.progress)) or Outcome()
        if not isinstance(work, Reading):
            lease.finish(outcome=outcome.model_dump())
            return
        lease.progress("Storing the result", 1)
        with provisional(results.output_name(job), File(file)) as output:
            lease.finish(outcome=outcome.model_dump(), output=output)
