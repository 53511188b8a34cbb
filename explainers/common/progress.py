"""How long work reports where it is."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[str, float], None]  # a stage's name, and how much of it is done (0 to 1)


def silent(stage: str, done: float) -> None:
    """Reports nothing."""


def within(name: str, progress: Progress) -> Progress:
    return lambda stage, done: progress(f"{name}: {stage}", done)


def tracked(steps: Sequence[T], stage: str, progress: Progress) -> Iterator[T]:
    every = max(1, len(steps) // 100)
    for i, step in enumerate(steps):
        if i % every == 0:
            progress(stage, i / len(steps))
        yield step
    progress(stage, 1.0)
