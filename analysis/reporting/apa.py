"""A methods paragraph and a results paragraph in APA style. They say only what the table shows."""

import math
import re

import pandas as pd

from analysis.formats import MINUS, SMALLEST_P, amount, in_words, level_text
from analysis.inference.comparisons import Tests
from analysis.inference.intervals import Interval
from analysis.inference.verdicts import Finding
from analysis.reporting import notes, planned
from analysis.reporting.planned import PAST
from analysis.tables.answers import Answers
from analysis.tables.dataset import Dataset

SYMBOL = re.compile(r"\b(M|SD|n|p|t)(?= \$?[=<>]|\(\d)")  # APA style sets these in italics
MOST_FINDINGS = 30  # of one family; more would be no paragraph
REPEATED_LOOKS = (
    "Because the data could be looked at repeatedly, intervals were 99% confidence sequences, "
    "split over each family of tests, and no p values were computed."
)


def methods(dataset: Dataset, flow: pd.DataFrame, reliability: pd.DataFrame) -> str:
    status = dataset.primary.status
    outcomes = [answers.outcome for answers in dataset.outcomes]
    sentences = [
        *(f"[{note}.]" for note in notes.in_short(status)),
        participants(flow),
        planned.design(dataset.layout, PAST),
        questions(dataset.trials),
        planned.outcomes(outcomes, PAST),
        *(scale_sentence(*row) for row in reliability.dropna(subset="alpha").groupby("scale")),
        planned.comparisons(dataset.layout, dataset.contrasts, PAST),
        planned.estimator(dataset.layout, outcomes, PAST),
        planned.moderation(list(dataset.moderators), PAST),
        REPEATED_LOOKS if status.sequential else planned.correction(PAST),
    ]
    return " ".join(filter(None, sentences))


def participants(flow: pd.DataFrame) -> str:
    totals = flow.drop(columns="variant").sum()
    stage = "consented" if "consented" in totals else "answered"
    reasons = [
        f"{count:,} {name.removeprefix('excluded: ')}"
        for name, count in totals.items()
        if name.startswith("excluded: ")
    ]
    excluded = f" (excluded: {'; '.join(reasons)})" if reasons else ""
    return (
        f"Of {totals[stage]:,} participants who {stage}, {totals['analysed']:,} were "
        f"analyzed{excluded}."
    )


def questions(trials: Answers) -> str:
    table = trials.included
    if table.empty or not trials.has_items:
        return ""
    each = table.groupby("participant").size().median()
    return (
        f"For {trials.name}, the median participant gave {each:g} answers, and there were "
        f"{table['question'].nunique():,} different items."
    )


def scale_sentence(scale: str, rows: pd.DataFrame) -> str:
    figures = [f"Cronbach's \N{GREEK SMALL LETTER ALPHA} = {extent(rows['alpha'])}"]
    if rows["omega"].notna().all():
        figures.append(f"McDonald's \N{GREEK SMALL LETTER OMEGA} = {extent(rows['omega'])}")
    return f"The score for {scale} was the mean of its questions ({', '.join(figures)})."


def extent(values: pd.Series) -> str:
    return " to ".join(dict.fromkeys([bounded(values.min(), 2), bounded(values.max(), 2)]))


def bounded(value: float, decimals: int) -> str:
    """APA style drops the leading zero of a number that can't pass 1."""
    text = f"{abs(value):.{decimals}f}".removeprefix("0")
    return MINUS + text if value < 0 else text


def results(tests: Tests, cautions: list[str]) -> str:
    primary, *others = tests.dataset.outcomes
    sentences = [f"[{caution}]" for caution in cautions]
    sentences += [means(primary), *family(tests.primary)]
    sentences += [*map(means, others), *family(tests.secondary)]
    sentences += family(tests.changes) + family(tests.moderation)
    return " ".join(filter(None, sentences))


def means(answers: Answers) -> str:
    after = answers.included
    sentences = [means_of(after, answers, answers.name)]
    if answers.before is not None:
        variants = after[["participant", "variant"]].drop_duplicates()
        before = answers.before[["participant", "y"]].merge(variants)
        sentences.append(means_of(before, answers, f"its baseline, “{answers.outcome.baseline}”"))
    return " ".join(filter(None, sentences))


def means_of(table: pd.DataFrame, answers: Answers, name: str) -> str:
    """Over participants' own means."""
    people = table.groupby(["variant", "participant"])["y"].mean().groupby("variant")
    summary = people.agg(["mean", "std", "size"]).reindex(answers.variants).dropna()
    unit = "%" if answers.binary else ""
    parts = [
        f"M = {amount(row['mean'], answers.binary)}{unit} "
        f"(SD = {amount(row['std'], answers.binary)}, n = {row['size']:,.0f}) with {variant}"
        for variant, row in summary.iterrows()
    ]
    return f"For {name}, participants had {in_words(parts)}." if parts else ""


def family(findings: list[Finding]) -> list[str]:
    if len(findings) > MOST_FINDINGS:
        return [f"The {len(findings):,} contrasts are in the table."]
    return [finding_sentence(finding) for finding in findings]


def finding_sentence(finding: Finding) -> str:
    effect = finding.effect
    contrast = effect.contrast
    subject = finding.quantity + (f" ({contrast.scope})" if contrast.scope else "")
    subject = subject[0].upper() + subject[1:]
    higher = f"{contrast.preposition} {contrast.b}"
    lower = f"{contrast.preposition} {contrast.a}"
    if finding.verdict == "untestable":
        reason = effect.obstacle or "too few participants so far"
        return f"{subject} {higher} could not be compared with that {lower}: {reason}."
    if finding.is_clear:
        claim = f"was {finding.verdict} {higher} than {lower}"
    else:
        word = "clearly" if effect.answers.status.sequential else "significantly"
        claim = f"did not differ {word} {higher} from that {lower}"
    return f"{subject} {claim}, {statistics(finding)}.{equivalence(finding)}"


def statistics(finding: Finding) -> str:
    effect = finding.effect
    binary = effect.answers.binary
    is_adjusted = effect.answers.before is not None and effect.contrast.over != "time"
    name = "adjusted difference" if is_adjusted else "difference"
    size = f"{name} = {amount(effect.value, binary)}{' percentage points' if binary else ''}"
    interval = interval_text(finding.interval, finding.level, binary)
    if math.isnan(finding.p):
        return f"{size}, {interval}"
    t = f"{effect.value / finding.se:z.2f}".replace("-", MINUS)
    return f"{size}, {interval}, t({finding.df:.1f}) = {t}, {p_text(finding.p_holm, finding.tests)}"


def equivalence(finding: Finding) -> str:
    test = finding.equivalence
    if test is None:
        return ""
    binary = finding.effect.answers.binary
    evidence = interval_text(test.interval, test.level, binary)
    if not math.isnan(test.p_holm):
        evidence += f", two one-sided tests, {p_text(test.p_holm, finding.tests)}"
    claim = "was" if test.holds else "could not be shown to be"
    margin = f"\N{PLUS-MINUS SIGN}{amount(test.margin, binary)}"
    return f" The difference {claim} within {margin}, {evidence}."


def interval_text(interval: Interval, level: float, binary: bool) -> str:
    name = "confidence sequence" if math.isnan(level) else f"{level_text(level)} CI"
    return f"{name} [{amount(interval.low, binary)}, {amount(interval.high, binary)}]"


def p_text(p: float, tests: int) -> str:
    name = "Holm-adjusted p" if tests > 1 else "p"
    if p > 1 - SMALLEST_P:
        return f"{name} > .999"
    return f"{name} < .001" if p < SMALLEST_P else f"{name} = {bounded(p, 3)}"
