"""The model card of a concept model: the paper's tables and its intervention curves."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from analysis.formats import NOTHING, Section, amount, with_span
from explainers.bundle.reader import Bundle
from explainers.common.figures import Draw, look
from surveys.domain.library.card import Card

SETUPS = {
    "direct": "X → y",
    "joint": "X → A → y, jointly",
    "sequential": "X → A, then A → y",
    "oracle": "Oracle A → y",
}
AVERAGES = {"macro": "Macro", "micro": "Micro"}
CLASS_SCORES = {"precision": "precision", "recall": "recall", "f1": "F1"}
ACRONYM_LENGTH = 3  # of a head such as MLP or SVM
MOST_LABELLED_CLASSES = 15

# As the bundle's manifest holds them.
Setup = dict[str, Any]
Curve = dict[str, Any]


def card(bundle: Bundle) -> Card:
    concepts = bundle.manifest.concepts
    if concepts is None or not concepts.card:
        return Card([], {})
    setups = concepts.card["setups"]
    curves = concepts.card["curves"]
    target = bundle.manifest.require_target()
    predicts_class = target.type == "category"

    sections = [setups_section(bundle, setups, predicts_class)]
    plots: dict[str, Draw] = {"curves": partial(draw_curves, curves, measure_name(predicts_class))}
    if target.type == "category":
        sections.append(classes_section(setups))
        plots["confusions"] = partial(draw_confusions, concepts.card["confusions"], target.levels)
    sections.append(intervention_section(curves, predicts_class))
    return Card(sections, plots)


def measure_name(predicts_class: bool) -> str:
    return "Accuracy" if predicts_class else "RMSE"


def setup_name(name: str) -> str:
    kind, _, head = name.partition("-")
    if not head:
        return SETUPS[kind]
    if len(head) == ACRONYM_LENGTH:
        head = head.upper()
    return f"{SETUPS[kind]}, {head} head"


def curve_name(curve: Curve) -> str:
    if curve["exponent"] is None:
        return str(curve["rule"])
    return f"{curve['rule']}, S = {curve['exponent']:g}"


def score_text(score: dict[str, float] | None, percent: bool) -> str:
    if not score:
        return NOTHING
    return with_span(score["value"], score["low"], score["high"], percent)


def setups_section(bundle: Bundle, setups: list[Setup], predicts_class: bool) -> Section:
    recipe = bundle.manifest.recipe or {}
    note = (
        f"On {len(bundle.items):,} test items, with 95% bootstrap intervals over those items. "
        f"Studies use “{setup_name(recipe['setup'])}”."
    )
    header = [
        "Set-up",
        f"{measure_name(predicts_class)} of y",
        "Accuracy of A",
        "RMSE of ordinal A",
    ]
    rows = [
        [
            setup_name(setup["name"]),
            score_text(setup["target"], percent=predicts_class),
            score_text(setup.get("attributes"), percent=True),
            score_text(setup.get("ordinal"), percent=False),
        ]
        for setup in setups
    ]
    return Section("Set-ups", note, header, rows)


def classes_section(setups: list[Setup]) -> Section:
    columns = [(average, score) for average in AVERAGES for score in CLASS_SCORES]
    titles = [f"{AVERAGES[average]} {CLASS_SCORES[score]}" for average, score in columns]
    rows = []
    for setup in setups:
        scores = [amount(setup[average][score]) for average, score in columns]
        rows.append([setup_name(setup["name"]), *scores])
    return Section(
        "Precision, recall, F1 and confusions",
        header=["Set-up", *titles],
        rows=rows,
        figure="confusions",
    )


def intervention_section(curves: list[Curve], predicts_class: bool) -> Section:
    measure = "accuracy" if predicts_class else "RMSE"
    note = f"The area is the mean {measure} along the curve. Unless S is given, a rule is greedy."
    header = ["Rule", "The oracle errs", "Area", "With everything corrected"]
    rows = [
        [
            curve_name(curve),
            f"{curve['oracle_error']:.0%}",
            amount(curve["area"]),
            amount(curve["value"][-1]),
        ]
        for curve in curves
    ]
    return Section("Intervention by a simulated oracle", note, header, rows, figure="curves")


def curves_by_panel(curves: list[Curve]) -> dict[str, list[Curve]]:
    """By the panel's title. A panel with no curves is left out."""
    greedy = [curve for curve in curves if curve["exponent"] is None]
    faultless = [curve for curve in curves if not curve["oracle_error"]]
    panels = {
        "Rules": [curve for curve in greedy if not curve["oracle_error"]],
        "From random to greedy": [
            curve for curve in faultless if curve["rule"] in ("random", "dropout")
        ],
        "An oracle that errs": [curve for curve in greedy if curve["oracle_error"]],
    }
    return {title: shown for title, shown in panels.items() if shown}


def draw_curves(curves: list[Curve], measure: str, figure: Figure) -> None:
    panels = curves_by_panel(curves)
    names = list(dict.fromkeys(curve_name(curve) for curve in curves))
    figure.set_size_inches(8, 3.4)
    lines = {}
    for axes, (title, shown) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for curve in shown:
            name = curve_name(curve)
            lines[name] = draw_curve(axes, curve, look(names.index(name)))
        axes.set(title=title, xlabel="Attributes corrected", ylabel=measure)
    figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=6)


def draw_curve(axes: Axes, curve: Curve, style: dict[str, Any]) -> Line2D:
    counts = curve["counts"]
    (line,) = axes.plot(counts, curve["value"], markersize=4, markevery=0.15, **style)
    axes.fill_between(
        counts, curve["low"], curve["high"], color=style["color"], alpha=0.1, linewidth=0
    )
    return line


def draw_confusions(
    matrices: dict[str, list[list[int]]], levels: list[str], figure: Figure
) -> None:
    figure.set_size_inches(8, 3.8)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (name, counts) in zip(panels, matrices.items(), strict=True):
        matrix = np.array(counts)
        axes.imshow(matrix, cmap="Blues")
        axes.set(title=setup_name(name), xlabel="Predicted class")
        if len(levels) <= MOST_LABELLED_CLASSES:
            label_confusions(axes, matrix, levels)
    figure.supylabel("True class", size=9)


def label_confusions(axes: Axes, matrix: np.ndarray, levels: list[str]) -> None:
    """Rows name and number the classes. Columns have room for the numbers only."""
    ticks = range(len(levels))
    axes.set_xticks(ticks, [str(tick + 1) for tick in ticks])
    axes.set_yticks(ticks, [f"{level} ({number})" for number, level in enumerate(levels, 1)])
    for row, column in np.argwhere(matrix):
        count = matrix[row, column]
        colour = "white" if count > matrix.max() / 2 else "black"
        axes.text(column, row, count, ha="center", va="center", color=colour)
