"""Results as titled tables of text, which HTML, LaTeX and the terminal each lay out."""

from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.formats import (
    NOTHING,
    Section,
    amount,
    p_statement,
    with_span,
    with_unit,
)
from analysis.inference.mixed import MixedModel
from analysis.reporting import ranking_sections
from analysis.reporting.decision_sections import decision_sections
from analysis.reporting.effect_sections import effect_sections, exploratory_effect_sections
from analysis.reporting.exploratory import detail_sections
from analysis.reporting.results import Results


def sections(results: Results) -> list[Section]:
    return main_sections(results) + exploratory_sections(results)


def main_sections(results: Results) -> list[Section]:
    rankings = ranking_sections.main_sections(results.rankings)
    if not results.has_outcomes:
        return [*rankings, who_took_part(results)]
    main = [group_means(results), *effect_sections(results)]
    if not results.baselines.empty:
        main.append(baselines(results))
    if results.secondary_groups:
        main.append(secondary_means(results))
    if not results.reliability.empty:
        main.append(reliability(results.reliability))
    main += decision_sections(results) + rankings
    main.append(who_took_part(results))
    kind = "Mixed model" if results.answers.has_items or results.answers.layout.within else "Model"
    main.append(mixed_model(results.mixed_model, f"{kind} of “{results.answers.outcome.measure}”"))
    return main


def exploratory_sections(results: Results) -> list[Section]:
    exploratory = []
    if results.has_outcomes:
        exploratory += exploratory_effect_sections(results) + detail_sections(results)
        if not results.details["timing"].empty:
            exploratory.append(mixed_model(results.time_model, "Mixed model of log seconds"))
    exploratory += ranking_sections.exploratory_sections(results.rankings)
    return [replace(section, exploratory=True) for section in exploratory]


def group_means(results: Results) -> Section:
    """The paper's Table 1. Cohorts and blocks get columns only where there are several."""
    groups = results.groups
    items_by_block = results.blocks.groupby("block", sort=False)["items"].max()
    blocks = list(items_by_block.index) if len(items_by_block) > 1 else []
    total_items = 0 if groups.empty else groups["items"].max()

    header = ["Cohort", "Variant", "Sample size"]
    header += [f"{block} ({items_by_block[block]})" for block in blocks]
    has_items = results.answers.has_items
    header.append(f"Total ({total_items})" if has_items else "Mean")
    rows = group_rows(results, blocks) + chance_rows(results, blocks)
    if groups["cohort"].nunique() <= 1:
        header = header[1:]
        rows = [row[1:] for row in rows]

    note = (
        "With 95% intervals that treat both participants and questions as samples. Overlap between "
        "them is no test: all variants share the luck of the questions."
    )
    if not has_items:
        note = "With 95% intervals over participants. Overlap between them is no test."
    figure = "interaction" if len(results.answers.layout.factors) > 1 else "groups"
    return Section(f"{results.answers.mean_label} by group", note, header, rows, figure)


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


def secondary_means(results: Results) -> Section:
    header = ["Outcome", "Cohort", "Variant", "Sample size", "Mean"]
    rows = [
        [answers.name, group.cohort, group.variant, str(group.participants)]
        + [mean_cell(group, answers.binary)]
        for answers, groups in zip(
            results.dataset.outcomes[1:], results.secondary_groups, strict=True
        )
        for group in groups.itertuples()
    ]
    if len({cohort for _, cohort, *_ in rows}) <= 1:
        header.remove("Cohort")
        rows = [[outcome, *rest] for outcome, _, *rest in rows]
    return Section("Secondary outcomes by group", "With 95% intervals.", header, rows)


def baselines(results: Results) -> Section:
    note = (
        "Among those who have both. The adjusted mean is what a variant's people would have "
        "had with an average baseline."
    )
    is_binary = {answers.name: answers.binary for answers in results.dataset.outcomes}
    rows = []
    for row in results.baselines.itertuples():
        means = [
            with_unit(mean, is_binary[row.outcome])
            for mean in [row.before, row.after, row.adjusted]
        ]
        rows.append([row.outcome, row.variant, str(row.participants), *means])
    header = ["Outcome", "Variant", "Sample size", "Before", "After", "Adjusted"]
    return Section("Means before and after", note, header, rows)


def reliability(table: pd.DataFrame) -> Section:
    note = (
        "Among those who answered every question. Cronbach's alpha has a 95% interval. McDonald's "
        "omega is missing with two questions, or where one factor doesn't fit, as with few people."
    )
    header = ["Scale", "Asked in", "Questions", "Sample size", "Alpha", "Omega"]
    rows = [
        [
            row.scale,
            ", ".join(filter(None, [row.block, row.variant])),
            str(row.questions),
            str(row.participants),
            with_span(row.alpha, row.alpha_low, row.alpha_high),
            amount(row.omega),
        ]
        for row in table.itertuples()
    ]
    return Section("Reliability of the scales", note, header, rows)


def who_took_part(results: Results) -> Section:
    note = ""
    if results.before_consent:
        started = results.before_consent["started"]
        declined = results.before_consent["declined"]
        note += f"{started} browsers opened the link (previews included) and {declined} declined"
        note += ", before any variant was assigned. " if results.has_outcomes else "."
    if results.dropout_p is not None:
        statement = p_statement(results.dropout_p)
        note += f"Fisher's exact test for unequal loss between variants: {statement}."
    flow = results.flow if results.has_outcomes else results.flow.drop(columns="variant")
    header = [str(name).capitalize() for name in flow.columns]
    rows = flow.astype(str).to_numpy().tolist()
    return Section("Who took part", note, header, rows)


def mixed_model(model: MixedModel, title: str) -> Section:
    if model.problem:
        return Section(title, f"No model was fitted: {model.problem}.")
    sds = ", ".join(f"{name} {amount(sd)}" for name, sd in model.sd.items())
    note = (
        f"{model.family.capitalize()}: {model.formula} (standard deviations: {sds}). "
        "It assumes more than the tests above do, so it carries no verdict."
    )
    rows = [
        [str(term.name), amount(term.estimate), amount(term.se)]
        for term in model.terms.itertuples()
    ]
    return Section(title, note, ["Term", "Estimate", "Standard error"], rows)
