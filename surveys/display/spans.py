"""Weighted spans as highlights on their text."""

from itertools import pairwise

import numpy as np
import pandas as pd

from surveys.display.forms import Missing
from surveys.display.meanings import Telling
from surveys.display.parts import Key, Marked, Spans
from surveys.display.wording import fill

SHADES = 5  # survey.css has a class for each
FAINTEST = 0.05  # of the largest weight; anything weaker is left unmarked
NAMED = 5  # stretches of each sign that a screen reader is told


def spans(telling: Telling, row: pd.Series) -> Spans | Missing:
    bundle = telling.bundle
    column = str(telling.aid.of)
    text = str(bundle.cells(bundle.items["content"][row["item"]])[column] or "")
    weights = np.zeros(len(text))  # one for each code point
    for span in row["spans"]:
        weights[span["start"] : span["end"]] += span["weight"]
    if not weights.any():
        return Missing(form="missing")

    shades = shades_of(weights)
    pieces = [Marked(text[start:end], int(shades[start])) for start, end in runs(shades)]
    is_unsigned = telling.are_unsigned(weights)
    key = Key(telling.words.matters_more, "") if is_unsigned else telling.key(shades)
    sentences = [
        fill(telling.words.strongest_words, meaning=meaning, words=strongest(text, sign * weights))
        for sign, meaning in [(1, key.above), (-1, key.below)]
        if meaning
    ]
    return Spans(
        form="spans",
        heading=telling.heading(telling.words.own_highlights),
        caption=telling.caption,
        of=column,
        pieces=pieces,
        key=key,
        graded=len({piece.strength for piece in pieces} - {0}) > 1,
        description=" ".join(sentences),
    )


def shades_of(weights: np.ndarray) -> np.ndarray:
    shares = np.abs(weights) / np.abs(weights).max()
    return np.sign(weights) * np.ceil(SHADES * shares) * (shares >= FAINTEST)


def runs(values: np.ndarray) -> list[tuple[int, int]]:
    """The start and end of each stretch of equal values."""
    changes = np.flatnonzero(np.diff(values)) + 1
    return list(pairwise([0, *changes.tolist(), len(values)]))


def strongest(text: str, weights: np.ndarray) -> str:
    """The marked stretches with the highest weights. Those that tie with the last are kept."""
    faintest = FAINTEST * np.abs(weights).max()
    marked = [run for run in runs(weights) if weights[run[0]] >= faintest]
    marked.sort(key=lambda run: -weights[run[0]])
    least = min((weights[start] for start, _ in marked[:NAMED]), default=0)
    stretches = [text[start:end].strip() for start, end in marked if weights[start] >= least]
    return ", ".join(f"“{stretch}”" for stretch in dict.fromkeys(stretches) if stretch)
