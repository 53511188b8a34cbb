"""The whole product on one machine, with a decision study and the paper's studies."""

import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import click

from studyplatform.commands.serving import port_option, require_free
from studyplatform.home import prepare

if TYPE_CHECKING:
    from surveys.models import Job


@click.command()
@port_option
def demo(port: int) -> None:
    """Run the server and a worker, and open each example study as its models become ready."""
    require_free("127.0.0.1", port)
    prepare()
    from studyplatform.celery import app
    from surveys.domain.accounts.members import named_project
    from surveys.workers import dispatch

    base = f"http://127.0.0.1:{port}"
    project = named_project("Examples")
    dispatch.start_over(app)
    with suppress(KeyboardInterrupt), running(port) as processes:
        from studyplatform import examples  # it loads while they start

        click.echo(f"Researchers: {base}/")
        click.echo(f"  user name: {examples.RESEARCHER}")
        click.echo(f"  password: {examples.researcher_password()}")
        waiting = {name: examples.jobs_for(project, name) for name in examples.FILES}
        stages: dict[int, str] = {}
        while all(process.poll() is None for process in processes):
            for name, jobs in list(waiting.items()):
                if follow(jobs, stages):
                    click.echo(examples.open_example(project, name, base))
                    del waiting[name]
            time.sleep(0.5)
        time.sleep(0.5)  # Ctrl-C reaches the children too, and may end one of them first
        raise click.ClickException("The server or the worker stopped. Its messages are above.")


@contextmanager
def running(port: int) -> Iterator[list[subprocess.Popen[bytes]]]:
    for number in [signal.SIGINT, signal.SIGTERM]:
        signal.signal(number, signal.default_int_handler)
    command = [sys.executable, "-P", "-m", "studyplatform"]
    server = subprocess.Popen([*command, "serve", f"--port={port}"])
    worker = subprocess.Popen([*command, "worker"])
    try:
        yield [server, worker]
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        server.terminate()
        worker.kill()  # it would finish its job first; the next run takes that job up again
        server.wait()
        worker.wait()


def follow(jobs: list["Job"], stages: dict[int, str]) -> bool:
    """Prints what is new, and says whether all are done."""
    for job in jobs:
        job.refresh_from_db()
        stage = f"failed: {job.error}" if job.error else job.stage
        if stage and stages.get(job.pk) != stage:
            click.echo(f"  {job.data}: {stage}")
            stages[job.pk] = stage
    return all(job.bundle_id for job in jobs)
