"""Writes the tables of `replication`, and a figure for each."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from explainers.common.figures import drawn, look

Panel = Callable[[pd.DataFrame, Axes], None]


def plot_merit(rows: pd.DataFrame, axes: Axes) -> None:
    axes.barh(rows["method"], rows["merit"])
    axes.set(xlabel="Fall in uncertainty / L1", ylim=(len(rows) - 0.5, -0.5))


def plot_lambda_x(rows: pd.DataFrame, axes: Axes) -> None:
    distance = 100 * rows["distance"] / rows["distance"].max()
    axes.plot(rows["lambda_x"], 100 * rows["valid"], label="Valid as shown (%)", **look(0))
    axes.plot(rows["lambda_x"], distance, label="L1 (% of the largest)", **look(1))
    axes.set(xscale="log", xlabel="lambda_x", ylim=(0, 103))
    axes.xaxis.set_major_formatter("{x:g}")


def plot_latent(rows: pd.DataFrame, axes: Axes) -> None:
    for series, name in enumerate(["original", "reconstruction", "clue"]):
        axes.plot(rows["latent"], rows[name], label=name, **look(series))
    axes.set(xlabel="Latent size", ylabel="Mean uncertainty of rejected rows")


PANELS = {"merit": plot_merit, "lambda_x": plot_lambda_x, "latent": plot_latent}


def draw_panels(panel: Panel, table: pd.DataFrame, figure: Figure) -> None:
    """One panel for each dataset."""
    datasets = table.groupby("data", sort=False)
    figure.set_figwidth(max(6.5, 3 * len(datasets)))
    all_axes = figure.subplots(1, len(datasets), squeeze=False)[0]
    for axes, (name, rows) in zip(all_axes, datasets, strict=True):
        panel(rows, axes)
        axes.set_title(name)
    handles, labels = all_axes[-1].get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside lower center", ncols=3)


def write(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        if table.empty:
            continue
        table.to_csv(folder / f"{name}.csv", index=False)
        draw = partial(draw_panels, PANELS[name], table)
        for form in ["svg", "pdf"]:
            (folder / f"{name}.{form}").write_bytes(drawn(draw, form))
