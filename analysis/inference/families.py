"""A family of tests with its one correction, Holm's, which the intervals follow too.

Each interval has the level at which Holm's procedure tested its effect. So it leaves out zero
exactly when the corrected p-value is below 5%.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.inference.effects import Effect
from analysis.inference.intervals import NO_INTERVAL, Interval, holm, holm_alphas
from analysis.inference.verdicts import Equivalence, Finding, Verdict


class Row(NamedTuple):
    outcome: str
    term: str
    contrast: str
    a: str
    b: str
    estimate: float
    ci_low: float
    ci_high: float
    level: float  # of both intervals
    p: float
    p_holm: float
    se: float
    df: float
    fixed_ci_low: float
    fixed_ci_high: float
    fixed_p: float
    equivalence_low: float
    equivalence_high: float
    equivalence_p: float  # after Holm's correction
    participants: int
    items: int
    verdict: Verdict
    sentence: str


# With this type, a number that is missing shows as <NA>.
NULLABLE = {name: "Float64" for name, kind in Row.__annotations__.items() if kind is float}


def judged(effects: Sequence[Effect]) -> list[Finding]:
    """An effect that couldn't be tested still counts as one of the family."""
    if any(effect.answers.status.sequential for effect in effects):
        return [judged_so_far(effect, len(effects)) for effect in effects]
    p_values = np.array([headline_p(effect) for effect in effects])
    corrected = zip(holm(p_values), holm_alphas(p_values), equivalences(effects), strict=True)
    return [
        judged_at(effect, len(effects), p_holm, alpha, equivalence)
        for effect, (p_holm, alpha, equivalence) in zip(effects, corrected, strict=True)
    ]


def headline_p(effect: Effect) -> float:
    return effect.headline.p().item() if effect.headline else math.nan


def judged_at(
    effect: Effect, tests: int, p_holm: float, alpha: float, equivalence: Equivalence | None
) -> Finding:
    estimate = effect.estimate
    if estimate is None:
        return Finding(effect, tests)
    return Finding(
        effect,
        tests,
        interval=NO_INTERVAL if effect.obstacle else around(effect, estimate.half_width(alpha)),
        fixed_interval=around(effect, estimate.fixed.half_width(alpha)),
        level=1 - alpha,
        p=headline_p(effect),
        p_holm=p_holm,
        fixed_p=estimate.fixed.p(estimate.value).item(),
        equivalence=equivalence,
    )


def judged_so_far(effect: Effect, tests: int) -> Finding:
    """Under repeated looks the intervals are wider, and there is no p-value."""
    estimate = effect.estimate
    if estimate is None:
        return Finding(effect, tests)
    fixed = around(effect, estimate.fixed.anytime_half_width(effect.participants, tests))
    if effect.obstacle:
        return Finding(effect, tests, fixed_interval=fixed)
    interval = around(effect, estimate.anytime_half_width(effect.participants, tests))
    equivalence = None
    if effect.margin and (at_margin := effect.at_margin):
        half_width = at_margin.anytime_half_width(effect.participants, tests)
        equivalence = Equivalence(effect.margin, around(effect, half_width))
    return Finding(effect, tests, interval, fixed, equivalence=equivalence)


def equivalences(effects: Sequence[Effect]) -> list[Equivalence | None]:
    """Two one-sided tests for each effect that has a margin. They are a family of their own."""
    margins = {
        position: margin for position, effect in enumerate(effects) if (margin := effect.margin)
    }
    p_values = np.array([equivalence_p(effects[i], margin) for i, margin in margins.items()])
    found: list[Equivalence | None] = [None] * len(effects)
    for position, p_holm, alpha in zip(margins, holm(p_values), holm_alphas(p_values), strict=True):
        effect = effects[position]
        if at_margin := effect.at_margin:
            interval = around(effect, at_margin.half_width(2 * alpha))
            found[position] = Equivalence(
                effect.margin, interval, 1 - 2 * alpha, p_holm, len(margins)
            )
    return found


def equivalence_p(effect: Effect, margin: float) -> float:
    at_margin = effect.at_margin
    return float(at_margin.equivalence_p(margin).item()) if at_margin else math.nan


def around(effect: Effect, half_widths: np.ndarray) -> Interval:
    """A contrast of shares has a largest size, unless a baseline was taken off them."""
    half_width = half_widths.item()
    if not math.isfinite(half_width):
        return NO_INTERVAL
    largest = effect.contrast.size / 2
    limit = max(largest, abs(effect.value)) if effect.answers.binary else math.inf
    return Interval(max(effect.value - half_width, -limit), min(effect.value + half_width, limit))


def as_table(findings: Sequence[Finding]) -> pd.DataFrame:
    return pd.DataFrame(map(as_row, findings), columns=Row._fields).astype(NULLABLE)


def as_row(finding: Finding) -> Row:
    effect = finding.effect
    equivalence = finding.equivalence or Equivalence(math.nan, NO_INTERVAL)
    return Row(
        outcome=effect.answers.name,
        term=effect.contrast.term,
        contrast=effect.contrast.label,
        a=effect.contrast.a,
        b=effect.contrast.b,
        estimate=effect.value,
        ci_low=finding.interval.low,
        ci_high=finding.interval.high,
        level=finding.level,
        p=finding.p,
        p_holm=finding.p_holm,
        se=finding.se,
        df=finding.df,
        fixed_ci_low=finding.fixed_interval.low,
        fixed_ci_high=finding.fixed_interval.high,
        fixed_p=finding.fixed_p,
        equivalence_low=equivalence.interval.low,
        equivalence_high=equivalence.interval.high,
        equivalence_p=equivalence.p_holm,
        participants=effect.participants,
        items=effect.items,
        verdict=finding.verdict,
        sentence=finding.sentence,
    )
