"""A method's scores as a forecasting block shows them, and the masks that changes share."""

import numpy as np

from analysis.formats import amount
from explainers.data.schema import Picture, Table, png
from surveys.display.forms import Attribution, Bar
from surveys.display.photos import embedded
from surveys.display.wording import Wording

RED = np.array([213, 30, 20])
BLUE = np.array([0, 80, 200])
SHADES = 7  # few shades keep a mask's file small
LEGEND_CELLS = 29  # each is as wide as a pixel of the map


def mask(strength: np.ndarray, striped: bool = True) -> str:
    """A plane of -1 to 1 in blue and red. Red is striped, so that colour isn't the only cue."""
    plane = strength.repeat(4, 0).repeat(4, 1)
    ink = (np.abs(plane) * SHADES).round() / SHADES
    if striped:
        on_stripe = np.indices(plane.shape).sum(0) % 4 == 0
        ink = ink * np.where(on_stripe & (plane > 0), 0.3, 1)
    colour = np.where(plane[..., None] > 0, RED, BLUE)
    return embedded(png((255 + ink[..., None] * (colour - 255)).astype(np.uint8)))


def score_text(score: float, signed: bool) -> str:
    return amount(score, signed=signed) if score else "0"


def score_map(space: Picture, scores: np.ndarray, caption: str, words: Wording) -> Attribution:
    """A pixel's score is the sum over its channels. The legend gives the values of the shades."""
    plane = scores.reshape(space.shape).sum(0)
    signed = bool((plane < 0).any())
    largest = float(np.abs(plane).max()) or 1.0
    ticks = [-1, 0, 1] if signed else [0, 1]
    shades = np.linspace(ticks[0], 1, LEGEND_CELLS)[None].repeat(3, 0)
    return Attribution(
        form="attribution",
        caption=caption,
        mask=mask(plane / largest, striped=signed),
        legend=mask(shades, striped=signed),
        ticks=[score_text(tick * largest, signed) for tick in ticks],
        key=words.attribution_key if signed else words.unsigned_key,
    )


def score_bars(
    space: Table, scores: np.ndarray, alongside: np.ndarray, caption: str, words: Wording
) -> Attribution:
    """Bars from a zero line, on one scale with the scores `alongside`."""
    signed = bool((alongside < 0).any())
    zero = 50 if signed else 0
    lengths = (100 - zero) * scores / (np.abs(alongside).max() or 1)
    bars = [
        Bar(
            name=words.term(feature.label),
            value=score_text(score, signed),
            start=round(zero + min(length, 0), 1),
            length=round(abs(length), 1),
            negative=score < 0,
        )
        for feature, score, length in zip(
            space.features, scores.tolist(), lengths.tolist(), strict=True
        )
    ]
    return Attribution(form="attribution", caption=caption, bars=bars, zero=zero)
