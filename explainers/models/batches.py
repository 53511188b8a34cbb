"""How networks are fed their training items."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor


class Batch(NamedTuple):
    inputs: Tensor  # (n, width)
    targets: Tensor  # (n,) numbers, or positions of classes


Batches = Callable[[int], Batch]  # n -> so many training items, at random
