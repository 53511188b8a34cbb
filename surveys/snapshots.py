"""Reads the database as it was at one moment, while people go on answering."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

BEGIN = {
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}


@contextmanager
def snapshot() -> Iterator[None]:
    """Not `atomic`, which on SQLite takes the write lock. Inside a transaction it does nothing."""
    if in_transaction():
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(BEGIN[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def in_transaction() -> bool:
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        return bool(connection.connection.in_transaction)
    return connection.in_atomic_block or connection.connection.info.transaction_status != 0
