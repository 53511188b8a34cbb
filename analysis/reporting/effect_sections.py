"""A section for each family of tests."""

from dataclasses import replace

import pandas as pd

from analysis.formats import Section, amount, level_text, p_value, span
from analysis.inference.strata import uses_strata
from analysis.inference.verdicts import Finding
from analysis.plan import FEWEST_IN_A_STRATUM, STRATUM
from analysis.reporting.results import Results

TWO_INTERVALS = (
    "The first interval speaks of people and questions of this kind, which is what papers claim. "
    "The second holds only for these very questions. Variants are compared question by question "
    "within cohorts; a cohort with fewer than two people in one of them is left out."
)
STRATIFIED = (
    "Questions of this kind have the same mix of strata as these: in a study of decisions, the AI "
    "is right just as often."
)
TOO_FEW_IN_A_STRATUM = (
    f"With under {FEWEST_IN_A_STRATUM} questions in a stratum, such as the AI's errors, other "
    "questions may come in any mix, which makes the intervals for them wide."
)
PAIRED = "Differences within people are paired, among those who answered in each variant compared."
ADJUSTED = "Where an outcome has a baseline, differences are adjusted for each person's own."
PRACTICE = (
    "Paired, over questions that were asked at both times. A change may be practice alone: only "
    "the differences between variants speak of what was shown."
)
FEWER_PEOPLE = (
    "A comparison uses only the questions that each of its variants had, and the people who "
    "answered those, so it can differ from the gap between the groups' means."
)
CORRECTED = (
    "The intervals follow Holm's correction for the tests in this table, so they leave out zero "
    "just when the Holm p is below 0.05."
)


def effect_sections(results: Results) -> list[Section]:
    tests = results.tests
    everyone = results.tests_without_exclusions
    is_factorial = len(results.dataset.layout.factors) > 1
    title = "Effects of the factors" if is_factorial else "Differences between variants"
    if len(results.answers.variants) == 1:
        title = "Change from the baseline"
    changes = table("Change from the baseline", tests.changes, PRACTICE, names_outcome=True)
    figure = "change" if len(results.answers.variants) == 1 else "differences"
    sections = [
        replace(table(title, tests.primary, method_note(tests.primary)), figure=figure),
        table("The same, with nobody excluded", everyone.primary if everyone else []),
        table(
            "Effects on secondary outcomes",
            tests.secondary,
            method_note(tests.secondary),
            names_outcome=True,
        ),
        equivalence(tests.primary + tests.secondary),
        replace(changes, figure="change"),
        table(
            "Moderators",
            tests.moderation,
            "How much an effect differs between kinds of participant. Nobody was assigned their "
            "kind, so it needn't be the cause.",
        ),
    ]
    return [section for section in sections if section.rows]


def exploratory_effect_sections(results: Results) -> list[Section]:
    tests = results.tests
    sections = [
        table("Do effects differ between cohorts?", tests.cohort_differences),
        table(
            "Effects for each kind of participant",
            tests.in_each_kind,
            "An effect that is clear for one kind and not for another is no proof of a difference.",
        ),
        table("Every pair of variants", [] if tests.pairs_are_primary else tests.pairs),
    ]
    return [section for section in sections if section.rows]


def on_strata(table: pd.DataFrame) -> str:
    if uses_strata(table):
        return STRATIFIED
    return TOO_FEW_IN_A_STRATUM if table[STRATUM].nunique() > 1 else ""


def method_note(findings: list[Finding]) -> str:
    outcomes = [finding.effect.answers for finding in findings]
    notes = {
        TWO_INTERVALS: any(answers.has_items for answers in outcomes),
        **{on_strata(answers.included): True for answers in outcomes},
        PAIRED: any(answers.layout.within for answers in outcomes),
        ADJUSTED: any(each.before is not None and len(each.variants) > 1 for each in outcomes),
    }
    return " ".join(note for note, applies in notes.items() if note and applies)


def table(
    title: str, findings: list[Finding], note: str = "", names_outcome: bool = False
) -> Section:
    if not findings:
        return Section(title)
    outcomes = [finding.effect.answers for finding in findings]
    all_binary = all(answers.binary for answers in outcomes)
    is_final = not outcomes[0].status.sequential
    is_corrected = is_final and len(findings) > 1
    has_items = any(answers.has_items for answers in outcomes)
    interval = (
        "Interval" if is_corrected else "95% interval" if is_final else "Always-valid interval"
    )
    sizes = {finding.effect.participants for finding in findings}
    sizes.add(outcomes[0].included["participant"].nunique())
    rows = [cells(finding, with_unit=not all_binary) for finding in findings]
    headings = {
        "outcome": "Outcome" if names_outcome else "",
        "contrast": "Comparison",
        "people": "People" if len(sizes) > 1 else "",
        "difference": "Difference (points)" if all_binary else "Difference",
        "interval": interval,
        "level": "Level" if is_corrected else "",
        "p": "p" if is_final else "",
        "p_holm": "p (Holm)" if is_corrected else "",
        "fixed_interval": "On these very questions" if has_items else "",
        "fixed_p": "p, on these" if has_items and is_final else "",
    }
    shown = {key: heading for key, heading in headings.items() if heading}
    note = f"{note} {CORRECTED}".strip() if is_corrected else note
    if "people" in shown:
        note = f"{note} {FEWER_PEOPLE}".strip()
    return Section(title, note, list(shown.values()), [[row[key] for key in shown] for row in rows])


def cells(finding: Finding, with_unit: bool) -> dict[str, str]:
    effect = finding.effect
    binary = effect.answers.binary
    fixed = finding.fixed_interval
    unit = " points" if binary and with_unit else ""
    return {
        "outcome": effect.answers.name,
        "contrast": effect.contrast.label,
        "people": str(effect.participants),
        "difference": amount(effect.value, binary, signed=True) + unit,
        "interval": span(finding.interval.low, finding.interval.high, binary, signed=True),
        "level": level_text(finding.level),
        "p": p_value(finding.p),
        "p_holm": p_value(finding.p_holm),
        "fixed_interval": span(fixed.low, fixed.high, binary, signed=True),
        "fixed_p": p_value(finding.fixed_p),
    }


def equivalence(findings: list[Finding]) -> Section:
    note = (
        "Two one-sided tests of whether a difference is smaller than the least that matters, "
        "corrected within the primary and within the secondary outcomes. It is if the whole "
        "interval lies inside the margin."
    )
    header = ["Outcome", "Comparison", "Margin", "Interval", "Level", "p", "Equivalent"]
    rows = []
    for finding in findings:
        if test := finding.equivalence:
            answers = finding.effect.answers
            rows.append(
                [
                    answers.name,
                    finding.effect.contrast.label,
                    f"\N{PLUS-MINUS SIGN}{finding.size(test.margin)}",
                    span(test.interval.low, test.interval.high, answers.binary, signed=True),
                    level_text(test.level),
                    p_value(test.p_holm),
                    "yes" if test.holds else "not shown",
                ]
            )
    return Section("Equivalence", note, header, rows)
