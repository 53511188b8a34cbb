"""The report as titled tables of text, which HTML, LaTeX and the terminal each lay out."""

from typing import Any

import pandas as pd

from analysis.formats import NOTHING, Section, amount, p_value, span, with_span
from analysis.inference.mixed import MixedModel
from analysis.reporting.exploratory import DETAILS
from analysis.reporting.report import Report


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
    if pd.notna(chances).any():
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
        f"{report.answers.measure} by group",
        "With 95% intervals that treat both participants and questions as samples. Overlap between "
        "them is no test: all variants share the luck of the questions.",
        [*header, f"Total ({report.groups['items'].max() if len(rows) else 0})"],
        rows,
        "groups",
    )


def differences(report: Report, table: pd.DataFrame, title: str, figure: str = "") -> Section:
    binary, final = report.answers.binary, not report.answers.sequential
    several = final and len(table) > 1
    interval = "95% interval" if final else "Always-valid interval"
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
