"""What an explanation method is given, and what it returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

import numpy as np
import torch
from torch import Tensor

from explainers.bundle.rejection import threshold
from explainers.common.vocabulary import Kind
from explainers.data.dataset import Dataset, Rows
from explainers.data.rules.limits import comparable
from explainers.methods.grouping import distinct
from explainers.methods.settings import Search
from explainers.models.codecs.base import Origin
from explainers.models.model import Model

# "Certain" must survive another batch size or machine, where sums are rounded differently.
MARGIN = 1e-4


@dataclass(frozen=True)
class Changes:
    """Changed items, as shown. An item may have none, or several with the best first."""

    rows: Tensor  # (m,) positions among the problem's items
    values: Tensor  # (m, features)

    def first(self) -> "Changes":
        """Only the best change of each item."""
        is_first = self.rows != self.rows.roll(1)
        is_first[:1] = True
        return Changes(self.rows[is_first], self.values[is_first])

    def or_else(self, others: "Changes") -> "Changes":
        """These changes, and the others' for each item that has none here."""
        wanted = ~torch.isin(others.rows, self.rows)
        rows, order = torch.cat([self.rows, others.rows[wanted]]).sort(stable=True)
        return Changes(rows, torch.cat([self.values, others.values[wanted]])[order])


@dataclass(frozen=True)
class Scores:
    """A number for each feature: of each item, or (with no rows) of the model as a whole."""

    rows: Tensor | None  # (m,) positions among the problem's items
    values: Tensor  # (m, features), or (1, features) for the whole model


@dataclass(frozen=True)
class Problem:
    """Rejected items to explain, for one kind of uncertainty."""

    model: Model
    data: Dataset
    kind: Kind
    threshold: float
    uncertainties: np.ndarray  # of every test item
    items: Rows  # the rejected ones
    search: Search
    count: int = 1  # CLUEs wanted for each item
    earlier: dict[str, Changes | Scores] = field(default_factory=dict)  # by method

    @classmethod
    def of(
        cls, model: Model, data: Dataset, kind: Kind, search: Search, count: int = 1
    ) -> "Problem":
        uncertainties = model.uncertainty(model.tensor(data.test.values), kind).cpu().numpy()
        cut = threshold(uncertainties)
        rejected = data.test[uncertainties > cut]
        return cls(model, data, kind, cut, uncertainties, rejected, search, count)

    def changes_by(self, method: str) -> Changes:
        """The results of a method that the caller `needs`."""
        return cast(Changes, self.earlier[method])

    @cached_property
    def origin(self) -> Origin:
        origin = self.model.codec.origin(self.model.tensor(self.items.values))
        if self.data.rules is None:
            return origin
        falls, rises = self.data.rules.limits.barred(comparable(self.items.values))
        device = self.model.device
        return origin.barring(
            torch.tensor(falls, device=device), torch.tensor(rises, device=device)
        )

    @cached_property
    def has_rules(self) -> bool:
        """Whether a change could be impossible in any way that `origin` doesn't rule out."""
        return self.data.rules is not None and self.data.rules.are_needed

    def kept(self, values: Tensor, items: Tensor, leading: Tensor | None = None) -> Tensor:
        """Changed rows (n, features) as they could be real. See `Rules.kept`."""
        if self.data.rules is None or not self.has_rules:
            return values
        marks = None if leading is None else leading.cpu().numpy()
        return values.new_tensor(
            self.data.rules.kept(values.cpu().numpy(), items.cpu().numpy(), marks)
        )

    def shown(self, inputs: Tensor, origin: Origin) -> Tensor:
        """The rows that a participant would read for these inputs (n, width)."""
        return self.kept(self.model.codec.shown(inputs, origin), origin.values)

    @cached_property
    def log_uncertainty_sd(self) -> float:
        return float(np.log(self.uncertainties).std() or 1)

    def certain(self, values: Tensor) -> Tensor:
        """Whether (n,) the model is certain about each of the rows (n, features)."""
        equal = distinct(values)
        uncertainty = self.model.uncertainty(values[equal.first], self.kind)
        return uncertainty[equal.group] <= self.threshold * (1 - MARGIN)

    def valid(self, values: Tensor, items: Tensor) -> Tensor:
        """Whether (n,) "uncertain -> certain" is true of these very values, and can be seen."""
        visible = self.model.codec.visible(values, items)
        return torch.zeros_like(visible).masked_scatter(visible, self.certain(values[visible]))
