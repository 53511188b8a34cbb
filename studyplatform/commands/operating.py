"""Commands that run and look after an installation."""

import os
import socket
import sys
from pathlib import Path

import click

from explainers.errors import InputError
from studyplatform.commands.output import PATH, json_option, report, tell
from studyplatform.home import home, load_django, prepare
from surveys import domain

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


def counted(counts: dict[str, int]) -> str:
    return (
        f"{counts['surveys.Study']:,} studies, {counts['surveys.Answer']:,} answers and "
        f"{counts['files']:,} files"
    )


@click.command()
@click.argument("file", type=PATH)
@json_option
def backup(file: Path, as_json: bool) -> None:
    """Write the database and all files to one zip. Safe while the server runs."""
    prepare()
    counts = domain.backup.backup(file)
    report(as_json, counts, f"Wrote {counted(counts)} to {file}.")


@click.command()
@click.argument("file", type=PATH)
@json_option
def restore(file: Path, as_json: bool) -> None:
    """Load a backup into an empty installation."""
    prepare()
    counts = domain.backup.restore(file)
    report(as_json, counts, f"Restored {counted(counts)}.")


def django_command(name: str, text: str, hidden: bool = False) -> click.Command:
    @click.command(
        name,
        help=text,
        hidden=hidden,
        add_help_option=False,
        context_settings={"ignore_unknown_options": True},
    )
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def run(arguments: tuple[str, ...]) -> None:
        from django.core.management import execute_from_command_line

        (load_django if "migrat" in name else prepare)()
        execute_from_command_line(["studyplatform", name, *arguments])

    return run


DJANGO = [
    django_command("createsuperuser", "Make an account that may do everything."),
    django_command("changepassword", "Set an account's password."),
    django_command("check", "Check the settings; add --deploy before going public."),
    *(django_command(name, "", hidden=True) for name in ["migrate", "makemigrations", "shell"]),
]
