"""Clears what was erased out of SQLite's files.

`secure_delete` overwrites a deleted row, but that leaves two kinds of copy. Old pages stay in the
write-ahead log until it is truncated. And a row that once moved to another page may have left its
bytes behind, until VACUUM rewrites the file. VACUUM holds up every answer while it runs, so a
large file waits for a quiet minute.
"""

from datetime import timedelta
from pathlib import Path

from django.db import connection, transaction
from django.utils import timezone

from surveys import disk
from surveys.models import Participant, Scrub

SMALL = 8 * 2**20  # bytes that VACUUM rewrites in about a tenth of a second
QUIET = timedelta(minutes=1)
LONGEST_WAIT = timedelta(hours=24)
PATIENCE = 50  # milliseconds to wait for readers, which writers have to wait as well


def request() -> None:
    """Call it in the transaction that erases, so that a crash can't make us forget."""
    if connection.vendor == "sqlite":
        Scrub.objects.create()
        transaction.on_commit(scrub, robust=True)


def scrub() -> None:
    """Does what is due and possible now. The server calls it every few seconds."""
    requests = list(Scrub.objects.order_by("pk"))
    if not requests or connection.vendor != "sqlite":
        return
    if truncate_log() and may_rewrite(requests[0]):
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
        if truncate_log():
            Scrub.objects.filter(pk__lte=requests[-1].pk).delete()


def may_rewrite(oldest: Scrub) -> bool:
    file = Path(connection.settings_dict["NAME"])
    size = file.stat().st_size
    if not disk.has_room(file.parent, 2 * size):
        return False
    now = timezone.now()
    if size <= SMALL or now - oldest.asked_at > LONGEST_WAIT:
        return True
    newest_first = Participant.objects.order_by("-pk")  # where whoever is answering is likely to be
    return newest_first.filter(seen_at__gt=now - QUIET).first() is None


def truncate_log() -> bool:
    """Fails while someone reads an older state, as a backup or an export does."""
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA busy_timeout")
        (usual,) = cursor.fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {PATIENCE}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")  # the bulk of it, with nobody held up
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            blocked, _, _ = cursor.fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return not blocked
