"""Shares a web process's threads so that researchers can never take them all."""

import threading
from collections.abc import Iterable, Iterator
from io import BytesIO
from queue import SimpleQueue
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.http import HttpResponse

from surveys import pictures, turns
from surveys.middleware import SURVEY_PAGE, body_size

PARTICIPANTS = 4  # threads that researchers never get
ENTRANCES = 3  # requests at once that are no survey page; one may be waiting for Prolific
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


class Lane:
    """Each place in it is a database connection, which stays open for the next request."""

    def __init__(self, application: WSGIApplication, places: int) -> None:
        self.application = application
        self.free: SimpleQueue[BaseDatabaseWrapper] = SimpleQueue()
        for _ in range(places):
            shared = connections.create_connection(DEFAULT_DB_ALIAS)
            shared.inc_thread_sharing()
            self.free.put(shared)

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        shared = self.free.get()
        connections[DEFAULT_DB_ALIAS] = shared
        try:
            shared.close_if_unusable_or_obsolete()
            return whole(self.application(environ, start))
        finally:
            del connections[DEFAULT_DB_ALIAS]
            self.free.put(shared)


class Lanes:
    def __init__(self, application: WSGIApplication) -> None:
        self.application = application
        # SQLite has one writer at a time, so more pages at once would only compete for it.
        self.pages = Lane(application, 1 if connection.vendor == "sqlite" else PARTICIPANTS)
        self.entrances = Lane(application, ENTRANCES)
        self.researchers = threading.Semaphore(RESEARCHERS)

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path.startswith(PARTICIPANT_PATHS):
            receive_body(environ)
            lane = self.pages if SURVEY_PAGE.fullmatch(path) else self.entrances
            return lane(environ, start)
        if path.startswith(pictures.PREFIX):  # it needs no database, so it waits for no lane
            return whole(self.application(environ, start))
        return self.for_researcher(environ, start)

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
        if body_size(environ) > LARGE_BODY:
            return self.application(environ, start)
        with turns.taking_turn():
            return self.application(environ, start)


def receive_body(environ: WSGIEnvironment) -> None:
    """Before a request takes its place, so that a slow connection keeps nobody waiting."""
    size = body_size(environ)
    if 0 < size <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:  # a larger one is refused unread
        environ["wsgi.input"] = BytesIO(environ["wsgi.input"].read(size))


def whole(response: Iterable[bytes]) -> Iterable[bytes]:
    """Granian sends a list in one go, and anything else piece by piece through another thread."""
    if not isinstance(response, HttpResponse):
        return response
    response.close()
    return [response.content]


def busy(environ: WSGIEnvironment, start: StartResponse) -> list[bytes]:
    headers = [("Content-Type", "application/json"), ("Retry-After", "2")]
    if environ["REQUEST_METHOD"] == "GET":
        headers.append(("Refresh", "2"))
    start("503 Service Unavailable", headers)
    return [BUSY]
