"""What tables and pictures have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

Keep = Callable[[Tensor, Tensor], Tensor]  # changed rows and their items -> possible rows


@dataclass(frozen=True)
class Origin:
    """The items being explained. A feature shows as changed once it reaches `below` or `above`."""

    values: Tensor  # (n, features)
    inputs: Tensor  # (n, width)
    below: Tensor  # (n, features)
    above: Tensor  # (n, features)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Tensor | slice) -> "Origin":
        return Origin(self.values[index], self.inputs[index], self.below[index], self.above[index])

    def holding(self, fixed: Tensor) -> "Origin":
        """The same items, with the features marked in `fixed` never shown as changed."""
        return self.barring(falls=fixed, rises=fixed)

    def barring(self, falls: Tensor, rises: Tensor) -> "Origin":
        below = self.below.masked_fill(falls, -torch.inf)
        return Origin(self.values, self.inputs, below, self.above.masked_fill(rises, torch.inf))


class Candidates(NamedTuple):
    """Changed items to choose among."""

    values: Tensor  # (m, features)
    rows: Tensor  # (m,) the row that each is a candidate for

    def where(self, index: Tensor) -> "Candidates":
        return Candidates(self.values[index], self.rows[index])

    def joined(self, others: "Candidates") -> "Candidates":
        return Candidates(*map(torch.cat, zip(self, others, strict=True)))


class Codec(nn.Module, ABC):
    width: int  # of the inputs
    dtype: torch.dtype  # of the values
    feature_of: Tensor  # (width,) the feature that each input belongs to

    @abstractmethod
    def encode(self, values: Tensor) -> Tensor:
        """Values (n, features) as inputs (n, width)."""

    @abstractmethod
    def natural(self, inputs: Tensor) -> Tensor:
        """Inputs as a researcher's own network takes them: not standardised. Differentiable."""

    @abstractmethod
    def rounded(self, inputs: Tensor) -> Tensor:
        """The nearest values that the data's units and range allow."""

    @abstractmethod
    def activate(self, logits: Tensor) -> Tensor:
        """A decoder's output (n, width) as inputs, differentiably."""

    @abstractmethod
    def negative_log_likelihood(self, logits: Tensor, inputs: Tensor) -> Tensor:
        """(n,) for inputs under a decoder's output, up to a constant."""

    @abstractmethod
    def origin(self, values: Tensor) -> Origin:
        """Items (n, features), with the least change to each feature that is shown."""

    @abstractmethod
    def visible(self, values: Tensor, items: Tensor) -> Tensor:
        """Whether (n,) a person would see any change."""

    @abstractmethod
    def distance(self, inputs: Tensor, others: Tensor) -> Tensor:
        """The paper's L1 distance (n,)."""

    @abstractmethod
    def smaller(self, values: Tensor, origin: Origin) -> Candidates:
        """Ways to undo part of each change in `values` (n, features)."""

    @abstractmethod
    def size(self, values: Tensor, items: Tensor) -> Tensor:
        """How big each change is (n,), for choosing the smallest."""

    @abstractmethod
    def scramble(self, values: Tensor, origin: Origin, keep: Keep | None) -> Tensor:
        """A random change of the same size as each given one, within any rules to `keep`."""

    def jitter(self, values: Tensor, reach: int) -> Tensor:
        """Training items varied in ways that don't change what they are, if there are such ways."""
        return values

    def shown(self, inputs: Tensor, origin: Origin) -> Tensor:
        """What a participant would read for these inputs: rounded, with small changes hidden."""
        values = self.rounded(inputs)
        is_visible = (values <= origin.below) | (values >= origin.above)
        return values.where(is_visible, origin.values)
