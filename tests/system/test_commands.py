"""What all commands have in common."""

import re
import subprocess
import sys

import pytest

from benchmarks.servers import Installation
from tests.support import ROOT, cli


@pytest.fixture(scope="module")
def manage_help():
    """Its stderr lists every import."""
    command = [sys.executable, "-X", "importtime", ROOT / "manage.py", "--help"]
    return subprocess.run(command, capture_output=True, text=True)


def test_manage_py_has_the_same_commands(manage_help):
    assert "analyze" in manage_help.stdout


def test_help_loads_nothing_heavy(manage_help):
    assert not re.search(r"\| +(torch|pandas|numpy|django)$", manage_help.stderr, re.MULTILINE)


def test_https_settings_pass_djangos_deployment_check(tmp_path):
    installation = Installation(tmp_path, PUBLIC_URL="https://study.example.org")
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("explain nothing.csv --out {}/b", "is not a file, a folder or one of"),
        ("explain lsat --out {}/b --methods clew", "no method 'clew'"),
        ("explain lsat --out {}/b --min race=3", "'race' is a category"),
        ("explain lsat --out {}/b --seed -1", "seed"),
        ("concepts {} --out {}/b", "has no labels.csv"),
        ("analyze {}/none.csv", "There is no file"),
        ("power --baseline 61", "baseline"),
        ("study open nothing", "There is no study 'nothing'"),
        ("study create {}/none.yaml", "There is no file"),
        ("restore {}/none.zip", "No such file"),
    ],
)
def test_bad_input_names_its_cause(db, tmp_path, arguments, message):
    result = cli(*arguments.replace("{}", str(tmp_path)).split(), fails=True)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "fails"),
    [
        ("backup {}", True),
        ("study export pilot --out {}", True),
        ("study check pilot", True),
        ("changepassword ada", True),
        ("restore {}.missing", True),
        ("study list", False),
        ("check", False),
    ],
)
def test_a_command_with_nothing_to_write_makes_no_home(tmp_path, arguments, fails):
    nightly = tmp_path / "nightly.zip"
    nightly.write_text("the good backup")
    mistyped = Installation(tmp_path / "typo")
    command = mistyped.command(*arguments.format(nightly).split())
    done = subprocess.run(command, env=mistyped.env, capture_output=True, text=True)
    assert bool(done.returncode) == fails, done.stderr
    assert list(tmp_path.iterdir()) == [nightly]
    assert nightly.read_text() == "the good backup"
