"""Keeps a participant on a page for a block's least time."""

MOST_SECONDS = 600
TOO_SOON = "Please take at least $seconds seconds over this page, and then continue."


class TooSoonError(Exception):
    """Holds the message for the participant."""
