"""The job queue of an installation that has no broker: an SQLite file in the home.

The file is opened afresh for each use, so that one that was deleted is simply made again. What it
held isn't lost: workers send waiting jobs again.
"""

import sqlite3

from studyplatform.home import home

FILE = home() / "broker.sqlite3"
URL = f"sqla+sqlite:///{FILE}"


def connect() -> sqlite3.Connection:
    from kombu.transport.sqlalchemy.models import metadata  # slow to import, and seldom needed
    from sqlalchemy import NullPool, create_engine

    connection = sqlite3.connect(FILE, check_same_thread=False)
    (tables,) = connection.execute(
        "SELECT count(*) FROM sqlite_master WHERE type = 'table'"
    ).fetchone()
    if tables < len(metadata.tables):
        metadata.create_all(create_engine(f"sqlite:///{FILE}", poolclass=NullPool))
    return connection


OPTIONS = {"creator": connect, "pool_recycle": 0}
