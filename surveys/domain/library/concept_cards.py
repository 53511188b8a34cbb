"""The model card of a concept model: the paper's tables and its intervention curves."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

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


def setup_name(name: str) -> str:
    kind, _, head = name.partition("-")
    return SETUPS[kind] + f", {head.upper() if len(head) == 3 else head} head" * bool(head)


def score(found: dict[str, float] | None, percent: bool) -> str:
    return with_span(found["value"], found["low"], found["high"], percent) if found else NOTHING


def curve_name(curve: dict[str, Any]) -> str:
    return str(curve["rule"]) + (
        "" if curve["exponent"] is None else f", S = {curve['exponent']:g}"
    )


def card(bundle: Bundle) -> Card:
    manifest = bundle.manifest
    if not (card := manifest.concepts and manifest.concepts.card):
        return Card([], {})
    target = manifest.require_target()
    classes = target.type == "category"
    setups = card["setups"]
    measure = "Accuracy" if classes else "RMSE"
    found = [
        Section(
            "Set-ups",
            f"On {len(bundle.items):,} test items, with 95% bootstrap intervals over those "
            "items. Studies "
            f"use “{setup_name((manifest.recipe or {})['setup'])}”.",
            ["Set-up", f"{measure} of y", "Accuracy of A", "RMSE of ordinal A"],
            [
                [
                    setup_name(s["name"]),
                    score(s["target"], classes),
                    score(s.get("attributes"), True),
                    score(s.get("ordinal"), False),
                ]
                for s in setups
            ],
        ),
        Section(
            "Intervention by a simulated oracle",
            f"The area is the mean {measure if not classes else 'accuracy'} along the curve. "
            "Unless S is given, a rule is greedy.",
            ["Rule", "The oracle errs", "Area", "With everything corrected"],
            [
                [
                    curve_name(c),
                    f"{c['oracle_error']:.0%}",
                    amount(c["area"]),
                    amount(c["value"][-1]),
                ]
                for c in card["curves"]
            ],
            "curves",
        ),
    ]
    plots: dict[str, Draw] = {"curves": partial(curves, card["curves"], measure)}
    if target.type == "category":
        keys = [
            (average, name)
            for average in ["macro", "micro"]
            for name in ["precision", "recall", "f1"]
        ]
        rows = [[setup_name(s["name"]), *(amount(s[a][n]) for a, n in keys)] for s in setups]
        header = ["Set-up", *(f"{a.capitalize()} {n.replace('f1', 'F1')}" for a, n in keys)]
        found.insert(
            1, Section("Precision, recall, F1 and confusions", "", header, rows, "confusions")
        )
        plots["confusions"] = partial(confusions, card["confusions"], target.levels)
    return Card(found, plots)


def curves(found: list[dict[str, Any]], measure: str, figure: Figure) -> None:
    greedy = [curve for curve in found if curve["exponent"] is None]
    panels = {
        "Rules": [c for c in greedy if not c["oracle_error"]],
        "From random to greedy": [
            c for c in found if c["rule"] in ("random", "dropout") and not c["oracle_error"]
        ],
        "An oracle that errs": [c for c in greedy if c["oracle_error"]],
    }
    panels, names = (
        {k: v for k, v in panels.items() if v},
        list(dict.fromkeys(map(curve_name, found))),
    )
    figure.set_size_inches(8, 3.4)
    handles = {}
    for axes, (title, some) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for curve in some:
            style = look(names.index(name := curve_name(curve)))
            (handles[name],) = axes.plot(
                curve["counts"], curve["value"], markersize=4, markevery=0.15, **style
            )
            axes.fill_between(
                curve["counts"],
                curve["low"],
                curve["high"],
                color=style["color"],
                alpha=0.1,
                linewidth=0,
            )
        axes.set(title=title, xlabel="Attributes corrected", ylabel=measure)
    figure.legend(handles.values(), handles.keys(), loc="outside lower center", ncols=6)


def confusions(matrices: dict[str, list[list[int]]], levels: list[str], figure: Figure) -> None:
    figure.set_size_inches(8, 3.8)
    few = len(levels) <= 15
    for axes, (name, counts) in zip(
        figure.subplots(1, 2, sharey=True), matrices.items(), strict=True
    ):
        matrix = np.array(counts)
        axes.imshow(matrix, cmap="Blues")
        axes.set(title=setup_name(name), xlabel="Predicted class")
        if few:
            axes.set_xticks(range(len(levels)), [str(i + 1) for i in range(len(levels))])
            axes.set_yticks(
                range(len(levels)), [f"{level} ({i})" for i, level in enumerate(levels, 1)]
            )
        for row, column in np.argwhere(matrix * few):
            colour = "white" if matrix[row, column] > matrix.max() / 2 else "black"
            axes.text(column, row, matrix[row, column], ha="center", va="center", color=colour)
    figure.supylabel("True class", size=9)
