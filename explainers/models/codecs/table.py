"""Tables. Inputs are standard scores and one-hot levels, in the order of the columns."""

import numpy as np
import torch
from torch import Tensor, nn

from explainers.common.errors import InputError
from explainers.data.options import Column
from explainers.data.schema import Category, Number, Table
from explainers.models.codecs.base import Codec, Origin

SMALLEST_SHIFT = 0.15  # a number that moves by fewer percentile points is shown as unchanged
KNOTS = 1024  # training values per column whose percentile is kept
FRACTIONS = (0.0, 0.5, 0.8)  # of a number's change, beyond the least visible, that shrinking keeps
SHARES = (0.01, 0.15, 0.3, 0.5, 0.7, 0.85)  # of a row's changes that are kept, largest first
ONE_BY_ONE = 8  # a row's smallest changes, which are also undone singly
FEW = 3  # with no more changes than this, each is also tried alone, and shrunk alone


class TableCodec(Codec):
    dtype = torch.float64

    def __init__(self, table: Table, noise: float) -> None:
        """`noise` is the standard deviation of the VAE's Gaussian likelihood."""
        super().__init__()
        self.table, self.noise, count = table, noise, len(table.features)
        widths = [len(f.levels) if isinstance(f, Category) else 1 for f in table.features]
        steps = [f.step if isinstance(f, Number) else 1 for f in table.features]
        ticks = [10.0**f.decimals if isinstance(f, Number) else 1 for f in table.features]
        self.width, sizes = sum(widths), torch.tensor(widths)
        offsets = torch.arange(max(widths))

        def layout(tensor: Tensor) -> nn.Buffer:
            return nn.Buffer(tensor, persistent=False)

        self.is_number = layout(torch.tensor([isinstance(f, Number) for f in table.features]))
        self.feature_of = layout(torch.arange(count).repeat_interleave(sizes))
        self.first = layout(sizes.cumsum(0) - sizes)  # (features,) where its inputs start
        self.level_of = layout(torch.arange(self.width) - self.first[self.feature_of])
        self.numeric_input = layout(self.is_number[self.feature_of])
        # Each feature's inputs, padded to the widest, so that one softmax serves all categories.
        self.padded = layout((self.first[:, None] + offsets).clamp(max=self.width - 1))
        self.step = layout(torch.tensor(steps, dtype=self.dtype))
        self.ticks = layout(torch.tensor(ticks, dtype=self.dtype))

        self.mean, self.sd, self.low, self.high = (
            nn.Buffer(torch.zeros(count, dtype=self.dtype)) for _ in range(4)
        )
        self.knots, self.ranks = (
            nn.Buffer(torch.zeros(count, KNOTS, dtype=self.dtype)) for _ in range(2)
        )
        self.fixed = nn.Buffer(torch.zeros(count, dtype=torch.bool))
        self.barred = nn.Buffer(offsets >= sizes[:, None])  # padding, and levels never trained on

    def fit(self, values: np.ndarray, limits: dict[str, Column]) -> None:
        for i, (feature, column) in enumerate(zip(self.table.features, values.T, strict=True)):
            distinct, counts = np.unique_counts(column)
            order = distinct.argsort()
            distinct, counts = distinct[order], counts[order]
            kept = np.linspace(0, len(distinct) - 1, KNOTS).round().astype(int)
            self.knots[i] = torch.from_numpy(distinct[kept])
            self.ranks[i] = torch.from_numpy((counts.cumsum() - counts / 2)[kept] / len(column))
            self.mean[i], self.sd[i] = column.mean(), column.std() or 1.0
            said = limits.get(feature.name, Column())
            self.fixed[i] = said.fixed
            low = distinct[0] if said.min is None else max(distinct[0], said.min)
            high = distinct[-1] if said.max is None else min(distinct[-1], said.max)
            if isinstance(feature, Category):
                if said.min is not None or said.max is not None:
                    raise InputError(f"Column {feature.name!r} is a category: it has no bounds.")
                self.barred[i] = torch.from_numpy(
                    ~np.isin(np.arange(self.barred.shape[1]), distinct)
                )
            elif low > high:
                raise InputError(f"No training value of {feature.name!r} is within its bounds.")
            self.low[i], self.high[i] = float(low), float(high)
        self.low.copy_(self.on_grid((self.low / self.step - 1e-6).ceil()))
        self.high.copy_(self.on_grid((self.high / self.step + 1e-6).floor()))

    def on_grid(self, steps: Tensor) -> Tensor:
        """Whole steps as the very floats that their decimal text would parse to."""
        return (steps * self.step * self.ticks).round() / self.ticks

    def encode(self, values: Tensor) -> Tensor:
        scores = ((values - self.mean) / self.sd).where(self.is_number, values).float()
        spread = scores[:, self.feature_of]
        return spread.where(self.numeric_input, spread == self.level_of)

    def natural(self, inputs: Tensor) -> Tensor:
        numbers = inputs * self.sd[self.feature_of] + self.mean[self.feature_of]
        return numbers.float().where(self.numeric_input, inputs)

    def grouped(self, inputs: Tensor) -> Tensor:
        """(n, width) as (n, features, most levels)."""
        return inputs[:, self.padded].masked_fill(self.barred, -1e9)

    def rounded(self, inputs: Tensor) -> Tensor:
        numbers = self.on_grid(((inputs[:, self.first] * self.sd + self.mean) / self.step).round())
        levels = self.grouped(inputs).argmax(2)
        return numbers.clamp(self.low, self.high).where(self.is_number, levels)

    def activate(self, logits: Tensor) -> Tensor:
        """Categories are one-hot, with the gradient of the softmax (straight-through)."""
        grouped = self.grouped(logits)
        soft = grouped.softmax(2)[:, self.feature_of, self.level_of]
        hard = grouped.argmax(2)[:, self.feature_of] == self.level_of
        return logits.where(self.numeric_input, soft - soft.detach() + hard)

    def surprise(self, logits: Tensor, inputs: Tensor) -> Tensor:
        log_chances = self.grouped(logits).log_softmax(2)[:, self.feature_of, self.level_of]
        gaussian = ((logits - inputs) / self.noise) ** 2 / 2
        return gaussian.where(self.numeric_input, -log_chances.clamp(min=-50) * inputs).sum(1)

    def origin(self, values: Tensor) -> Origin:
        """Percentiles are mid-ranks, which treat a rise and a fall across tied values alike."""
        columns, last = values.T.contiguous(), KNOTS - 1
        # A value between two knots takes the rank that makes a change harder to count as visible.
        upper = self.ranks.gather(1, torch.searchsorted(self.knots, columns).clamp(max=last))
        lower = self.ranks.gather(
            1, (torch.searchsorted(self.knots, columns, right=True) - 1).relu()
        )
        up = torch.searchsorted(self.ranks, upper + SMALLEST_SHIFT)
        down = torch.searchsorted(self.ranks, lower - SMALLEST_SHIFT, right=True) - 1
        above = self.knots.gather(1, up.clamp(max=last)).masked_fill(up > last, torch.inf).T
        below = self.knots.gather(1, down.relu()).masked_fill(down < 0, -torch.inf).T
        return Origin(
            values,
            self.encode(values),
            self.on_grid((below / self.step + 1e-6).floor()).where(self.is_number, values - 1),
            self.on_grid((above / self.step - 1e-6).ceil()).where(self.is_number, values + 1),
        ).holding(self.fixed)

    def visible(self, values: Tensor, items: Tensor) -> Tensor:
        return (values != items).any(1)

    def distance(self, inputs: Tensor, others: Tensor) -> Tensor:
        return (inputs - others).abs().sum(1)

    def size(self, values: Tensor, items: Tensor) -> Tensor:
        """L1 distance, plus a standard deviation for each feature that a reader has to take in."""
        change = (values - items).abs()
        return ((change / self.sd + 1).where(self.is_number, 3.0) * (change > 0)).sum(1)

    def smaller(self, values: Tensor, origin: Origin) -> tuple[Tensor, Tensor]:
        """Keep only the largest changes; or undo one, keep only one, or shrink one or all numbers.

        However wide the table, a row has a few dozen options.
        """
        was, changed = origin.values, values != origin.values
        change = ((values - was).abs() / self.sd).where(self.is_number, changed * 2.0)
        rank, count = (-change).argsort(dim=1, stable=True).argsort(1), changed.sum(1, keepdim=True)
        least = origin.above.where(values > was, origin.below).clamp(self.low, self.high)
        least = least.where(changed & self.is_number, values)
        shrunk = [
            self.on_grid(((least + kept * (values - least)) / self.step).round()).where(
                least != values, values
            )
            for kept in FRACTIONS
        ]
        whole = shrunk + [values.where(rank < (share * count).ceil(), was) for share in SHARES]

        row, feature = (changed & (rank >= count - ONE_BY_ONE)).nonzero(as_tuple=True)
        this = feature[:, None] == torch.arange(values.shape[1], device=values.device)
        rows = [torch.arange(len(values), device=values.device)] * len(whole) + [row]
        options = [*whole, was[row].where(this, values[row])]
        few = (count[row, 0] <= FEW).nonzero()[:, 0]
        row, this = row[few], this[few]
        options += [values[row].where(this, was[row])] + [
            s[row].where(this, values[row]) for s in shrunk
        ]
        return torch.cat(options), torch.cat(rows + [row] * (1 + len(shrunk)))

    def scramble(self, values: Tensor, origin: Origin) -> Tensor:
        """Changes as many features, and of many random tries keeps the closest in size."""
        count, wanted = (
            (values != origin.values).sum(1, keepdim=True),
            self.size(values, origin.values),
        )
        best, gap = origin.values, torch.full_like(wanted, torch.inf)
        for _ in range(200):
            chance = torch.rand_like(values)
            inputs = torch.rand_like(origin.inputs) - origin.inputs  # favours another level
            shift = (2 * chance - 1) * (wanted[:, None] - count)
            numbers = origin.inputs + shift[:, self.feature_of].float()
            moved = self.shown(numbers.where(self.numeric_input, inputs), origin)
            order = (torch.rand_like(values) + (moved == origin.values)).argsort(1).argsort(1)
            tried = moved.where(order < count, origin.values)
            miss = (self.size(tried, origin.values) - wanted).abs()
            miss[(tried != origin.values).sum(1) != count[:, 0]] = torch.inf
            best, gap = tried.where((miss < gap)[:, None], best), miss.minimum(gap)
        return best
