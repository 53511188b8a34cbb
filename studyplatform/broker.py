"""Celery's broker in an installation that has no other: an SQLite file in the home.

The file is opened afresh for each use, so that one that was deleted is simply made again. What it
held isn't lost: workers send waiting jobs again.
"""

import sqlite3

from kombu.transport.sqlalchemy.models import metadata
from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateTable

from studyplatform.home import broker_file


def connect() -> sqlite3.Connection:
    """Any number of processes may be making the tables at this very moment."""
    connection = sqlite3.connect(broker_file(), check_same_thread=False)
    for table in metadata.sorted_tables:
        statement = CreateTable(table, if_not_exists=True).compile(dialect=sqlite.dialect())
        connection.execute(str(statement))
    return connection


OPTIONS = {"creator": connect, "pool_recycle": 0}
