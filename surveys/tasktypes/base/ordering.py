"""Orders a participant's questions so that a few special ones, such as checks, don't bunch."""

from itertools import pairwise
from random import Random
from typing import TypeVar

T = TypeVar("T")


def spread(few: list[T], rest: list[T], rng: Random) -> list[T]:
    """One of `few` at a random place in each of so many equal stretches. Both keep their order."""
    if not few:
        return list(rest)
    count = len(few) + len(rest)
    edges = [number * count // len(few) for number in range(len(few) + 1)]
    merged = list(rest)
    for entry, (start, end) in zip(few, pairwise(edges), strict=True):
        merged.insert(rng.randrange(start, end), entry)
    return merged


def shuffled(wrong: list[T], right: list[T], rng: Random) -> list[T]:
    return spread(rng.sample(wrong, len(wrong)), rng.sample(right, len(right)), rng)
