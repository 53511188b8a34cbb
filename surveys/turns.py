"""Researchers' requests take turns, so that they leave the interpreter to participants.

One thread of a process runs Python at a time. However many researchers ask at once, a participant
then competes with only one of them, which has to give way often.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE = 5  # seconds; whoever holds the turn for longer is probably waiting for a slow client
USUAL_INTERVAL = sys.getswitchinterval()
SHORT_INTERVAL = 0.0005  # seconds for which a thread may keep the interpreter from another

TURN = threading.Lock()
own = threading.local()


def acquire() -> None:
    own.has_turn = TURN.acquire(timeout=PATIENCE)
    if own.has_turn:
        sys.setswitchinterval(SHORT_INTERVAL)


def release() -> bool:
    """Whether this thread had the turn."""
    had_turn = getattr(own, "has_turn", False)
    if had_turn:
        own.has_turn = False
        sys.setswitchinterval(USUAL_INTERVAL)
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
