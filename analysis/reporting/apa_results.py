"""A results paragraph in APA style."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis.formats import MINUS, SMALLEST_P, bounded, decimals_for, in_words, level_text
from analysis.inference.changes import before_and_after
from analysis.inference.comparisons import Tests
from analysis.inference.intervals import Interval
from analysis.inference.verdicts import Finding
from analysis.tables.answers import Answers

SYMBOL = re.compile(r"\b(M|SD|d|n|p|t)(?= \$?[=<>]|\(\d)")  # APA style sets these in italics
MOST_FINDINGS = 30  # of one family; more would be no paragraph


@dataclass(frozen=True)
class Numbers:
    """Writes all of one outcome's numbers with the same decimals."""

    answers: Answers

    @cached_property
    def decimals(self) -> int:
        return max(decimals_for(self.answers.included["y"].std()), 2)

    def __call__(self, value: float) -> str:
        if self.answers.binary:
            return f"{100 * value:z.1f}".replace("-", MINUS)
        return f"{value:z.{self.decimals}f}".replace("-", MINUS)

    def mean(self, value: float) -> str:
        return f"M = {self(value)}{'%' if self.answers.binary else ''}"

    def difference(self, value: float) -> str:
        return f"{self(value)}{' percentage points' if self.answers.binary else ''}"

    def interval(self, interval: Interval, level: float) -> str:
        name = "confidence sequence" if math.isnan(level) else f"{level_text(level)} CI"
        return f"{name} [{self(interval.low)}, {self(interval.high)}]"


def paragraph(tests: Tests) -> str:
    primary, *others = tests.dataset.outcomes
    sentences = [*means(primary), *family(tests.primary)]
    for answers in others:
        own = [finding for finding in tests.secondary if finding.effect.answers is answers]
        sentences += [*means(answers), *family(own)]
    sentences += family(tests.changes) + family(tests.moderation)
    return " ".join(sentences)


def by_variant(answers: Answers) -> pd.DataFrame:
    """Over participants' own means."""
    people = answers.included.groupby(["variant", "participant"])["y"].mean().groupby("variant")
    return people.agg(["mean", "std", "size"]).reindex(answers.variants).dropna()


def means(answers: Answers) -> list[str]:
    write = Numbers(answers)
    names = {
        name: f" with {name}" if len(answers.variants) > 1 else "" for name in answers.variants
    }
    parts = [
        f"{write.mean(row['mean'])} (SD = {write(row['std'])}, n = {row['size']:,.0f}){names[name]}"
        for name, row in by_variant(answers).iterrows()
    ]
    if not parts:
        return []
    sentences = [f"For {answers.name}, the result was {in_words(parts)}."]
    phases = before_and_after(answers)
    openings = {"before": "At baseline it was", "adjusted": "Adjusted for the baseline, it was"}
    for column, opening in openings.items():
        parts = [write.mean(mean) + names[name] for name, mean in phases[column].dropna().items()]
        if parts:
            sentences.append(f"{opening} {in_words(parts)}.")
    return sentences


def family(findings: list[Finding]) -> list[str]:
    if len(findings) > MOST_FINDINGS:
        return [f"The {len(findings):,} contrasts are in the table."]
    return [sentence(finding) for finding in findings]


def sentence(finding: Finding) -> str:
    if finding.verdict == "untestable":
        reason = finding.effect.obstacle or "too few participants so far"
        return f"The {subject(finding)} could not be tested: {reason}."
    word = "clear" if finding.effect.answers.status.sequential else "significant"
    claim = f"was {word}, {direction(finding)}" if finding.is_clear else f"was not {word}"
    return f"The {subject(finding)} {claim}, {statistics(finding)}.{equivalence(finding)}"


def subject(finding: Finding) -> str:
    contrast = finding.effect.contrast
    outcome = finding.effect.answers.outcome
    sides = f"{contrast.b} vs. {contrast.a}"
    if contrast.over == "time":
        whose = f" with {contrast.scope}" if contrast.scope else ""
        return f"change in {outcome.quantity} from baseline{whose}"
    if contrast.over == "people":
        return f"moderation by {contrast.scope} ({sides}) of the effect {contrast.effect}"
    if contrast.effect:
        return f"{contrast.scope} interaction on {outcome.name} ({contrast.effect}, {sides})"
    if contrast.scope:
        return f"main effect of {contrast.scope} ({sides}) on {outcome.name}"
    return f"difference in {outcome.name} between {contrast.b} and {contrast.a}"


def direction(finding: Finding) -> str:
    contrast = finding.effect.contrast
    if contrast.over == "time":
        return "a rise" if finding.verdict == "higher" else "a fall"
    where = f"{contrast.preposition} {contrast.b}"
    if contrast.effect:
        sign = "positive" if finding.effect.value > 0 else "negative"
        return f"the effect being more {sign} {where}"
    return f"the mean being {finding.verdict} {where}"


def statistics(finding: Finding) -> str:
    effect = finding.effect
    write = Numbers(effect.answers)
    is_change = effect.contrast.over == "time"
    name = (
        "adjusted difference"
        if effect.answers.before is not None and not is_change
        else "difference"
    )
    parts = [
        f"{name} = {write.difference(effect.value)}",
        write.interval(finding.interval, finding.level),
    ]
    if not math.isnan(finding.p):
        df = f"{finding.df:.1f}".removesuffix(".0")
        parts.append(f"t({df}) = {two_decimals(effect.value / finding.se)}")
        parts.append(p_text(finding.p_holm, finding.tests))
    sds = by_variant(effect.answers)["std"].reindex(list(effect.contrast.coefficients))
    if not (is_change or effect.contrast.effect) and (sds > 0).all():
        parts.append(f"d = {two_decimals(effect.value / math.sqrt((sds**2).mean()))}")
    return ", ".join([*parts, f"n = {effect.participants:,}"])


def equivalence(finding: Finding) -> str:
    test = finding.equivalence
    if test is None:
        return ""
    write = Numbers(finding.effect.answers)
    evidence = write.interval(test.interval, test.level)
    if not math.isnan(test.p_holm):
        evidence += f", {p_text(test.p_holm, test.tests)}"
    claim = "established" if test.holds else "not established"
    margin = write.difference(test.margin)
    return f" Equivalence within \N{PLUS-MINUS SIGN}{margin} was {claim}, {evidence}."


def two_decimals(value: float) -> str:
    return f"{value:z.2f}".replace("-", MINUS)


def p_text(p: float, tests: int) -> str:
    name = "Holm-adjusted p" if tests > 1 else "p"
    if p > 1 - SMALLEST_P:
        return f"{name} > .999"
    return f"{name} < .001" if p < SMALLEST_P else f"{name} = {bounded(p, 3)}"
