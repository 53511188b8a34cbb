"""How long work reports where it is."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Step = TypeVar("Step")
Progress = Callable[[str, float], None]  # a stage's name, and how much of it is done (0 to 1)


def silent(stage: str, done: float) -> None:
    """Reports nothing."""


def within(name: str, progress: Progress) -> Progress:
    return lambda stage, done: progress(f"{name}: {stage}", done)


def tracked(steps: Sequence[Step], stage: str, progress: Progress) -> Iterator[Step]:
    every = max(1, len(steps) // 100)
    for done, step in enumerate(steps):
        if done % every == 0:
            progress(stage, done / len(steps))
        yield step
    progress(stage, 1.0)
