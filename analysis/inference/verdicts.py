"""What a comparison shows, in one word and in one plain sentence."""

import math
from typing import Literal

from analysis.formats import amount, p_statement, span
from analysis.inference.pairs import Comparison
from analysis.plan import ALPHA
from analysis.tables.answers import Answers

UNINFORMATIVE = 0.25  # an interval for accuracy that is wider than this rules out very little

Verdict = Literal["untestable", "unclear", "higher", "lower"]


def verdict_on(comparison: Comparison, p_holm: float, answers: Answers) -> Verdict:
    interval = comparison.headline.interval
    if math.isnan(interval.low):
        return "untestable"
    excludes_zero = interval.low > 0 or interval.high < 0
    is_clear = excludes_zero if answers.sequential else p_holm < ALPHA
    if not is_clear:
        return "unclear"
    return "higher" if comparison.difference > 0 else "lower"


def sentence_on(comparison: Comparison, p_holm: float, answers: Answers) -> str:
    verdict = verdict_on(comparison, p_holm, answers)
    subject = f"{comparison.b} against {comparison.a}"
    if verdict == "untestable":
        reason = comparison.obstacle or "too few participants to tell so far"
        return f"{subject}: {reason}."

    binary = answers.binary
    outcome = "accuracy" if answers.is_accuracy else answers.outcome
    unit = " points" if binary else ""
    interval = comparison.headline.interval
    bounds = span(interval.low, interval.high, binary, signed=True) + unit
    evidence = describe_evidence(bounds, p_holm, answers)
    if verdict != "unclear":
        size = amount(abs(comparison.difference), binary) + unit
        return f"{subject}: {outcome} is {size} {verdict} with {comparison.b} ({evidence})."
    if binary and interval.high - interval.low > UNINFORMATIVE:
        return f"{subject}: too few participants or questions to tell ({evidence})."
    return f"{subject}: no clear difference in {outcome}, which isn't proof of none ({evidence})."


def describe_evidence(bounds: str, p_holm: float, answers: Answers) -> str:
    if answers.sequential:
        return f"interval {bounds}, which allows for repeated looks"
    if len(answers.variants) > 2:
        return f"95% interval {bounds}, Holm-adjusted {p_statement(p_holm)}"
    return f"95% interval {bounds}, {p_statement(p_holm)}"
