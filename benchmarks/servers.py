"""Real processes on this machine, for benchmarks and system tests."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} didn't come true in {seconds} s")
        time.sleep(0.05)
    return result


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def peak_megabytes(processes):
    """The most that any of them has ever held."""
    statuses = [Path(f"/proc/{process.pid}/status").read_text() for process in processes]
    return max(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) for status in statuses) / 1024


class Service:
    """A process with its children. It can be killed outright and started again."""

    def __init__(self, command, port=None, **options):
        self.command = list(map(str, command))
        self.port = port
        self.options = options
        self.url = f"http://127.0.0.1:{port}"

    def start(self):
        self.process = psutil.Popen(self.command, **self.options)
        if self.port:
            wait_for(lambda: listening(self.port) or self.process.poll() is not None)
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.command} ended at once")
        return self

    def family(self):
        return [self.process, *self.process.children(recursive=True)]

    def kill(self):
        family = self.family() if self.process.poll() is None else []
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        wait_for(lambda: not (self.port and listening(self.port)))

    def cpu_seconds(self):
        return sum(sum(process.cpu_times()[:4]) for process in self.family())

    def web_processes(self):
        """Of a server: those that take requests, as opposed to its workers."""
        return [process for process in self.family() if "spawn_main" in " ".join(process.cmdline())]

    def web_megabytes(self):
        return peak_megabytes(self.web_processes())

    def most_megabytes(self):
        """Of all its processes that are still running."""
        return peak_megabytes(self.family())

    __enter__ = start

    def __exit__(self, *error):
        self.kill()


class Installation:
    """A home of its own, and the commands run in it."""

    def __init__(self, home, **settings):
        ours = {"STUDYPLATFORM_HOME": str(home), "DATABASE_URL": "", "BROKER_URL": ""}
        self.home = Path(home)
        self.env = os.environ | ours | settings
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)

    def command(self, *arguments):
        return [sys.executable, "-P", "-m", "studyplatform", *map(str, arguments)]

    def run(self, *arguments):
        done = subprocess.run(
            self.command(*arguments), env=self.env, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def python(self, code):
        return self.run(
            "shell", "--no-imports", "-c", f"from surveys import models\n{code}"
        ).strip()

    def serve(self, *options):
        port = free_port()
        return Service(self.command("serve", "--port", port, *options), port, env=self.env)

    def worker(self, *options):
        return Service(self.command("worker", *options), env=self.env)

    def open_study(self, text, slug):
        """Both commands run in one process, since most of their time goes on imports."""
        self.home.mkdir(parents=True, exist_ok=True)
        file = self.home / "study.yaml"
        file.write_text(text)
        self.python(
            "from studyplatform.cli import main\n"
            f"main(['study', 'create', {str(file)!r}], standalone_mode=False)\n"
            f"main(['study', 'open', {slug!r}], standalone_mode=False)"
        )

    def account(self, password):
        """Makes the superuser `ada`, and returns her API token."""
        return self.python(
            "from django.contrib.auth.models import User\n"
            "from surveys.domain.accounts.members import issue_token\n"
            "print(issue_token(User.objects.create_superuser('ada', "
            f"password={password!r})))"
        )


def postgres_programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).resolve().parent for path in found if path), None)


@contextmanager
def postgresql(*options):
    """A fresh server, started with these options. Its `url` is a DATABASE_URL."""
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        quiet = {
            "user": user,
            "cwd": folder,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        programs = postgres_programs()
        address = ["-h", "127.0.0.1", "-p", str(port)]
        subprocess.run(
            [programs / "initdb", "-U", "app", "-E", "UTF8", "--no-sync", "data"],
            check=True,
            **quiet,
        )
        command = [programs / "postgres", "-D", "data", "-k", folder, *address, *options]
        with Service(command, port, **quiet) as server:
            server.url = f"postgres://app@127.0.0.1:{port}/postgres"
            server.ready = lambda: (
                subprocess.run([programs / "pg_isready", "-U", "app", *address], **quiet).returncode
                == 0
            )
            wait_for(server.ready)
            yield server
