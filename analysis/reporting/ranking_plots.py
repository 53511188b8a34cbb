"""The leaderboard and the win matrix as plots."""

import textwrap
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from analysis.formats import amount
from analysis.rankings.matrix import matrix_of
from analysis.rankings.ranking import Ranking
from analysis.reporting.axes import GREY_SERIES, INTERVAL_GAP, draw_intervals
from analysis.reporting.ranking_sections import figure_name, has_matrix, these_raters
from explainers.common.figures import Draw

NAME_WIDTH = 32  # characters on a line
MOST_WRITTEN = 12  # systems whose matrix has room for numbers
MOST_TICKS = 25


def ranking_plots(rankings: list[Ranking]) -> dict[str, Draw]:
    available: dict[str, Draw] = {}
    for position, ranking in enumerate(rankings):
        if ranking.systems[ranking.measure].notna().any():
            available[figure_name("leaderboard", position)] = partial(plot_leaderboard, ranking)
        if has_matrix(ranking):
            available[figure_name("matrix", position)] = partial(plot_matrix, ranking)
    return available


def wrapped(name: str) -> str:
    """On two lines at most. A longer name loses its middle, as versions differ at the end."""
    lines = textwrap.wrap(name, NAME_WIDTH)
    if len(lines) > 2:
        gap = "..." if len(name) > 2 * NAME_WIDTH else ""
        lines = [name[:NAME_WIDTH] + gap, name[NAME_WIDTH:][-NAME_WIDTH:]]
    return "\n".join(lines)


def row_height(labels: list[str]) -> float:
    """In inches."""
    return 0.32 if any("\n" in label for label in labels) else 0.18


def plot_leaderboard(ranking: Ranking, figure: Figure) -> None:
    table = ranking.systems
    labels = [wrapped(name) for name in table["system"]]
    figure.set_figheight(1.6 + (row_height(labels) + 0.08) * len(table))
    axes = figure.subplots()
    rows = np.arange(len(table))
    general = table[["ci_low", ranking.measure, "ci_high"]]
    fixed = table[["fixed_ci_low", ranking.measure, "fixed_ci_high"]]
    if table["ci_low"].notna().any():
        draw_intervals(axes, general, rows - INTERVAL_GAP / 2, "For raters of this kind", series=0)
    draw_intervals(axes, fixed, rows + INTERVAL_GAP / 2, these_raters(ranking), GREY_SERIES)
    for row in rows[table[ranking.measure].isna()]:
        axes.text(0.5, row, "no strength", ha="center", transform=axes.get_yaxis_transform())

    name = "Strength in log-odds" if ranking.is_comparison else "Mean rating"
    if table["fixed_ci_low"].notna().any():
        name += ", with 95% intervals"
        figure.legend(loc="outside lower center", ncols=2)
    axes.set_yticks(rows, labels)
    axes.grid(axis="y", color="0.92")
    axes.set(xlabel=name, ylim=(len(table) - 0.5, -0.5), title=ranking.judgements.label)


def plot_matrix(ranking: Ranking, figure: Figure) -> None:
    """Darker is better for the row's system, so it reads the same in grey."""
    cells = matrix_of(ranking)
    count = len(cells.systems)
    labels = [f"{place}. {wrapped(name)}" for place, name in enumerate(cells.systems, 1)]
    is_written = count <= MOST_WRITTEN
    side = max(0.42 if is_written else 0, row_height(labels)) * count
    figure.set_size_inches(max(6.5, 3.6 + min(side, 0.5 * count, 8)), 1.6 + max(side, 1))
    axes = figure.subplots()

    if ranking.is_comparison:
        values = 100 * cells.values
        low, high, legend = 0, 100, "The row's win rate (%)"
    else:
        values = cells.values
        high = np.nanmax(np.abs(values), initial=1e-9)
        low, legend = -high, "The row's lead in rating"
    axes.patch.set(hatch="///", edgecolor="0.8")  # shows where there is no value
    edges = np.arange(count + 1) - 0.5
    mesh = axes.pcolormesh(edges, edges, values, cmap="Blues", vmin=low, vmax=high)
    mesh.set_rasterized(not is_written)
    figure.colorbar(mesh, label=legend, aspect=max(10, count))

    is_dark = values > low + 0.6 * (high - low)
    if is_written:
        for row, column in np.argwhere(~np.isnan(values)):
            value = values[row, column]
            text = f"{value:.0f}" if ranking.is_comparison else amount(value)
            text += "*" if cells.is_clear[row, column] else ""
            colour = "white" if is_dark[row, column] else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour)
    else:
        rows, columns = np.nonzero(cells.is_clear)
        colours = np.where(is_dark[rows, columns], "white", "black").tolist()
        axes.scatter(
            columns,
            rows,
            s=min(30, 1500 / count),
            c=colours,
            marker="*",
            linewidths=0,
            rasterized=True,
        )

    ticks = np.arange(0, count, -(-count // MOST_TICKS))
    axes.set_xticks(ticks, ticks + 1)
    axes.set_yticks(range(count), labels)
    what = "strength" if ranking.is_comparison else "rating"
    axes.set(
        xlabel=f"Against this system (* a clear difference in {what})",
        ylim=(count - 0.5, -0.5),
        title=ranking.judgements.label,
    )
