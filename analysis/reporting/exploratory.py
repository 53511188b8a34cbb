"""The report's exploratory sections, one for each of its details."""

from typing import Any

import pandas as pd

from analysis.formats import Section, amount, span, with_span
from analysis.reporting.report import Report

MOST_ITEMS = 60


def described(
    title: str, note: str, header: list[str], rows: list[list[Any]], figure: str = ""
) -> Section:
    return Section(title, note, header, [[str(cell) for cell in row] for row in rows], figure, True)


def curves(report: Report, table: pd.DataFrame) -> Section:
    rows = [
        [r.block, r.cohort, r.variant, r.checks, r.measure]
        + [
            with_span(r.mean, r.ci_low, r.ci_high, r.measure == "accuracy"),
            with_span(r.oracle, None, None, r.measure == "accuracy"),
        ]
        for r in table.itertuples()
    ]
    note = (
        "The model's outcome before any check (0) and after each. Whoever stopped early stays "
        "at their "
        "last value. The oracle is simulated: it is always right, and checks the suggested "
        "attributes, "
        "or random ones where there are none."
    )
    header = [
        "Block",
        "Cohort",
        "Variant",
        "Checks",
        "Measure",
        "With participants",
        "With the oracle",
    ]
    return described("Before and after corrections", note, header, rows, "curves")


def corrections(report: Report, table: pd.DataFrame) -> Section:
    note = (
        "A helpful check puts right an attribute that the model had wrong. A harmful one does "
        "the reverse."
    )
    header = [
        "Block",
        "Cohort",
        "Variant",
        "Checks",
        "Helpful",
        "Harmful",
        "Can't tell",
        "Questions",
    ]
    return described("Helpful and harmful corrections", note, header, table.to_numpy().tolist())


def detection(report: Report, table: pd.DataFrame) -> Section:
    note = (
        f"Means over participants, with 95% intervals on these very questions. The signal is "
        f"“{table['signal'].iloc[0]}”. A d\N{PRIME} of 0 is guessing; a criterion above 0 is a "
        "reluctance to give that answer."
    )
    rows = [
        [
            r.variant,
            with_span(r.d_prime, r.d_prime_low, r.d_prime_high),
            with_span(r.criterion, r.criterion_low, r.criterion_high),
        ]
        for r in table.itertuples()
    ]
    return described("Sensitivity and bias", note, ["Variant", "d\N{PRIME}", "Criterion"], rows)


def confusion(report: Report, table: pd.DataFrame) -> Section:
    wide = (
        table.set_index(["variant", "truth", "answer"])["count"]
        .unstack(fill_value=0)
        .loc[table["variant"].unique()]
    )
    header = ["Variant", "Right answer", *(f"Said {answer}" for answer in wide.columns)]
    return described("Confusion matrices", "", header, wide.reset_index().to_numpy().tolist())


def items(report: Report, table: pd.DataFrame) -> Section:
    wide = table.set_index(["item", "variant"])["mean"].unstack()
    wide = wide[[name for name in report.answers.variants if name in wide]]
    wide = wide.loc[wide.mean(axis=1).sort_values(kind="stable").index[:MOST_ITEMS]]
    rows = [
        [item, *(with_span(v, None, None, report.answers.binary) for v in row)]
        for item, row in wide.iterrows()
    ]
    note = f"{report.answers.measure}, lowest first."
    note += f" Only the first {MOST_ITEMS} are listed." * (table["item"].nunique() > MOST_ITEMS)
    return described("Question difficulty", note, ["Item", *wide.columns], rows, "items")


def timing(report: Report, table: pd.DataFrame) -> Section:
    rows = [
        [r.variant, amount(r.median), span(r.lower_quartile, r.upper_quartile)]
        for r in table.itertuples()
    ]
    return described(
        "Time on task", "Seconds for one question.", ["Variant", "Median", "Middle half"], rows
    )


def confidence(report: Report, table: pd.DataFrame) -> Section:
    rows = [
        [
            r.variant,
            f"{r.confidence:g}",
            r.answers,
            with_span(r.mean, None, None, report.answers.binary),
        ]
        for r in table.itertuples()
    ]
    header = ["Variant", "Confidence", "Answers", report.answers.measure]
    return described(
        f"Confidence against {report.answers.measure.lower()}", "", header, rows, "confidence"
    )


def agreement(report: Report, table: pd.DataFrame) -> Section:
    rows = [
        [r.variant, with_span(r.agreement, None, None, True), amount(r.alpha)]
        for r in table.itertuples()
    ]
    note = "How often two participants gave a question the same answer. An alpha of 0 is chance."
    return described("Agreement", note, ["Variant", "Same answer", "Krippendorff's alpha"], rows)


DETAILS = {
    f.__name__: f
    for f in [curves, corrections, detection, confusion, items, timing, confidence, agreement]
}
