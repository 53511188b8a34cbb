"""Where the work runs, repeatably, and within the memory that it finds there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import Tensor

from explainers.common.errors import InputError

Result = TypeVar("Result")


def choose_device(name: str = "auto") -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cpu":
        return torch.device(name)
    kind, _, index = name.partition(":")
    index = index or "0"
    if kind != "cuda" or not index.isdecimal():
        raise InputError(f"The device {name!r} is not one of auto, cpu, cuda or cuda:N.")
    if int(index) >= torch.cuda.device_count():
        build = "" if torch.version.cuda else ", and this build of PyTorch has no CUDA support"
        raise InputError(
            f"There is no GPU {name!r}: {torch.cuda.device_count()} were found{build}. "
            "Choose cpu as the device.",
            option="device",
        )
    return torch.device(name)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Makes random draws repeatable, and leaves the caller's generators as they were."""
    gpus = [device] if device.type == "cuda" else []
    exact = torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False)
    with torch.random.fork_rng(gpus), exact:
        torch.manual_seed(seed)
        yield


def within_memory(work: Callable[[int], Result], batch: int) -> Result:
    """Calls `work` with a batch size, halved for as long as the device runs out of memory."""
    while True:
        try:
            return work(batch)
        except torch.OutOfMemoryError as error:
            if batch == 1:
                raise InputError(f"Even one item at a time runs out of memory: {error}") from error
        batch //= 2
        torch.cuda.empty_cache()


def in_batches(work: Callable[[slice], Tensor], count: int, batch: int) -> Tensor:
    """Joins the results of `work` on slices of `count` items."""

    def joined(size: int) -> Tensor:
        starts = range(0, max(count, 1), size)  # with no items, one empty batch gives the shape
        return torch.cat([work(slice(start, start + size)) for start in starts])

    return within_memory(joined, batch)
