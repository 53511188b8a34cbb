"""The report as titled tables of text, which HTML, LaTeX and the terminal each lay out."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from analysis.formats import NOTHING, amount, p_value, span, with_span
from analysis.mixed import MixedModel
from analysis.report import Report

MOST_ITEMS = 60


@dataclass(frozen=True)
class Section:
    title: str
    note: str = ""
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    figure: str = ""  # the name of a plot that goes with it
    exploratory: bool = False


def sections(report: Report) -> list[Section]:
    found = [table_one(report)]
    if len(report.comparisons):
        found.append(
            differences(report, report.comparisons, "Differences between variants", "differences")
        )
    if len(report.without_exclusions):
        found.append(
            differences(report, report.without_exclusions, "The same, with nobody excluded")
        )
    found += [flow(report), mixed(report.mixed_model, f"Mixed model of “{report.answers.outcome}”")]
    found += [
        describe(report, report.details[name])
        for name, describe in DETAILS.items()
        if len(report.details[name])
    ]
    if len(report.details["timing"]):
        found.append(mixed(report.time_model, "Mixed model of log seconds", exploratory=True))
    return found


def measure(report: Report) -> str:
    name = report.answers.outcome
    return "Accuracy" if name.lower() == "correct" else f"Mean {name}"


def table_one(report: Report) -> Section:
    binary, blocks = report.answers.binary, report.blocks
    sizes = blocks.groupby("block", sort=False)["items"].max()
    sizes = sizes if len(sizes) > 1 else sizes[:0]
    cells = {(b.cohort, b.variant, b.block): b for b in blocks.itertuples()}
    cohorts = report.groups["cohort"].nunique() > 1

    def cell(row: Any) -> str:
        return NOTHING if row is None else with_span(row.mean, row.ci_low, row.ci_high, binary)

    rows = [
        [*[str(g.cohort)] * cohorts, str(g.variant), str(g.participants)]
        + [cell(cells.get((g.cohort, g.variant, block))) for block in sizes.index]
        + [cell(g)]
        for g in report.groups.itertuples()
    ]
    chances = [
        *blocks.groupby("block")["chance"].mean()[sizes.index],
        report.groups["chance"].mean(),
    ]
    if pd.notna(chances[-1]):
        rows.append(
            [*[""] * cohorts, "Chance", "", *(with_span(c, None, None, True) for c in chances)]
        )
    header = [
        *["Cohort"] * cohorts,
        "Variant",
        "Sample size",
        *(f"{b} ({n})" for b, n in sizes.items()),
    ]
    return Section(
        f"{measure(report)} by group",
        "With 95% intervals that treat both participants and questions as samples. Overlap between "
        "them is no test: all variants share the luck of the questions.",
        [*header, f"Total ({report.groups['items'].max() if len(rows) else 0})"],
        rows,
        "groups",
    )


def differences(report: Report, table: pd.DataFrame, title: str, figure: str = "") -> Section:
    binary, final = report.answers.binary, not report.answers.recruiting
    several, interval = final and len(table) > 1, "95% interval" if final else "Interim interval"
    header = ["Comparison", "Difference" + " (points)" * binary, interval, *["p"] * final]
    header += [*["p (Holm)"] * several, "On these very questions", *["p, on these"] * final]
    rows = [
        [
            f"{c.b} \N{MINUS SIGN} {c.a}",
            amount(c.difference, binary, True),
            span(c.ci_low, c.ci_high, binary, True),
        ]
        + [p_value(c.p)] * final
        + [p_value(c.p_holm)] * several
        + [span(c.fixed_ci_low, c.fixed_ci_high, binary, True)]
        + [p_value(c.fixed_p)] * final
        for c in table.itertuples()
    ]
    note = (
        "The first interval speaks of people and questions of this kind, which is what "
        "papers claim. "
        "The second holds only for these very questions. Variants are compared question by "
        "question "
        "within cohorts; a cohort with fewer than two people in either is left out."
    )
    return Section(
        title,
        note + " Only the column marked Holm allows for there being several comparisons." * several
        if figure
        else "",
        header,
        rows,
        figure,
    )


def flow(report: Report) -> Section:
    p = report.dropout_p
    note = (
        ""
        if p is None
        else f"Fisher's exact test for unequal loss between variants: p {p_value(p, True)}."
    )
    if early := report.before_consent:
        note = (
            f"{early['started']} browsers opened the link (previews included) and "
            f"{early['declined']} declined, before any variant was assigned. {note}"
        )
    header = [str(name).capitalize() for name in report.flow.columns]
    return Section("Who took part", note, header, report.flow.astype(str).to_numpy().tolist())


def mixed(model: MixedModel, title: str, exploratory: bool = False) -> Section:
    if model.problem:
        return Section(title, f"No model was fitted: {model.problem}.", exploratory=exploratory)
    spreads = ", ".join(f"{name} {amount(sd)}" for name, sd in model.sd.items())
    note = (
        f"{model.family.capitalize()}, with crossed random intercepts (standard deviations: "
        f"{spreads}). "
        "It assumes that a variant has the same effect on every question, so it carries no verdict."
    )
    rows = [[str(t.name), amount(t.estimate), amount(t.se)] for t in model.terms.itertuples()]
    return Section(
        title, note, ["Term", "Estimate", "Standard error"], rows, exploratory=exploratory
    )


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
    note = f"{measure(report)}, lowest first."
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
    header = ["Variant", "Confidence", "Answers", measure(report)]
    return described(
        f"Confidence against {measure(report).lower()}", "", header, rows, "confidence"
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
