"""Estimates whose variance has two sources, each known with its own degrees of freedom.

    half width = sqrt(t_1^2 V_1 + t_2^2 V_2)

This is Banerjee's (1961) interval. Satterthwaite's, which pools the degrees of freedom, trusts
three raters too much whenever they happen to agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special
from scipy.optimize import elementwise

from analysis.inference.crossed import NEGLIGIBLE_VARIANCE
from analysis.inference.intervals import Spread, anytime_quantile

FEWEST_DF = 0.8  # two clusters of much the same size
LEAST_P = 1e-16  # anything less is given as this


@dataclass(frozen=True)
class Sources:
    """Both arrays are (sources, estimates). They are NaN where there can be no interval."""

    variance: np.ndarray
    df: np.ndarray

    @classmethod
    def of(cls, *spreads: Spread, least: np.ndarray | float = 0) -> "Sources":
        """What the total lacks of `least` goes to the last source."""
        variance = np.array([spread.variance for spread in spreads])
        df = np.array([spread.df for spread in spreads])
        total = variance.sum(0)
        variance[-1] += np.maximum(least - total, 0)
        is_usable = (df >= FEWEST_DF).all(0) & (total > NEGLIGIBLE_VARIANCE)
        return cls(np.where(is_usable, variance, np.nan), np.where(is_usable, df, np.nan))

    @classmethod
    def crossed(
        cls,
        raters: Spread,
        prompts: Spread,
        both: np.ndarray | float = 0,
        least: np.ndarray | float = 0,
    ) -> "Sources":
        """Each holds `both`, which is taken off the one that is known better."""
        both = np.clip(both, 0, np.minimum(raters.variance, prompts.variance))
        variance = np.array([raters.variance, prompts.variance])
        df = np.array([raters.df, prompts.df])
        order = np.argsort(df, axis=0, kind="stable")
        of_fewer, of_more = np.take_along_axis(variance, order, axis=0)
        fewer, more = np.take_along_axis(df, order, axis=0)
        return cls.of(Spread(of_fewer, fewer), Spread(of_more - both, more), least=least)

    @property
    def se(self) -> np.ndarray:
        return np.asarray(np.sqrt(self.variance.sum(0)))

    def half_width(self, alpha: np.ndarray | float) -> np.ndarray:
        return self.combining(special.stdtrit(self.df, alpha / 2))

    def anytime_half_width(self, tests: int) -> np.ndarray:
        """NaN while a source has too few clusters for any bound."""
        with np.errstate(invalid="ignore"):
            half_width = self.combining(anytime_quantile(self.df, self.df + 1, tests))
        return np.where(np.isfinite(half_width), half_width, np.nan)

    def combining(self, quantiles: np.ndarray) -> np.ndarray:
        return np.asarray(np.sqrt((quantiles**2 * self.variance).sum(0)))

    def p(self, value: np.ndarray) -> np.ndarray:
        """The level at which the interval just reaches zero. It lies between the sources' own."""
        with np.errstate(invalid="ignore"):
            own = 2 * special.stdtr(self.df, -np.abs(value) / self.se)
        logs = np.log(own.clip(min=LEAST_P))

        def excess(log_p: np.ndarray, chosen: np.ndarray) -> np.ndarray:
            sources = Sources(self.variance[:, chosen], self.df[:, chosen])
            return np.asarray(sources.half_width(np.exp(log_p)) - np.abs(value[chosen]))

        low = logs.min(0)
        high = logs.max(0)
        every = np.arange(len(value))
        found = elementwise.find_root(
            excess, (low, high), args=(every,), tolerances={"xatol": 1e-6}
        )
        is_at_low = excess(low, every) <= 0
        return np.exp(np.where(found.success, found.x, np.where(is_at_low, low, high)))


@dataclass(frozen=True)
class Estimates:
    value: np.ndarray
    general: Sources  # for raters and prompts of this kind
    fixed: Sources  # for these very raters, on prompts of this kind


def gathered(count: int, parts: Sequence[tuple[np.ndarray, Estimates]]) -> Estimates:
    """Puts each part's estimates at its positions. Those that no part has are NaN."""

    def unknown(sources: int) -> Sources:
        return Sources(np.full((sources, count), np.nan), np.full((sources, count), np.nan))

    whole = Estimates(np.full(count, np.nan), general=unknown(2), fixed=unknown(1))
    for positions, part in parts:
        whole.value[positions] = part.value
        for target, source in [(whole.general, part.general), (whole.fixed, part.fixed)]:
            target.variance[:, positions] = source.variance
            target.df[:, positions] = source.df
    return whole
