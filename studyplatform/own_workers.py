"""The server's own workers for the `cpu` queue, started when no other worker takes its jobs."""

import os
import subprocess
import sys
import threading
from datetime import timedelta

from django.utils import timezone
from filelock import FileLock, Timeout

from studyplatform.home import home
from surveys.domain.jobs.kinds import BRIEF
from surveys.models import Job

GENERAL_SLOTS = [0, 1]
BRIEF_SLOT = 2  # its worker takes only brief jobs, so that exports never hold up a page
OVERDUE = timedelta(seconds=0.3)  # an idle worker takes a job sooner than this

started: dict[int, subprocess.Popen[bytes]] = {}  # by slot


def slot_lock(slot: int) -> FileLock:
    """A worker holds it for life, so that several web processes share their workers."""
    return FileLock(home() / f".cpu-worker-{slot}.lock", timeout=0)


def is_taken(slot: int) -> bool:
    if slot in started and started[slot].poll() is None:
        return True
    try:
        with slot_lock(slot):
            return False
    except Timeout:
        return True


def start_if_needed() -> None:
    """One more than are at work, if a job is left waiting."""
    jobs = Job.objects.filter(queue=Job.Queue.CPU)
    overdue = jobs.filter(status=Job.Status.QUEUED, created_at__lt=timezone.now() - OVERDUE)
    kinds = set(overdue.values_list("kind", flat=True))
    if not kinds:
        return
    slots = list(GENERAL_SLOTS)
    if kinds.intersection(BRIEF):
        slots.append(BRIEF_SLOT)
    at_work = jobs.filter(status=Job.Status.RUNNING).count()
    for slot in slots[: at_work + 1]:
        if not is_taken(slot):
            command = [sys.executable, "-P", "-m", "studyplatform", "worker", "--queue=cpu"]
            started[slot] = subprocess.Popen([*command, f"--slot={slot}"], stdin=subprocess.PIPE)


def end_with_server() -> None:
    """In the worker. However the server ends, that closes the pipe."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
