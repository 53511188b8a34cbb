"""Shares a web process's threads so that researchers can never take them all."""

import threading
from collections.abc import Iterable, Iterator
from queue import SimpleQueue
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from surveys import turns

PARTICIPANTS = 4  # requests at once; more would only queue for the database's write lock
RESEARCHERS = 20  # most of these are waiting: for a job, for Prolific or for their connection
THREADS = PARTICIPANTS + RESEARCHERS
PARTICIPANT_PATHS = ("/p/", "/s/", "/static/", "/health/")
LARGE_BODY = 2**20  # bytes that take a while to arrive
BUSY = b'{"detail": "The server is busy with other researchers. Try again in a moment."}'


class Held:
    """A response that keeps its place in the lane until all of it is sent."""

    def __init__(self, response: Iterable[bytes], lane: threading.Semaphore) -> None:
        self.response = response
        self.lane = lane

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.response)

    def close(self) -> None:
        try:
            self.response.close()  # type: ignore[attr-defined]
        finally:
            self.lane.release()


class Lanes:
    def __init__(self, application: WSGIApplication) -> None:
        self.application = application
        self.researchers = threading.Semaphore(RESEARCHERS)
        self.participants: SimpleQueue[BaseDatabaseWrapper] = SimpleQueue()
        for _ in range(PARTICIPANTS):
            shared = connections.create_connection(DEFAULT_DB_ALIAS)
            shared.inc_thread_sharing()
            self.participants.put(shared)

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"].startswith(PARTICIPANT_PATHS):
            return self.for_participant(environ, start)
        return self.for_researcher(environ, start)

    def for_participant(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        """A place in this lane is a database connection, which stays open for the next."""
        shared = self.participants.get()
        connections[DEFAULT_DB_ALIAS] = shared
        try:
            return self.application(environ, start)
        finally:
            del connections[DEFAULT_DB_ALIAS]
            self.participants.put(shared)

    def for_researcher(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if not self.researchers.acquire(blocking=False):
            return busy(environ, start)
        try:
            return Held(self.in_turn(environ, start), self.researchers)
        except BaseException:
            self.researchers.release()
            raise
        finally:
            connections.close_all()

    def in_turn(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        length = environ.get("CONTENT_LENGTH", "")
        if length.isdecimal() and int(length) > LARGE_BODY:
            return self.application(environ, start)
        with turns.taking_turn():
            return self.application(environ, start)


def busy(environ: WSGIEnvironment, start: StartResponse) -> list[bytes]:
    headers = [("Content-Type", "application/json"), ("Retry-After", "2")]
    if environ["REQUEST_METHOD"] == "GET":
        headers.append(("Refresh", "2"))
    start("503 Service Unavailable", headers)
    return [BUSY]
