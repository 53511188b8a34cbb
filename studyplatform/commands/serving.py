"""Commands that run the server and its workers."""

import os
import socket
import sys

import click
from filelock import Timeout

from explainers.common.errors import InputError
from studyplatform.commands.output import tell
from studyplatform.home import home, prepare

port_option = click.option("--port", default=8000, type=click.IntRange(1, 65535))
LOOPBACK = ("127.0.0.1", "localhost", "::1")
NICENESS = 5  # a worker gives way to the server
SERVER_ENVIRONMENT = {
    # Otherwise each thread keeps freed memory of its own, in libc and in Granian's allocator.
    "MALLOC_ARENA_MAX": "1",
    "_RJEM_MALLOC_CONF": "narenas:1,tcache:false",
    # The server and each of its workers keep to one core.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def require_free(host: str, port: int) -> None:
    """Granian would quietly share a port that is in use, and split the requests."""
    try:
        socket.create_server((host, port), family=socket.getaddrinfo(host, port)[0][0]).close()
    except OSError as error:
        raise InputError(
            f"Can't listen on {host}:{port} ({error.strerror}). Choose another --port."
        ) from error


def move_home() -> None:
    """Granian and Celery import from the current folder, which may hold a user's analysis.py."""
    os.environ["STUDYPLATFORM_HOME"] = str(home())
    os.chdir(home())


@click.command()
@click.option("--host", default="127.0.0.1")
@port_option
@click.option("--workers", default=1, type=click.IntRange(1), help="Processes.")
def serve(host: str, port: int, workers: int) -> None:
    """Run the web server. It starts workers for reports and exports if no other takes them."""
    require_free(host, port)
    prepare()
    from django.conf import settings
    from django.db import connection

    from studyplatform.lanes import THREADS
    from surveys.domain.jobs import results

    results.discard_all()
    connection.close()
    tell([f"Serving at {settings.PUBLIC_URL or f'http://{host}:{port}'}/"])
    if not settings.PUBLIC_URL and host not in LOOPBACK:
        tell(["Other machines are refused until PUBLIC_URL is set to the address that they use."])
    options = {
        "interface": "wsgi",
        "host": socket.getaddrinfo(host, port)[0][4][0],
        "port": port,
        "workers": workers,
        "blocking-threads": THREADS,
        "backpressure": 4096,  # it counts open connections, and every browser keeps one
        "backlog": 4096,
        "http1-buffer-size": 2**16,
        "workers-kill-timeout": 5,
        "log-level": "error",
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    arguments += ["--no-ws", "--respawn-failed-workers", "studyplatform.wsgi:application"]
    move_home()
    for name, value in SERVER_ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    os.execv(sys.executable, [sys.executable, "-P", "-m", "granian", *arguments])  # noqa: S606


@click.command()
@click.option(
    "--queue",
    type=click.Choice(["gpu", "cpu"]),
    default="gpu",
    help="Training goes to gpu. Reports, exports and checks go to cpu.",
)
@click.option("--slot", type=int, hidden=True, help="Given by the server to a worker of its own.")
def worker(queue: str, slot: int | None) -> None:
    """Run a worker. It takes one job at a time, and trains on a GPU if there is one."""
    prepare()
    move_home()
    if slot is not None:
        work_for_server(slot)
        return
    tell([f"Waiting for jobs on the {queue} queue."])
    if queue == "cpu":
        work_on_cpu_queue()
    else:
        work_on_gpu_queue()


def give_way() -> None:
    if hasattr(os, "nice"):  # not on Windows
        os.nice(NICENESS)


def work_for_server(slot: int) -> None:
    from studyplatform import own_workers

    own_workers.end_with_server()
    try:
        with own_workers.slot_lock(slot):
            work_on_cpu_queue(only_brief=slot == own_workers.BRIEF_SLOT)
    except Timeout:  # another web process has just started one
        return


def work_on_cpu_queue(only_brief: bool = False) -> None:
    give_way()
    from surveys.workers import cpu

    cpu.work_forever(only_brief)


def work_on_gpu_queue() -> None:
    """Every such worker looks after waiting and lost trainings, so there is no scheduler to run."""
    give_way()
    from django.conf import settings

    from studyplatform import chores
    from studyplatform.celery import app
    from surveys import disk
    from surveys.domain.jobs import recovery
    from surveys.workers import dispatch

    def send_waiting() -> None:
        dispatch.send_waiting(app)

    chores.repeat([send_waiting], seconds=0.5)
    chores.repeat([recovery.restart_trainings, disk.sweep], settings.JOB_SILENCE / 6)
    # The solo pool runs jobs in this process: CUDA doesn't survive a fork.
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=warning"]
    app.start(["--quiet", "worker", "--queues=gpu", "--pool=solo", *quiet])
