"""Results as titled tables of text, which HTML, LaTeX and the terminal each lay out."""

from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.formats import (
    MINUS,
    NOTHING,
    Section,
    amount,
    p_statement,
    p_value,
    span,
    with_span,
    with_unit,
)
from analysis.inference.mixed import MixedModel
from analysis.reporting.exploratory import detail_sections
from analysis.reporting.results import Results
from analysis.tables.answers import Answers


def sections(results: Results) -> list[Section]:
    return main_sections(results) + exploratory_sections(results)


def main_sections(results: Results) -> list[Section]:
    main = [group_means(results)]
    if not results.comparisons.empty:
        main.append(differences(results))
    if not results.without_exclusions.empty:
        main.append(differences_without_exclusions(results))
    main.append(who_took_part(results))
    main.append(mixed_model(results.mixed_model, f"Mixed model of “{results.answers.outcome}”"))
    return main


def exploratory_sections(results: Results) -> list[Section]:
    exploratory = detail_sections(results)
    if not results.details["timing"].empty:
        exploratory.append(mixed_model(results.time_model, "Mixed model of log seconds"))
    return [replace(section, exploratory=True) for section in exploratory]


def group_means(results: Results) -> Section:
    """The paper's Table 1. Cohorts and blocks get columns only where there are several."""
    groups = results.groups
    items_by_block = results.blocks.groupby("block", sort=False)["items"].max()
    blocks = list(items_by_block.index) if len(items_by_block) > 1 else []
    total_items = 0 if groups.empty else groups["items"].max()

    header = ["Cohort", "Variant", "Sample size"]
    header += [f"{block} ({items_by_block[block]})" for block in blocks]
    header.append(f"Total ({total_items})")
    rows = group_rows(results, blocks) + chance_rows(results, blocks)
    if groups["cohort"].nunique() <= 1:
        header = header[1:]
        rows = [row[1:] for row in rows]

    note = (
        "With 95% intervals that treat both participants and questions as samples. Overlap between "
        "them is no test: all variants share the luck of the questions."
    )
    return Section(f"{results.answers.mean_label} by group", note, header, rows, figure="groups")


def group_rows(results: Results, blocks: list[str]) -> list[list[str]]:
    binary = results.answers.binary
    block_cells = {
        (part.cohort, part.variant, part.block): mean_cell(part, binary)
        for part in results.blocks.itertuples()
    }
    rows = []
    for group in results.groups.itertuples():
        row = [str(group.cohort), str(group.variant), str(group.participants)]
        row += [block_cells.get((group.cohort, group.variant, block), NOTHING) for block in blocks]
        row.append(mean_cell(group, binary))
        rows.append(row)
    return rows


def mean_cell(summary: Any, binary: bool) -> str:
    return with_span(summary.mean, summary.ci_low, summary.ci_high, binary)


def chance_rows(results: Results, blocks: list[str]) -> list[list[str]]:
    """One row with the accuracy of guessing, or none if that is unknown."""
    by_block = results.blocks.groupby("block")["chance"].mean()
    chances = [by_block[block] for block in blocks]
    chances.append(results.groups["chance"].mean())
    if pd.isna(chances).all():
        return []
    cells = [with_unit(chance, percent=True) for chance in chances]
    return [["", "Chance", "", *cells]]


def differences(results: Results) -> Section:
    note = (
        "The first interval speaks of people and questions of this kind, which is what papers "
        "claim. The second holds only for these very questions. Variants are compared question by "
        "question within cohorts; a cohort with fewer than two people in either is left out."
    )
    if shows_holm(results.answers):
        note += " Only the column marked Holm allows for there being several comparisons."
    title = "Differences between variants"
    section = comparison_section(title, results.comparisons, results.answers)
    return replace(section, note=note, figure="differences")


def differences_without_exclusions(results: Results) -> Section:
    title = "The same, with nobody excluded"
    return comparison_section(title, results.without_exclusions, results.answers)


def comparison_section(title: str, comparisons: pd.DataFrame, answers: Answers) -> Section:
    rows = [comparison_cells(comparison, answers) for comparison in comparisons.itertuples()]
    return Section(title, header=list(rows[0]), rows=[list(row.values()) for row in rows])


def comparison_cells(comparison: Any, answers: Answers) -> dict[str, str]:
    """One row, by the headings of its columns."""
    binary = answers.binary
    cells = {"Comparison": f"{comparison.b} {MINUS} {comparison.a}"}
    difference_heading = "Difference (points)" if binary else "Difference"
    cells[difference_heading] = amount(comparison.difference, binary, signed=True)
    interval = span(comparison.ci_low, comparison.ci_high, binary, signed=True)
    fixed_interval = span(comparison.fixed_ci_low, comparison.fixed_ci_high, binary, signed=True)
    if answers.sequential:
        cells["Always-valid interval"] = interval
        cells["On these very questions"] = fixed_interval
        return cells
    cells["95% interval"] = interval
    cells["p"] = p_value(comparison.p)
    if shows_holm(answers):
        cells["p (Holm)"] = p_value(comparison.p_holm)
    cells["On these very questions"] = fixed_interval
    cells["p, on these"] = p_value(comparison.fixed_p)
    return cells


def shows_holm(answers: Answers) -> bool:
    return len(answers.variants) > 2 and not answers.sequential


def who_took_part(results: Results) -> Section:
    note = ""
    if results.before_consent:
        started = results.before_consent["started"]
        declined = results.before_consent["declined"]
        note += (
            f"{started} browsers opened the link (previews included) and {declined} declined, "
            "before any variant was assigned. "
        )
    if results.dropout_p is not None:
        statement = p_statement(results.dropout_p)
        note += f"Fisher's exact test for unequal loss between variants: {statement}."
    header = [str(name).capitalize() for name in results.flow.columns]
    rows = results.flow.astype(str).to_numpy().tolist()
    return Section("Who took part", note, header, rows)


def mixed_model(model: MixedModel, title: str) -> Section:
    if model.problem:
        return Section(title, f"No model was fitted: {model.problem}.")
    sds = ", ".join(f"{name} {amount(sd)}" for name, sd in model.sd.items())
    note = (
        f"{model.family.capitalize()}, with crossed random intercepts "
        f"(standard deviations: {sds}). "
        "It assumes that a variant has the same effect on every question, so it carries no verdict."
    )
    rows = [
        [str(term.name), amount(term.estimate), amount(term.se)]
        for term in model.terms.itertuples()
    ]
    return Section(title, note, ["Term", "Estimate", "Standard error"], rows)
