"""`studyplatform demo`, from an empty home and again."""

import re
import signal
import subprocess

import httpx
import psutil

from benchmarks.servers import Installation, Service, free_port, listening, wait_for
from tests.system.clients import TIMEOUT


def read_until(stream, text):
    printed = ""
    for line in stream:
        printed += line
        if text in line:
            break
    return printed


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def check_ctrl_c_ends_everything(demo):
    family = demo.family()
    demo.process.send_signal(signal.SIGINT)
    assert demo.process.wait(30) == 0
    wait_for(lambda: all(has_ended(process) for process in family), 20)
    assert not listening(demo.port)


def run_demo(installation, port):
    """Until the tabular study opens. Returns what it printed."""
    command = installation.command("demo", "--port", port)
    folder = installation.home.parent
    with Service(
        command, port, env=installation.env, cwd=folder, stdout=subprocess.PIPE, text=True
    ) as demo:
        printed = read_until(demo.process.stdout, "/studies/tabular/results/")
        assert "I agree" in httpx.get(f"{demo.url}/s/tabular/", timeout=TIMEOUT).text
        assert "I agree" in httpx.get(f"{demo.url}/s/reviews/", timeout=TIMEOUT).text
        check_ctrl_c_ends_everything(demo)
    return printed


def crashes_by_training(installation):
    return installation.python(
        "jobs = models.Job.objects.filter(queue='gpu').order_by('pk')\n"
        "print(*jobs.values_list('data', 'crashes'))"
    )


def test_a_second_run_goes_on_where_the_first_was_stopped(tmp_path):
    installation = Installation(tmp_path / "home")
    port = free_port()
    users_script = tmp_path / "analysis.py"
    users_script.write_text("raise SystemExit('a script of the user, not the package')")

    first = run_demo(installation, port)
    assert "lsat: " in first
    assert (installation.home / "secret-key").stat().st_mode & 0o077 == 0
    password = re.search(r"password: (\S{16})\n", first)[1]

    second = run_demo(installation, port)
    assert "lsat: " not in second
    assert password in second
    expected = "('lsat', 0) ('compas', 0) ('mnist479', 0) ('digit-strips', 0)"
    assert crashes_by_training(installation) == expected
