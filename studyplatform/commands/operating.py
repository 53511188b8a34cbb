"""Commands that run and look after an installation."""

import os
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from explainers.common.errors import InputError
from studyplatform.commands.output import PATH, json_option, report, tell
from studyplatform.home import home, load_django, named_home, prepare, prepare_existing
from surveys import domain

if TYPE_CHECKING:
    from surveys.domain.backup import Contents

port_option = click.option("--port", default=8000, type=click.IntRange(1, 65535))
THREADS = 4  # for each process: one slow report must not hold up participants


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
    """Run the web server."""
    require_free(host, port)
    prepare()
    from django.conf import settings
    from django.db import connection

    connection.close()
    tell([f"Serving at {settings.PUBLIC_URL or f'http://{host}:{port}'}/"])
    if not settings.PUBLIC_URL and host not in ("127.0.0.1", "localhost", "::1"):
        tell(["Other machines are refused until PUBLIC_URL is set to the address that they use."])
    options = {
        "interface": "wsgi",
        "host": socket.getaddrinfo(host, port)[0][4][0],
        "port": port,
        "workers": workers,
        "blocking-threads": THREADS,
        "backpressure": 4096,  # it counts open connections, and every browser keeps one
        "backlog": 4096,
        "workers-kill-timeout": 5,
        "log-level": "error",
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    arguments += ["--no-ws", "--respawn-failed-workers", "studyplatform.wsgi:application"]
    move_home()
    os.execv(sys.executable, [sys.executable, "-P", "-m", "granian", *arguments])  # noqa: S606


@click.command()
@click.option(
    "--queue", type=click.Choice(["gpu", "cpu"]), default="gpu", help="Training goes to gpu."
)
def worker(queue: str) -> None:
    """Run a Celery worker. It takes one job at a time, on a GPU if there is one."""
    prepare()
    from studyplatform.celery import app

    tell([f"Waiting for jobs on the {queue} queue."])
    move_home()
    # The solo pool runs jobs in this process: CUDA doesn't survive a fork.
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=warning"]
    app.start(["--quiet", "worker", f"--queues={queue}", "--pool=solo", *quiet])


def report_contents(contents: "Contents", as_json: bool, sentence: str) -> None:
    """`sentence` has a place for the counts."""
    troubles = {
        "These files are missing or damaged, and the backup doesn't have them:": contents.missing,
        "These files are missing or damaged. The backup keeps an old copy:": contents.carried_over,
    }
    for heading, files in troubles.items():
        if files:
            tell([heading, *(f"  {name}: {what}" for name, what in files.items())])
    counts = (
        f"{contents.rows['surveys.Study']:,} studies, {contents.rows['surveys.Answer']:,} answers "
        f"and {len(contents.files):,} files"
    )
    data = contents.rows | {"files": len(contents.files), "missing": list(contents.missing)}
    report(as_json, data, sentence.replace("{}", counts, 1))


@click.command()
@click.argument("file", type=PATH)
@json_option
def backup(file: Path, as_json: bool) -> None:
    """Write the database and all files to one zip. Safe while the server runs."""
    prepare_existing()
    report_contents(domain.backup.backup(file), as_json, f"Wrote {{}} to {file}.")


@click.command()
@click.argument("file", type=PATH)
@json_option
def restore(file: Path, as_json: bool) -> None:
    """Load a backup into an empty installation."""
    file.stat()  # a mistyped name must not leave an empty home behind
    prepare()
    report_contents(domain.backup.restore(file), as_json, "Restored {}.")


@click.command("forget-ids")
def forget_ids() -> None:
    """Give up an identity key that is lost. Whoever took part can then join again."""
    prepare_existing()
    domain.identities.forget()
    tell(["The next participant with an id gets a new key."])


def load_without_home() -> None:
    """Settings can be checked before there is an installation, and that doesn't make one."""
    if not named_home().exists():
        stand_in = click.get_current_context().with_resource(tempfile.TemporaryDirectory())
        os.environ["STUDYPLATFORM_HOME"] = stand_in
    load_django()


def django_command(name: str, set_up: Callable[[], None], text: str = "") -> click.Command:
    @click.command(
        name,
        help=text,
        hidden=not text,
        add_help_option=False,
        context_settings={"ignore_unknown_options": True},
    )
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def run(arguments: tuple[str, ...]) -> None:
        from django.core.management import execute_from_command_line

        set_up()
        execute_from_command_line(["studyplatform", name, *arguments])

    return run


DJANGO = [
    django_command("createsuperuser", prepare, "Make an account that may do everything."),
    django_command("changepassword", prepare_existing, "Set an account's password."),
    django_command(
        "check", load_without_home, "Check the settings; add --deploy before going public."
    ),
    django_command("migrate", load_django),
    django_command("makemigrations", load_django),
    django_command("shell", prepare),
]
