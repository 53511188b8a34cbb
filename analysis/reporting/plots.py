"""The report's plots."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.reporting.axes import GREY_SERIES, INTERVAL_GAP, Scale, draw_intervals, scale_of
from analysis.reporting.line_plots import plot_change, plot_interaction, primary_changes
from analysis.reporting.ranking_plots import ranking_plots
from analysis.reporting.results import Results
from analysis.tables.answers import Answers
from explainers.common.figures import Draw, drawn, look

GROUPS_WIDTH = 0.5  # of the groups' points side by side, where blocks are 1 apart
CHANCE_HALF_WIDTH = 0.45

Plot = Callable[[Results, Figure], None]


def plots(results: Results) -> dict[str, Draw]:
    """The plots that these results have the data for, by name."""
    available = outcome_plots(results) if results.has_outcomes else {}
    available |= ranking_plots(results.rankings)
    return {name: partial(draw_with_notes, draw, results) for name, draw in available.items()}


def outcome_plots(results: Results) -> dict[str, Draw]:
    available: dict[str, Plot] = {}
    if results.groups["mean"].notna().any():
        available["groups"] = plot_groups
    if any(finding.verdict != "untestable" for finding in results.tests.primary):
        available["differences"] = plot_differences
    if len(results.answers.layout.factors) > 1 and not results.answers.included.empty:
        available["interaction"] = plot_interaction
    if any(not math.isnan(change.effect.value) for change in primary_changes(results)):
        available["change"] = plot_change
    if not results.details["curves"].empty:
        available["curves"] = plot_curves
    if not results.details["items"].empty:
        available["items"] = plot_items
    if not results.details["confidence"].empty:
        available["confidence"] = plot_confidence
    return {name: partial(plot, results) for name, plot in available.items()}


def plot_files(results: Results) -> dict[str, bytes]:
    return {
        f"{name}.{form}": drawn(draw, form)
        for name, draw in plots(results).items()
        for form in ["svg", "pdf"]
    }


def draw_with_notes(draw: Draw, results: Results, figure: Figure) -> None:
    draw(figure)
    if results.short_notes:
        figure.suptitle(". ".join(results.short_notes), fontweight="bold")


def group_label(cohort: str, variant: str, table: pd.DataFrame) -> str:
    """The cohort is named only if the table has several."""
    if table["cohort"].nunique() > 1:
        return f"{cohort}: {variant}"
    return variant


def plot_groups(results: Results, figure: Figure) -> None:
    """Each group's mean in total and, if there are several blocks, in each of them."""
    scale = scale_of(results.answers)
    axes = figure.subplots()
    groups = results.groups.dropna(subset="mean")
    means = groups.assign(block=None)
    if results.blocks["block"].nunique() > 1:
        means = pd.concat([results.blocks, means])
    positions, blocks = pd.factorize(means["block"], use_na_sentinel=False)
    means = means.assign(position=positions)

    for series, group in enumerate(groups.itertuples()):
        points = means[(means["cohort"] == group.cohort) & (means["variant"] == group.variant)]
        offset = GROUPS_WIDTH * ((series + 0.5) / len(groups) - 0.5)
        low, mean, high = scale.factor * points[["ci_low", "mean", "ci_high"]].to_numpy(float).T
        axes.errorbar(
            points["position"] + offset,
            mean,
            yerr=[mean - low, high - mean],
            linestyle="",
            label=f"{group_label(group.cohort, group.variant, groups)} (n = {group.participants})",
            **look(series),
        )
    draw_chance(axes, means)

    axes.set_xticks(range(len(blocks)), [block_label(block) for block in blocks])
    axes.set(ylabel=scale.label, xlim=(-0.5, len(blocks) - 0.5))
    if results.answers.binary:
        axes.set_ylim(-2, 102)
    figure.legend(loc="outside right center")


def block_label(block: str | None) -> str:
    if pd.isna(block):
        return "Total"
    return str(block).replace(" ", "\n", 1)


def draw_chance(axes: Axes, means: pd.DataFrame) -> None:
    chance = means.groupby("position")["chance"].mean().dropna().astype(float)
    if chance.empty:
        return
    axes.hlines(
        100 * chance,
        xmin=chance.index - CHANCE_HALF_WIDTH,
        xmax=chance.index + CHANCE_HALF_WIDTH,
        colors="grey",
        linestyles="dashed",
        label="Chance",
    )


def plot_differences(results: Results, figure: Figure) -> None:
    axes = figure.subplots()
    table = results.effects[results.effects["primary"]].dropna(subset="ci_low")
    figure.set_figheight(1.3 + 0.45 * len(table))
    factor = scale_of(results.answers).factor
    rows = np.arange(len(table))

    headline = factor * table[["ci_low", "estimate", "ci_high"]]
    fixed = factor * table[["fixed_ci_low", "estimate", "fixed_ci_high"]]
    if results.answers.has_items:
        above = rows - INTERVAL_GAP / 2
        below = rows + INTERVAL_GAP / 2
        draw_intervals(axes, headline, above, "Questions of this kind", series=0)
        draw_intervals(axes, fixed, below, "These very questions", series=GREY_SERIES)
    else:
        draw_intervals(axes, headline, rows, results.answers.name, series=0)

    axes.axvline(0, color="grey", linestyle="dashed")
    axes.set_yticks(rows, table["contrast"].str.replace(": ", ":\n"))
    label = "Difference (points)" if results.answers.binary else "Difference"
    axes.set(xlabel=label, ylim=(len(table) - 0.5, -0.5))
    figure.legend(loc="outside right center")


def plot_items(results: Results, figure: Figure) -> None:
    table = results.details["items"]
    ranks = table.groupby("item")["mean"].mean().rank(method="first")
    points = table.assign(x=table["item"].map(ranks))
    draw_variants(figure, results.dataset.trials, points, "Questions, lowest first", linestyle="")


def plot_confidence(results: Results, figure: Figure) -> None:
    table = results.details["confidence"]
    points = table.assign(x=table["confidence"])
    draw_variants(figure, results.dataset.trials, points, "Stated confidence", linestyle="-")


def draw_variants(
    figure: Figure, answers: Answers, points: pd.DataFrame, xlabel: str, linestyle: str
) -> None:
    """A series for each variant. `points` has variant, x and mean."""
    scale = scale_of(answers)
    axes = figure.subplots()
    for series, variant in enumerate(answers.variants):
        own = points[points["variant"] == variant]
        axes.plot(
            own["x"],
            scale.factor * own["mean"],
            linestyle=linestyle,
            markersize=4,
            label=variant,
            **look(series),
        )
    axes.set(xlabel=xlabel, ylabel=scale.label)
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside right center")


def plot_curves(results: Results, figure: Figure) -> None:
    """A panel for each block: the outcome after each correction."""
    blocks = results.details["curves"].groupby("block", sort=False)
    figure.set_figheight(3 * len(blocks))
    panels = figure.subplots(len(blocks), squeeze=False)[:, 0]
    for axes, (block, table) in zip(panels, blocks, strict=True):
        draw_curves(axes, block, table)


def draw_curves(axes: Axes, block: str, table: pd.DataFrame) -> None:
    is_accuracy = table["measure"].iloc[0] == "accuracy"
    scale = Scale(100, "Accuracy (%)") if is_accuracy else Scale(1, "Mean error")
    groups = table.groupby(["cohort", "variant"], sort=False)
    for series, ((cohort, variant), curve) in enumerate(groups):
        name = group_label(cohort, variant, table)
        style = look(series)
        checks = curve["checks"]
        low, mean, high = scale.factor * curve[["ci_low", "mean", "ci_high"]].to_numpy(float).T
        axes.fill_between(checks, low, high, color=style["color"], alpha=0.1, linewidth=0)
        axes.plot(
            checks,
            scale.factor * curve["oracle"],
            linestyle="dashed",
            fillstyle="none",
            label=f"{name}, simulated oracle",
            **style,
        )
        axes.plot(checks, mean, label=f"{name}, participants", **style)
    axes.set(xlabel="Attributes checked", ylabel=scale.label, title=block)
    axes.locator_params(axis="x", integer=True)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
