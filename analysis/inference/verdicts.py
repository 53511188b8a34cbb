"""What an effect shows, in one word and in one plain sentence."""

import math
from dataclasses import dataclass
from typing import Literal

from analysis.formats import amount, level_text, p_statement, span
from analysis.inference.effects import Effect
from analysis.inference.intervals import NO_INTERVAL, Interval, Spread

UNINFORMATIVE = 0.25  # an interval for accuracy that is wider than this rules out very little

Verdict = Literal["untestable", "unclear", "equivalent", "higher", "lower"]


@dataclass(frozen=True)
class Equivalence:
    margin: float
    interval: Interval
    level: float = math.nan
    p_holm: float = math.nan
    tests: int = 1  # in its family

    @property
    def holds(self) -> bool:
        return -self.margin < self.interval.low and self.interval.high < self.margin


@dataclass(frozen=True)
class Finding:
    """An effect as judged within its family. What can't be computed is NaN."""

    effect: Effect
    tests: int  # in its family
    interval: Interval = NO_INTERVAL  # for people and questions of this kind
    fixed_interval: Interval = NO_INTERVAL  # on these very questions
    level: float = math.nan
    p: float = math.nan
    p_holm: float = math.nan
    fixed_p: float = math.nan
    equivalence: Equivalence | None = None

    @property
    def spread(self) -> Spread | None:
        """The one that gave the p-value."""
        estimate = self.effect.headline
        if estimate is None:
            return None
        return max([estimate.general, estimate.fixed], key=lambda each: each.p(estimate.value)[0])

    @property
    def se(self) -> float:
        return math.sqrt(self.spread.variance.item()) if self.spread else math.nan

    @property
    def df(self) -> float:
        return self.spread.df.item() if self.spread else math.nan

    @property
    def is_negligible(self) -> bool:
        return self.equivalence is not None and self.equivalence.holds

    @property
    def is_clear(self) -> bool:
        return self.interval.low > 0 or self.interval.high < 0

    @property
    def verdict(self) -> Verdict:
        """It is read off the intervals, so they can't contradict it."""
        if math.isnan(self.interval.low):
            return "untestable"
        if self.is_clear:
            return "higher" if self.effect.value > 0 else "lower"
        return "equivalent" if self.is_negligible else "unclear"

    @property
    def subject(self) -> str:
        contrast = self.effect.contrast
        subject = f"{contrast.b} against {contrast.a}"
        return f"{contrast.scope}, {subject}" if contrast.scope else subject

    @property
    def quantity(self) -> str:
        outcome = self.effect.answers.outcome
        contrast = self.effect.contrast
        if contrast.over == "time":
            return outcome.quantity
        if contrast.effect:
            return f"the effect ({contrast.effect}) on {outcome.name}"
        return outcome.name

    @property
    def sentence(self) -> str:
        return f"{self.subject}: {self.statement()}."

    def statement(self) -> str:
        effect = self.effect
        if self.verdict == "untestable":
            return (
                f"{effect.obstacle or 'too few participants to tell so far'}, for {self.quantity}"
            )
        evidence = self.evidence(self.interval, self.level, self.p_holm)
        if self.is_clear:
            side = f"{effect.contrast.preposition} {effect.contrast.b}"
            size = self.size(abs(effect.value))
            rider = ", but by less than matters" if self.is_negligible else ""
            return f"{self.quantity} is {size} {self.verdict} {side} ({evidence}){rider}"
        if (tost := self.equivalence) and tost.holds:
            evidence = self.evidence(tost.interval, tost.level, tost.p_holm)
            return (
                f"any difference in {self.quantity} is smaller than {self.size(tost.margin)}, the "
                f"least that matters (equivalence test: {evidence})"
            )
        if effect.answers.binary and self.interval.high - self.interval.low > UNINFORMATIVE:
            return f"too few participants or questions to tell, for {self.quantity} ({evidence})"
        return f"no clear difference in {self.quantity}, which isn't proof of none ({evidence})"

    def size(self, value: float) -> str:
        binary = self.effect.answers.binary
        return amount(value, binary) + (" points" if binary else "")

    def evidence(self, interval: Interval, level: float, p_holm: float) -> str:
        binary = self.effect.answers.binary
        bounds = span(interval.low, interval.high, binary, signed=True)
        bounds += " points" if binary else ""
        if self.effect.answers.status.sequential:
            return f"interval {bounds}, which allows for repeated looks"
        adjusted = "Holm-adjusted " if self.tests > 1 else ""
        return f"{level_text(level)} interval {bounds}, {adjusted}{p_statement(p_holm)}"
