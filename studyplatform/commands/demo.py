"""The whole product on one machine, with the paper's studies."""

import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import click

from explainers.common.errors import InputError
from explainers.common.yamlfile import read_text
from studyplatform.commands.operating import port_option, require_free
from studyplatform.home import SHIPPED, kept_secret, prepare
from surveys import domain

if TYPE_CHECKING:
    from surveys.models import Job, Project

RESEARCHER = "researcher"
EXAMPLES = ["tabular.yaml", "paired.yaml", "mnist.yaml", "concepts.yaml"]  # in order of training


@click.command()
@port_option
def demo(port: int) -> None:
    """Run the server and a worker, and open each example study as its models become ready."""
    require_free("127.0.0.1", port)
    prepare()
    base, project = f"http://127.0.0.1:{port}", domain.accounts.named_project("Examples")
    domain.jobs.start_over()
    with suppress(KeyboardInterrupt), running(["serve", f"--port={port}"], ["worker"]) as processes:
        click.echo(
            f"Researchers: {base}/\n  user name: {RESEARCHER}\n  password: {researcher_password()}"
        )
        waiting = {name: jobs_for(project, name) for name in EXAMPLES}
        import surveys.domain.fairness  # noqa: F401 (loaded while the worker starts, not after it)

        stages: dict[int, str] = {}
        while all(process.poll() is None for process in processes):
            for name, jobs in list(waiting.items()):
                if follow(jobs, stages):
                    click.echo(open_example(project, name, base))
                    del waiting[name]
            time.sleep(0.5)
        time.sleep(0.5)  # Ctrl-C reaches the children too, and may end one of them first
        raise click.ClickException("The server or the worker stopped. Its messages are above.")


@contextmanager
def running(*commands: list[str]) -> Iterator[list[subprocess.Popen[bytes]]]:
    for number in [signal.SIGINT, signal.SIGTERM]:
        signal.signal(number, signal.default_int_handler)
    server, worker = processes = [
        subprocess.Popen([sys.executable, "-P", "-m", "studyplatform", *c]) for c in commands
    ]
    try:
        yield processes
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        server.terminate()
        worker.kill()  # it would finish its job first; the next run takes that job up again
        for process in processes:
            process.wait()


def researcher_password() -> str:
    from django.contrib.auth.models import User

    password = kept_secret("demo-password", 12)
    user = User.objects.filter(username=RESEARCHER).first() or User.objects.create_superuser(
        RESEARCHER, password=password
    )
    return password if user.check_password(password) else "(as you set it)"


def jobs_for(project: "Project", example: str) -> list["Job"]:
    """The jobs that make an example's bundles; those of an earlier run are reused."""
    from explainers.data.builtin import NAMES
    from surveys.studyfile.text import parse

    blocks, jobs = parse(read_text(SHIPPED / "examples" / example)).blocks, []
    for data in dict.fromkeys(getattr(block, "bundle", "") for block in blocks):
        command = next(command for command, names in NAMES.items() if data in names)
        job = project.jobs.filter(data=data, upload=None).last() or domain.jobs.start(
            project, command, data, {}
        )
        if job.status in ("failed", "cancelled"):
            domain.jobs.retry(job)
        jobs.append(job)
    return jobs


def follow(jobs: list["Job"], stages: dict[int, str]) -> bool:
    """Prints what is new, and says whether all are done."""
    for job in jobs:
        job.refresh_from_db()
        stage = f"failed: {job.error}" if job.error else job.stage
        if stage and stages.get(job.pk) != stage:
            click.echo(f"  {job.data}: {stage}")
            stages[job.pk] = stage
    return all(job.bundle_id for job in jobs)


def open_example(project: "Project", example: str, base: str) -> str:
    from surveys.studyfile.text import parse

    spec = parse(read_text(SHIPPED / "examples" / example))
    try:
        study = project.studies.filter(slug=spec.slug).first() or domain.studies.create(
            project, spec, "demo"
        )
        if study.status == "draft":
            domain.studies.open_study(study, "demo")
    except InputError as error:
        return f"{example} can't be opened: {error}"
    return (
        f"“{study.title}” is {study.status}.\n  take part: {base}/s/{study.slug}/\n  results: "
        f"{base}/studies/{study.slug}/results/"
    )
