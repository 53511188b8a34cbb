"""The report's plots."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.reporting.report import Report
from explainers.common.figures import Draw, drawn, look


def plots(report: Report) -> dict[str, Draw]:
    """The plots that this report has the data for, by name."""
    wanted = {
        groups: report.groups["mean"].notna().any(),
        differences: report.comparisons["ci_low"].notna().any(),
        curves: len(report.details["curves"]),
        items: len(report.details["items"]),
        confidence: len(report.details["confidence"]),
    }
    return {
        draw.__name__: partial(marked, draw, report)
        for draw, possible in wanted.items()
        if possible
    }


def plot_files(report: Report) -> dict[str, bytes]:
    return {
        f"{name}.{form}": drawn(draw, form)
        for name, draw in plots(report).items()
        for form in ["svg", "pdf"]
    }


def marked(draw: Callable[[Report, Figure], None], report: Report, figure: Figure) -> None:
    draw(report, figure)
    if report.marks:
        figure.suptitle(". ".join(report.marks), fontweight="bold")


def scale(report: Report) -> tuple[int, str]:
    return (
        (100, f"{report.answers.measure} (%)")
        if report.answers.binary
        else (1, report.answers.measure)
    )


def groups(report: Report, figure: Figure) -> None:
    (factor, label), axes = scale(report), figure.subplots()
    blocks = report.blocks if report.blocks["block"].nunique() > 1 else report.blocks[:0]
    table = pd.concat([blocks, report.groups.assign(block=None)]).dropna(subset="mean")
    table["at"], names = pd.factorize(table["block"], use_na_sentinel=False)
    series = report.groups.dropna(subset="mean")
    for i, group in enumerate(series.itertuples()):
        part = table[(table["cohort"] == group.cohort) & (table["variant"] == group.variant)]
        x = part["at"] + 0.5 * ((i + 0.5) / len(series) - 0.5)
        low, mean, high = factor * part[["ci_low", "mean", "ci_high"]].to_numpy(float).T
        name = (
            f"{group.cohort}: " * (series["cohort"].nunique() > 1)
            + f"{group.variant} (n = {group.participants})"
        )
        axes.errorbar(x, mean, [mean - low, high - mean], linestyle="", label=name, **look(i))
    chance = table.groupby("at")["chance"].mean().dropna().astype(float)
    if len(chance):
        axes.hlines(
            100 * chance, chance.index - 0.45, chance.index + 0.45, "grey", "dashed", label="Chance"
        )
    axes.set_xticks(
        range(len(names)), ["Total" if pd.isna(n) else n.replace(" ", "\n", 1) for n in names]
    )
    axes.set(ylabel=label, xlim=(-0.5, len(names) - 0.5), ylim=(-2, 102) if factor > 1 else None)
    figure.legend(loc="outside right center")


def differences(report: Report, figure: Figure) -> None:
    factor, axes = scale(report)[0], figure.subplots()
    table = report.comparisons.dropna(subset="ci_low")
    figure.set_figheight(1.3 + 0.45 * len(table))
    for i, (prefix, name) in enumerate(
        {"": "Questions of this kind", "fixed_": "These very questions"}.items()
    ):
        columns = [f"{prefix}ci_low", "difference", f"{prefix}ci_high"]
        low, middle, high = factor * table[columns].to_numpy(float, na_value=np.nan).T
        y = np.arange(len(table)) + 0.3 * i - 0.15
        axes.errorbar(
            middle, y, xerr=[middle - low, high - middle], linestyle="", label=name, **look(6 * i)
        )
    axes.axvline(0, color="grey", linestyle="dashed")
    axes.set_yticks(range(len(table)), table["b"] + " \N{MINUS SIGN} " + table["a"])
    axes.set(xlabel="Difference" + " (points)" * (factor > 1), ylim=(len(table) - 0.5, -0.5))
    figure.legend(loc="outside right center")


def lines(report: Report, figure: Figure, table: pd.DataFrame, xlabel: str, linestyle: str) -> None:
    (factor, label), axes = scale(report), figure.subplots()
    for i, variant in enumerate(report.answers.variants):
        part = table[table["variant"] == variant]
        axes.plot(
            part["x"],
            factor * part["mean"],
            linestyle=linestyle,
            markersize=4,
            label=variant,
            **look(i),
        )
    axes.set(xlabel=xlabel, ylabel=label)
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside right center")


def items(report: Report, figure: Figure) -> None:
    table = report.details["items"]
    rank = table.groupby("item")["mean"].mean().rank(method="first")
    lines(report, figure, table.assign(x=table["item"].map(rank)), "Questions, lowest first", "")


def confidence(report: Report, figure: Figure) -> None:
    table = report.details["confidence"]
    lines(report, figure, table.assign(x=table["confidence"]), "Stated confidence", "-")


def curves(report: Report, figure: Figure) -> None:
    blocks = report.details["curves"].groupby("block", sort=False)
    figure.set_figheight(3 * len(blocks))
    for axes, (block, table) in zip(
        figure.subplots(len(blocks), squeeze=False)[:, 0], blocks, strict=True
    ):
        factor, label = (
            (100, "Accuracy (%)") if table["measure"].iloc[0] == "accuracy" else (1, "Mean error")
        )
        for i, ((cohort, variant), part) in enumerate(
            table.groupby(["cohort", "variant"], sort=False)
        ):
            name = f"{cohort}: " * (table["cohort"].nunique() > 1) + str(variant)
            low, mean, high, oracle = (
                factor * part[["ci_low", "mean", "ci_high", "oracle"]].to_numpy(float).T
            )
            axes.fill_between(
                part["checks"], low, high, color=look(i)["color"], alpha=0.1, linewidth=0
            )
            axes.plot(
                part["checks"],
                oracle,
                linestyle="dashed",
                fillstyle="none",
                label=f"{name}, simulated oracle",
                **look(i),
            )
            axes.plot(part["checks"], mean, label=f"{name}, participants", **look(i))
        axes.set(xlabel="Attributes checked", ylabel=label, title=block)
        axes.locator_params(axis="x", integer=True)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
