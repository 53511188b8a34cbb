import gc
import os
import time
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection
from django.test import Client
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright

from explainers.bundle.reader import open_bundle
from surveys.domain.accounts import members
from surveys.domain.jobs import asking
from surveys.domain.library import bundles
from surveys.models import Project, Role
from surveys.workers import cpu
from surveys.workers.lease import Lease
from tests.bundles import trained
from tests.support import BROWSERS, PASSWORD, ROOT, launch, make_study

hypothesis_settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None)
hypothesis_settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """File by file, the system tests first: a long one at the end would leave a core idle."""
    system = ROOT / "tests/system"
    items.sort(key=lambda item: (item.path.parent != system, item.path))


@pytest.fixture(scope="module", autouse=True)
def frozen_heap():
    """Each long job ends by collecting garbage, which would search all that earlier tests left."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A folder of real bundles. TEST_BUNDLES names one to keep them in between runs."""
    return Path(os.environ.get("TEST_BUNDLES") or tmp_path_factory.mktemp("runs"))


@pytest.fixture(scope="session")
def lsat(runs):
    return trained(runs, "lsat")


@pytest.fixture(scope="session")
def lsat_bundle(lsat):
    return open_bundle(lsat)


@pytest.fixture(scope="session")
def compas(runs):
    return trained(runs, "compas")


@pytest.fixture(scope="session")
def mnist(runs):
    return trained(runs, "mnist479")


@pytest.fixture(scope="session")
def strips(runs):
    return trained(runs, "strips")


@pytest.fixture(autouse=True)
def quick_passwords(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture(autouse=True)
def inline_jobs(request, monkeypatch):
    """Whoever waits for a job does it, since no worker can see into a test's transaction.

    Under the mark `own_worker`, jobs stay queued until the test runs them.
    """
    if request.node.get_closest_marker("own_worker"):
        return
    poll = asking.poll

    def work_and_poll(job, deadline):
        with monkeypatch.context() as patch:
            patch.setattr(Lease, "renew", lambda lease: None)
            patch.setattr(Lease, "progress", lambda lease, stage, done: None)
            cpu.run(job)
        return poll(job, time.monotonic() + 60)

    monkeypatch.setattr(asking, "poll", work_and_poll)


def reuse_project_ids():
    """Designs are cached by project. After a rollback, only SQLite would give the same id again."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Project]):
            cursor.execute(statement)


@pytest.fixture
def project(db, lsat_bundle):
    """With the LSAT bundle, and a member named after each role."""
    reuse_project_ids()
    project = members.named_project("Lab")
    for role in Role:
        user = User.objects.create_user(role.name.lower(), password=PASSWORD)
        project.memberships.create(user=user, role=role)
    bundles.store(project, lsat_bundle)
    return project


@pytest.fixture
def study(project):
    return make_study(project)


@pytest.fixture
def owner(project):
    client = Client()
    client.force_login(User.objects.get(username="owner"))
    return client


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    """The headless shell has no window to draw, and loads a page in under half the time."""
    return launch(playwright, ["chromium-headless-shell", *BROWSERS])
