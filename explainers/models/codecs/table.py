"""Tables. Inputs are standard scores and one-hot levels, in the order of the columns.

A number that may be missing has two levels after its score, KNOWN and NOT_KNOWN. Where it is
missing, its value is UNKNOWN and its score is zero.
"""

import itertools

import numpy as np
import torch
from torch import Tensor, nn

from explainers.data.features import Category, Number
from explainers.data.rules.limits import UNKNOWN, Limits
from explainers.data.schema import Table
from explainers.models.codecs.base import Candidates, Codec, Keep, Origin

SMALLEST_SHIFT = 0.15  # a number that moves by fewer percentile points is shown as unchanged
KNOTS = 1024  # training values per column whose percentile is kept
FRACTIONS = (0.0, 0.5, 0.8)  # of a number's change, beyond the least visible, that shrinking keeps
SHARES = (0.01, 0.15, 0.3, 0.5, 0.7, 0.85)  # of a row's changes that are kept, largest first
ONE_BY_ONE = 8  # a row's smallest changes, which are also undone singly
FEW = 3  # with no more changes than this, each is also tried alone, and shrunk alone
LEVEL_DISTANCE = 2.0  # between two levels of a category, as one-hot inputs
KNOWN, NOT_KNOWN = 1, 2
SCRAMBLE_TRIES = 200
LEADING_SHARES = (1.0, 0.7, 0.5, 0.25)  # of a placebo's changes; ties may bring the others
SLACK = 1e-6  # of a step: a bound that lies on the grid stays there despite rounding


def unsaved(tensor: Tensor) -> nn.Buffer:
    """A buffer that follows from the table's features, and so is not stored with the weights."""
    return nn.Buffer(tensor, persistent=False)


class TableCodec(Codec):
    dtype = torch.float64

    def __init__(self, table: Table, noise: float) -> None:
        """`noise` is the standard deviation of the VAE's Gaussian likelihood."""
        super().__init__()
        self.table = table
        self.noise = noise
        self.width = sum(table.widths)
        count = len(table.features)
        widths = torch.tensor(table.widths)
        offsets = torch.arange(max(table.widths))
        numbers = [feature if isinstance(feature, Number) else None for feature in table.features]
        steps = [number.step if number else 1 for number in numbers]
        ticks = [10.0**number.decimals if number else 1 for number in numbers]

        # For each feature (features,)
        self.is_number = unsaved(torch.tensor([number is not None for number in numbers]))
        self.first_input = unsaved(widths.cumsum(0) - widths)
        self.step = unsaved(torch.tensor(steps, dtype=self.dtype))
        self.ticks_per_unit = unsaved(torch.tensor(ticks, dtype=self.dtype))
        # For each input (width,)
        self.feature_of = unsaved(torch.arange(count).repeat_interleave(widths))
        self.level_of = unsaved(torch.arange(self.width) - self.first_input[self.feature_of])
        self.numeric_input = unsaved(self.is_number[self.feature_of] & (self.level_of == 0))
        self.gap_input = unsaved(self.is_number[self.feature_of] & (self.level_of == NOT_KNOWN))
        # Each feature's inputs, padded to the widest, so that one softmax serves all categories.
        self.padded = unsaved((self.first_input[:, None] + offsets).clamp(max=self.width - 1))

        # What `fit` learns. A stored model has these under the same names.
        self.mean = nn.Buffer(torch.zeros(count, dtype=self.dtype))
        self.sd = nn.Buffer(torch.zeros(count, dtype=self.dtype))
        self.low = nn.Buffer(torch.zeros(count, dtype=self.dtype))
        self.high = nn.Buffer(torch.zeros(count, dtype=self.dtype))
        self.knots = nn.Buffer(torch.zeros(count, KNOTS, dtype=self.dtype))
        self.ranks = nn.Buffer(torch.zeros(count, KNOTS, dtype=self.dtype))  # of the knots, 0 to 1
        self.fixed = nn.Buffer(torch.zeros(count, dtype=torch.bool))
        self.barred = nn.Buffer(offsets >= widths[:, None])  # padding, and levels never trained on

    def fit(self, values: np.ndarray, limits: Limits) -> None:
        for position, feature in enumerate(self.table.features):
            column = values[:, position].astype(float)
            known = column[~np.isnan(column)]
            self.fit_spread(position, known if len(known) else np.zeros(1))
            if isinstance(feature, Category):
                self.bar_all_but(position, np.unique(column))
            elif feature.may_be_missing:
                self.bar_all_but(position, np.array([KNOWN, NOT_KNOWN]))
        self.fixed.copy_(torch.from_numpy(~(limits.may_rise | limits.may_fall)))
        self.low.copy_(self.rounded_up(torch.from_numpy(limits.low).to(self.step)))
        self.high.copy_(self.rounded_down(torch.from_numpy(limits.high).to(self.step)))

    def fit_spread(self, position: int, column: np.ndarray) -> None:
        distinct, counts = np.unique(column, return_counts=True)
        mid_ranks = (counts.cumsum() - counts / 2) / len(column)
        kept = np.linspace(0, len(distinct) - 1, KNOTS).round().astype(int)
        self.knots[position] = torch.from_numpy(distinct[kept])
        self.ranks[position] = torch.from_numpy(mid_ranks[kept])
        self.mean[position] = column.mean()
        self.sd[position] = column.std() or 1.0

    def bar_all_but(self, position: int, levels: np.ndarray) -> None:
        self.barred[position] = torch.from_numpy(~np.isin(np.arange(self.barred.shape[1]), levels))

    def rounded_up(self, values: Tensor) -> Tensor:
        return self.on_grid((values / self.step - SLACK).ceil())

    def rounded_down(self, values: Tensor) -> Tensor:
        return self.on_grid((values / self.step + SLACK).floor())

    def rounded_to_nearest(self, values: Tensor) -> Tensor:
        return self.on_grid((values / self.step).round())

    def on_grid(self, steps: Tensor) -> Tensor:
        """Whole steps as the very floats that their decimal text would parse to."""
        return (steps * self.step * self.ticks_per_unit).round() / self.ticks_per_unit

    def encode(self, values: Tensor) -> Tensor:
        """A missing number may be NaN here too, as it is in the training rows."""
        is_known = values.double() > UNKNOWN
        scores = ((values - self.mean) / self.sd).where(is_known, 0.0).float()
        levels = torch.where(is_known, KNOWN, NOT_KNOWN).where(self.is_number, values)
        is_level = levels[:, self.feature_of] == self.level_of
        return scores[:, self.feature_of].where(self.numeric_input, is_level)

    def natural(self, inputs: Tensor) -> Tensor:
        numbers = inputs * self.sd[self.feature_of] + self.mean[self.feature_of]
        return numbers.float().where(self.numeric_input, inputs)

    def grouped(self, inputs: Tensor) -> Tensor:
        """(n, width) as (n, features, most levels)."""
        return inputs[:, self.padded].masked_fill(self.barred, -1e9)

    def rounded(self, inputs: Tensor) -> Tensor:
        numbers = self.rounded_to_nearest(inputs[:, self.first_input] * self.sd + self.mean)
        levels = self.grouped(inputs).argmax(2)
        numbers = numbers.clamp(self.low, self.high).masked_fill(levels == NOT_KNOWN, UNKNOWN)
        return numbers.where(self.is_number, levels)

    def activate(self, logits: Tensor) -> Tensor:
        """Categories are one-hot, with the gradient of the softmax (straight-through)."""
        grouped = self.grouped(logits)
        soft = grouped.softmax(2)[:, self.feature_of, self.level_of]
        hard = grouped.argmax(2)[:, self.feature_of] == self.level_of
        return logits.where(self.numeric_input, soft - soft.detach() + hard)

    def negative_log_likelihood(self, logits: Tensor, inputs: Tensor) -> Tensor:
        log_chances = self.grouped(logits).log_softmax(2)[:, self.feature_of, self.level_of]
        gaussian = ((logits - inputs) / self.noise) ** 2 / 2
        return gaussian.where(self.numeric_input, -log_chances.clamp(min=-50) * inputs).sum(1)

    def origin(self, values: Tensor) -> Origin:
        """Percentiles are mid-ranks, which treat a rise and a fall across tied values alike."""
        columns = values.T.contiguous()
        last = KNOTS - 1
        # A value between two knots takes the rank that makes a change harder to count as visible.
        knot_above = torch.searchsorted(self.knots, columns).clamp(max=last)
        knot_below = (torch.searchsorted(self.knots, columns, right=True) - 1).relu()
        rank_above = self.ranks.gather(1, knot_above) + SMALLEST_SHIFT
        rank_below = self.ranks.gather(1, knot_below) - SMALLEST_SHIFT
        up = torch.searchsorted(self.ranks, rank_above)
        down = torch.searchsorted(self.ranks, rank_below, right=True) - 1
        above = self.knots.gather(1, up.clamp(max=last)).masked_fill(up > last, torch.inf).T
        below = self.knots.gather(1, down.relu()).masked_fill(down < 0, -torch.inf).T
        above = above.where(values > UNKNOWN, self.low)  # any value in its place shows
        origin = Origin(
            values=values,
            inputs=self.encode(values),
            below=self.rounded_down(below).where(self.is_number, values - 1),
            above=self.rounded_up(above).where(self.is_number, values + 1),
        )
        return origin.holding(self.fixed)

    def visible(self, values: Tensor, items: Tensor) -> Tensor:
        return (values != items).any(1)

    def distance(self, inputs: Tensor, others: Tensor) -> Tensor:
        return (inputs - others).abs().sum(1)

    def size(self, values: Tensor, items: Tensor) -> Tensor:
        """L1 distance, plus a standard deviation for each feature that a reader has to take in."""
        return (self.distances(values, items) + (values != items)).sum(1)

    def distances(self, values: Tensor, items: Tensor) -> Tensor:
        """(n, features). To fill in or erase a number is as much as to change a level."""
        shifts = (values - items).abs() / self.sd
        distances = shifts.where(self.are_measured(values, items), LEVEL_DISTANCE)
        return distances.where(values != items, 0.0)

    def are_measured(self, values: Tensor, items: Tensor) -> Tensor:
        return self.is_number & (values.minimum(items) > UNKNOWN)

    def smaller(self, values: Tensor, origin: Origin) -> Candidates:
        """Keep only the largest changes; or undo one, keep only one, or shrink one or all numbers.

        However wide the table, a row has a few dozen options.
        """
        items = origin.values
        changed = values != items
        distances = self.distances(values, items)
        rank = (-distances).argsort(dim=1, stable=True).argsort(1)  # 0 for a row's largest change
        count = changed.sum(1, keepdim=True)
        shrunk = self.shrunk(values, origin)
        only_largest = [values.where(rank < (share * count).ceil(), items) for share in SHARES]
        every_row = torch.arange(len(values), device=values.device)
        found = [Candidates(option, every_row) for option in shrunk + only_largest]

        rows, features = (changed & (rank >= count - ONE_BY_ONE)).nonzero(as_tuple=True)
        is_chosen = features[:, None] == torch.arange(values.shape[1], device=values.device)
        found.append(Candidates(items[rows].where(is_chosen, values[rows]), rows))

        has_few = (count[rows, 0] <= FEW).nonzero()[:, 0]
        rows = rows[has_few]
        is_chosen = is_chosen[has_few]
        found.append(Candidates(values[rows].where(is_chosen, items[rows]), rows))
        found += [
            Candidates(option[rows].where(is_chosen, values[rows]), rows) for option in shrunk
        ]
        return Candidates(
            values=torch.cat([part.values for part in found]),
            rows=torch.cat([part.rows for part in found]),
        )

    def shrunk(self, values: Tensor, origin: Origin) -> list[Tensor]:
        """For each of FRACTIONS, the rows with every changed number moved back towards its item."""
        is_changed_number = (values != origin.values) & self.are_measured(values, origin.values)
        least = origin.above.where(values > origin.values, origin.below).clamp(self.low, self.high)
        least = least.where(is_changed_number, values)
        can_shrink = least != values
        return [
            self.rounded_to_nearest(least + fraction * (values - least)).where(can_shrink, values)
            for fraction in FRACTIONS
        ]

    def scramble(self, values: Tensor, origin: Origin, keep: Keep | None) -> Tensor:
        """Changes as many features, and of many random tries keeps the closest in size."""
        count = (values != origin.values).sum(1, keepdim=True)
        wanted_size = self.size(values, origin.values)
        best = origin.values
        least_error = torch.full_like(wanted_size, torch.inf)
        shares = itertools.cycle(LEADING_SHARES if keep else [1.0])
        for share in itertools.islice(shares, SCRAMBLE_TRIES):
            leading = (share * count).ceil()
            tried = self.random_change(origin, leading, reach=wanted_size[:, None] - count)
            if keep:
                tried = keep(tried, origin.values)
            error = (self.size(tried, origin.values) - wanted_size).abs()
            error[(tried != origin.values).sum(1) != count[:, 0]] = torch.inf
            best = tried.where((error < least_error)[:, None], best)
            least_error = error.minimum(least_error)
        return best

    def random_change(self, origin: Origin, count: Tensor, reach: Tensor) -> Tensor:
        """Moves up to `count` (n, 1) features, numbers by up to `reach` (n, 1) deviations."""
        shift = (2 * torch.rand_like(origin.values) - 1) * reach
        numbers = origin.inputs + shift[:, self.feature_of].float()
        levels = torch.rand_like(origin.inputs) - origin.inputs  # favours another level
        levels = levels.masked_fill(self.gap_input, -torch.inf)
        moved = self.shown(numbers.where(self.numeric_input, levels), origin)
        priority = torch.rand_like(origin.values)
        priority = priority.where(moved != origin.values, priority + 1)  # the unmoved come last
        return moved.where(priority.argsort(1).argsort(1) < count, origin.values)
