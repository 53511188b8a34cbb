"""Keeps a participant on a page for a block's least time."""

from surveys.display.wording import fill

MOST_SECONDS = 600
TOO_SOON = "Please take at least $seconds seconds over this page, and then continue."


class TooSoonError(Exception):
    """Holds the message for the participant."""


def require_least_time(least: int, message: str, seconds: float) -> None:
    if seconds < least:
        raise TooSoonError(fill(message, seconds=least))
