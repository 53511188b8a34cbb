"""What a withdrawal leaves in SQLite's files."""

import threading
from contextlib import contextmanager

import pytest
from django.db import connection, transaction

from surveys.domain.taking import scrubbing
from surveys.models import Answer, Participant, Scrub
from surveys.snapshots import snapshot
from tests.support import client_for, files_holding
from tests.surveys.pages import all_that_is_shown
from tests.surveys.samples import LONG_AGO

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(scope="module", autouse=True)
def sqlite():
    if connection.vendor != "sqlite":
        pytest.skip("a database server keeps its own files")


@contextmanager
def meanwhile(holding):
    """Another connection stays inside `holding` for as long as the block runs."""
    inside = threading.Event()
    done = threading.Event()

    def hold():
        with holding():
            Participant.objects.count()
            inside.set()
            done.wait()
        connection.close()

    thread = threading.Thread(target=hold)
    thread.start()
    inside.wait()
    try:
        yield
    finally:
        done.set()
        thread.join()


def test_a_withdrawal_leaves_nothing_in_any_file_or_export(writer):
    owner = client_for("owner")
    number = writer.record.pk
    assert writer.typed in all_that_is_shown(owner, number)
    assert files_holding(*writer.secrets)
    writer.withdraw()
    assert not files_holding(*writer.secrets)
    shown = all_that_is_shown(owner, number)
    assert not [secret for secret in writer.secrets if secret in shown]


def test_bytes_that_sqlite_left_behind_in_moving_a_row_go_too(writer):
    """In use that befalls about one row in a thousand. Here a stray copy is made on purpose."""
    notes = Answer.objects.filter(item="notes")
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA secure_delete = OFF")
        notes.update(value=writer.typed * 10_000)
        notes.update(value=writer.typed)
        cursor.execute("PRAGMA secure_delete = ON")
    writer.withdraw()
    assert not files_holding(*writer.secrets)


def test_a_withdrawal_during_a_backup_is_scrubbed_after_it(writer):
    with meanwhile(snapshot):
        assert "have been deleted" in writer.withdraw().html
        assert files_holding(*writer.secrets)
    scrubbing.scrub()
    assert not files_holding(*writer.secrets)


def test_a_large_file_is_rewritten_only_when_nobody_is_answering(writer, monkeypatch):
    monkeypatch.setattr(scrubbing, "SMALL", 0)
    writer.withdraw()
    assert Scrub.objects.exists()
    Participant.objects.update(seen_at=LONG_AGO)
    scrubbing.scrub()
    assert not Scrub.objects.exists()


def test_withdrawing_while_the_database_is_locked_can_be_tried_again(writer):
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA busy_timeout = 50")
    with meanwhile(transaction.atomic):
        assert writer.withdraw().status == 503
    assert '<form method="post">' in writer.html
    assert "have been deleted" in writer.send().html
