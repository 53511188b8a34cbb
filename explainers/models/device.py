"""Where the work runs, repeatably, and within the memory that it finds there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import Tensor

from explainers.common.errors import InputError

T = TypeVar("T")


def choose_device(name: str = "auto") -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, index = name.partition(":")
    if name != "cpu" and not (kind == "cuda" and (index or "0").isdecimal()):
        raise InputError(f"The device {name!r} is not one of auto, cpu, cuda or cuda:N.")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        build = "" if torch.version.cuda else ", and this build of PyTorch has no CUDA support"
        raise InputError(
            f"There is no GPU {name!r}: {torch.cuda.device_count()} were found{build}. "
            "Use --device cpu."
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


def fitting(work: Callable[[int], T], batch: int) -> T:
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
        return torch.cat([work(slice(i, i + size)) for i in range(0, max(count, 1), size)])

    return fitting(joined, batch)
