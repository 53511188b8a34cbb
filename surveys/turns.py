"""Researchers' requests take turns, so that they leave the interpreter to participants.

One thread of a process runs Python at a time. However many researchers ask at once, a participant
then competes with only one of them.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE = 5  # seconds; whoever holds the turn for longer is probably waiting for a slow client

TURN = threading.Lock()
own = threading.local()


def acquire() -> None:
    own.has_turn = TURN.acquire(timeout=PATIENCE)


def release() -> bool:
    """Whether this thread had the turn."""
    had_turn = getattr(own, "has_turn", False)
    if had_turn:
        own.has_turn = False
        TURN.release()
    return had_turn


@contextmanager
def taking_turn() -> Iterator[None]:
    acquire()
    try:
        yield
    finally:
        release()


@contextmanager
def stepping_aside() -> Iterator[None]:
    """For a wait: lets the next researcher go on meanwhile."""
    had_turn = release()
    try:
        yield
    finally:
        if had_turn:
            acquire()
