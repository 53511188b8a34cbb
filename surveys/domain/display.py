"""Items and explanations as participants see them: one function for each display form.

Images are embedded, so that they have no name or address to give anything away.
"""

import base64
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.schema import Picture, png
from surveys.studyfile.wording import Wording
from surveys.tasktypes.base import Fields
from surveys.tasktypes.forecast import Forecast

RED, BLUE = np.array([213, 30, 20]), np.array([0, 80, 200])


def embedded(image: bytes) -> str:
    kind = "jpeg" if image.startswith(b"\xff\xd8") else "png"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def stimulus(bundle: Bundle, content: Any, words: Wording) -> Fields:
    space = bundle.manifest.space
    if isinstance(space, Picture):
        return {"image": embedded(content), "ink": space.ink, "large": space.width > 64}
    pairs = zip(space.features, content, strict=True)
    return {"rows": [[words.term(f.label), f.readable(text, words.term)] for f, text in pairs]}


def mask(space: Picture, strength: np.ndarray) -> str:
    """Strengths from -1 to 1 in blue and red. Red is striped, so that colour isn't the only cue."""
    plane = strength.reshape(space.shape).mean(0).repeat(4, 0).repeat(4, 1)
    gaps = (np.indices(plane.shape).sum(0) % 4 == 0) & (plane > 0)
    ink = (np.abs(plane) * 7).round() / 7 * np.where(gaps, 0.3, 1)  # few shades keep the file small
    colour = np.where(plane[..., None] > 0, RED, BLUE)
    return embedded(png((255 + ink[..., None] * (colour - 255)).astype(np.uint8)))


def change(bundle: Bundle, row: pd.Series, words: Wording) -> Fields:
    space, original = bundle.manifest.space, bundle.items["content"][row["item"]]
    before, after = stimulus(bundle, original, words), stimulus(bundle, row["content"], words)
    if not isinstance(space, Picture):
        pairs = zip(before["rows"], after["rows"], strict=True)
        return {"changes": [[label, old, new] for (label, old), (_, new) in pairs if old != new]}
    old, new = space.unpack(pd.Series([original, row["content"]]))
    delta = (new - old) / max(np.abs(new - old).max(), 1)
    key = words.mask_key if space.ink else words.colour_mask_key
    return after | {"mask": mask(space, delta * np.abs(delta)), "key": key}


def example(bundle: Bundle, row: pd.Series, words: Wording) -> Fields:
    return stimulus(bundle, row["content"], words)


def attribution(bundle: Bundle, row: pd.Series, words: Wording) -> Fields:
    space, scores = bundle.manifest.space, np.asarray(row["scores"])
    shares = scores / (np.abs(scores).max() or 1)
    shown = {"caption": words.term(bundle.manifest.methods[row["method"]].caption)}
    if isinstance(space, Picture):
        return shown | {"mask": mask(space, shares)}
    pairs = zip(space.features, (100 * shares).round().astype(int).tolist(), strict=True)
    return shown | {
        "scores": [[words.term(feature.label), share, abs(share)] for feature, share in pairs]
    }


FORMS: dict[str, Callable[[Bundle, pd.Series, Wording], Fields]] = {
    "change": change,
    "example": example,
    "attribution": attribution,
}


def explanations(
    block: Forecast, bundle: Bundle, method: str, item: int | None, words: Wording
) -> list[Fields]:
    """What a method shows beside an item or, for None, above all of them."""
    table = bundle.explained(method, block.uncertainty)
    form = bundle.manifest.methods[method].form
    found = table[table["item"].isna() if item is None else table["item"] == item]
    shown = [
        {"form": form}
        | FORMS[form](bundle, row, words)
        | ({} if form == "attribution" else {"verdict": block.verdict(bundle, row, True, words)})
        for _, row in found.head(block.alternatives).iterrows()
    ]
    expected = item is not None and bundle.is_rejected(block.uncertainty)[item]
    return (
        [{"form": "missing"}] if expected and not shown and table["item"].notna().all() else shown
    )
