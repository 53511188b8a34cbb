"""Items and explanations as participants see them: one function for each display form.

Images are embedded, so that they have no name or address to give anything away.
"""

import base64
from typing import Any

import numpy as np
import pandas as pd

from analysis.formats import amount
from explainers.bundle.manifest import Form
from explainers.bundle.reader import Bundle
from explainers.data.schema import Picture, Table, png
from surveys.studyfile.wording import Wording
from surveys.tasktypes.base import Fields
from surveys.tasktypes.forecast import Forecast

RED, BLUE = np.array([213, 30, 20]), np.array([0, 80, 200])
LEGEND_CELLS = 29  # each is as wide as a pixel of the map


def embedded(image: bytes) -> str:
    kind = "jpeg" if image.startswith(b"\xff\xd8") else "png"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def stimulus(bundle: Bundle, content: Any, words: Wording) -> Fields:
    space = bundle.manifest.space
    if isinstance(space, Picture):
        return {"image": embedded(content), "ink": space.ink, "large": space.width > 64}
    pairs = zip(space.features, content, strict=True)
    return {"rows": [[words.term(f.label), f.readable(text, words.term)] for f, text in pairs]}


def mask(strength: np.ndarray, striped: bool = True) -> str:
    """A plane of -1 to 1 in blue and red. Red is striped, so that colour isn't the only cue."""
    plane = strength.repeat(4, 0).repeat(4, 1)
    gaps = (np.indices(plane.shape).sum(0) % 4 == 0) & (plane > 0) & striped
    ink = (np.abs(plane) * 7).round() / 7 * np.where(gaps, 0.3, 1)  # few shades keep the file small
    colour = np.where(plane[..., None] > 0, RED, BLUE)
    return embedded(png((255 + ink[..., None] * (colour - 255)).astype(np.uint8)))


def change(bundle: Bundle, row: pd.Series, words: Wording, whole: bool) -> Fields:
    """`whole` shows every row of a table, so that a page is as long whatever is changed."""
    space, original = bundle.manifest.space, bundle.items["content"][row["item"]]
    before, after = stimulus(bundle, original, words), stimulus(bundle, row["content"], words)
    if not isinstance(space, Picture):
        pairs = zip(before["rows"], after["rows"], strict=True)
        rows = [[label, old, new] for (label, old), (_, new) in pairs]
        changes = [[label, old, new] for label, old, new in rows if old != new]
        return {"changes": changes} | ({"whole": rows} if whole else {})
    old, new = space.unpack(pd.Series([original, row["content"]]))
    delta = (new - old) / max(np.abs(new - old).max(), 1)
    key = words.mask_key if space.ink else words.colour_mask_key
    return after | {"mask": mask((delta * np.abs(delta)).reshape(space.shape).mean(0)), "key": key}


def score_text(score: float, signed: bool) -> str:
    return amount(score, signed=signed) if score else "0"


def score_map(space: Picture, scores: np.ndarray, words: Wording) -> Fields:
    """A pixel's score is the sum over its channels. The legend gives the values of the shades."""
    plane = scores.reshape(space.shape).sum(0)
    signed = bool((plane < 0).any())
    largest = float(np.abs(plane).max()) or 1.0
    ticks = np.array([-1, 0, 1] if signed else [0, 1])
    return {
        "mask": mask(plane / largest, striped=signed),
        "legend": mask(np.linspace(ticks[0], 1, LEGEND_CELLS)[None].repeat(3, 0), striped=signed),
        "ticks": [score_text(tick * largest, signed) for tick in ticks],
        "key": words.attribution_key if signed else words.unsigned_key,
    }


def score_bars(space: Table, scores: np.ndarray, alongside: np.ndarray, words: Wording) -> Fields:
    """Bars from a zero line, in percent of the width, on one scale with the scores `alongside`."""
    signed = bool((alongside < 0).any())
    zero = 50 if signed else 0
    lengths = (100 - zero) * scores / (np.abs(alongside).max() or 1)
    bars = [
        {
            "name": words.term(feature.label),
            "value": score_text(score, signed),
            "start": round(zero + min(length, 0), 1),
            "length": round(abs(length), 1),
            "negative": score < 0,
        }
        for feature, score, length in zip(
            space.features, scores.tolist(), lengths.tolist(), strict=True
        )
    ]
    return {"bars": bars, "zero": zero}


def attributions(bundle: Bundle, method: str, rows: pd.DataFrame, words: Wording) -> list[Fields]:
    space = bundle.manifest.space
    caption = {"caption": words.term(bundle.manifest.methods[method].caption)}
    scores = np.array(list(rows["scores"]))
    if isinstance(space, Picture):
        return [caption | score_map(space, row, words) for row in scores]
    return [caption | score_bars(space, row, scores, words) for row in scores]


def other_items(
    block: Forecast, bundle: Bundle, form: Form, rows: pd.DataFrame, words: Wording
) -> list[Fields]:
    """Changed items or examples, each with the model's verdict on it."""
    truths = block.truths_after(bundle, rows)
    found = []
    for (_, row), truth in zip(rows.iterrows(), truths, strict=True):
        if form == "change":
            shown = change(bundle, row, words, whole=block.paired)
        else:
            shown = stimulus(bundle, row["content"], words)
        found.append(shown | {"verdict": block.verdict(bundle, truth, form == "change", words)})
    return found


def explanations(
    block: Forecast, bundle: Bundle, method: str, items: list[int], words: Wording
) -> dict[int | None, list[Fields]]:
    """What a method shows beside each of these items and, under None, above all of them."""
    table = bundle.explained(method, block.uncertainty)
    form = bundle.manifest.methods[method].form
    rows = table[table["item"].isna() | table["item"].isin(items)]
    rows = rows.groupby("item", dropna=False).head(block.alternatives)
    if form == "attribution":
        displays = attributions(bundle, method, rows, words)
    else:
        displays = other_items(block, bundle, form, rows, words)
    found: dict[int | None, list[Fields]] = {}
    for item, shown in zip(rows["item"], displays, strict=True):
        found.setdefault(None if pd.isna(item) else item, []).append({"form": form} | shown)
    if None in found:
        return found
    rejected = bundle.is_rejected(block.uncertainty)
    return {item: [{"form": "missing"}] for item in items if rejected[item]} | found
