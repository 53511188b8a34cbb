"""Means joined by lines: over a factor's levels, or from before to after."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from analysis.inference.changes import phases
from analysis.inference.groups import summarise
from analysis.inference.verdicts import Finding
from analysis.layout import name_of
from analysis.plan import Outcome
from analysis.reporting.axes import scale_of
from analysis.reporting.results import Results
from analysis.tables.answers import Answers
from explainers.common.figures import look

LINES_WIDTH = 0.15  # of the lines' points side by side, where points are 1 apart


def plot_interaction(results: Results, figure: Figure) -> None:
    """The first factor runs along the axis, with a line for each combination of the others."""
    answers = results.answers
    first, *others = answers.layout.factors
    lines: dict[str, dict[str, pd.DataFrame]] = {}
    for variant, levels in answers.layout.variants.items():
        line = name_of({factor: levels[factor] for factor in others})
        rows = answers.included[answers.included["variant"] == variant]
        lines.setdefault(line, {})[levels[first]] = rows
    draw_lines(figure, answers, lines, xlabel=first, legend="/".join(others))


def primary_changes(results: Results) -> list[Finding]:
    findings = results.tests.primary + results.tests.changes
    changes = [finding for finding in findings if finding.effect.contrast.over == "time"]
    return [change for change in changes if change.effect.answers is results.answers]


def plot_change(results: Results, figure: Figure) -> None:
    answers = results.answers
    lines = {variant: phases(answers, answers.included, variant) for variant in answers.variants}
    in_any_block = replace(answers, outcome=Outcome(measure=answers.outcome.measure))
    draw_lines(figure, in_any_block, lines, xlabel="", legend="")


def draw_lines(
    figure: Figure,
    answers: Answers,
    lines: dict[str, dict[str, pd.DataFrame]],
    xlabel: str,
    legend: str,
) -> None:
    """Each line has the answers at each of its points, and all lines have the same points."""
    scale = scale_of(answers)
    axes = figure.subplots()
    for series, (name, points) in enumerate(lines.items()):
        means = pd.DataFrame(
            summarise(rows, answers.binary, answers.has_items) for rows in points.values()
        )
        low, mean, high = scale.factor * means[["ci_low", "mean", "ci_high"]].to_numpy(float).T
        offset = LINES_WIDTH * ((series + 0.5) / len(lines) - 0.5)
        errors = [mean - low, high - mean]
        axes.errorbar(means.index + offset, mean, yerr=errors, label=name, **look(series))
        axes.set_xticks(means.index, list(points))
    axes.margins(x=0.2)
    axes.set(xlabel=xlabel, ylabel=scale.label)
    figure.legend(loc="outside right center", title=legend)
