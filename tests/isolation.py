"""Loaded before Django's settings, so that no test can touch a real installation."""

import atexit
import gc
import os
import shutil
import tempfile
from contextlib import ExitStack

import pytest

from benchmarks.servers import postgresql

gc.set_threshold(50_000)  # Django and pandas make many objects that need no collecting

scratch = tempfile.mkdtemp(prefix="studyplatform-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
for name in ["BROKER_URL", "PUBLIC_URL", "S3_BUCKET", "SECRET_KEY"]:
    os.environ.pop(name, None)
os.environ["STUDYPLATFORM_HOME"] = scratch
os.environ["DATABASE_URL"] = ""
os.environ["PROLIFIC_URL"] = "http://127.0.0.1:9"
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the main thread


def pytest_addoption(parser):
    parser.addoption(
        "--postgresql", action="store_true", help="Start a PostgreSQL server and test on it."
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config, args):
    if "--postgresql" in args:
        stack = ExitStack()
        server = stack.enter_context(postgresql("--fsync=off"))  # nothing here outlives a crash
        os.environ["DATABASE_URL"] = server.url
        early_config.add_cleanup(stack.close)
