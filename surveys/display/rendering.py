"""From a bundle's values to what participants see: one function for each form."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.formats import amount
from explainers.bundle.reader import Bundle
from explainers.common.vocabulary import Kind
from explainers.data.schema import Picture, Table, png
from surveys.display.forms import (
    Attribution,
    Bar,
    Change,
    ChangedRow,
    Content,
    Example,
    Explanation,
    Missing,
    Row,
    Verdict,
)
from surveys.display.wording import Wording

RED = np.array([213, 30, 20])
BLUE = np.array([0, 80, 200])
SHADES = 7  # few shades keep a mask's file small
LEGEND_CELLS = 29  # each is as wide as a pixel of the map
SMALL_PICTURE = 64  # pixels wide


def embedded(image: bytes) -> str:
    kind = "jpeg" if image.startswith(b"\xff\xd8") else "png"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def content(bundle: Bundle, stored: Any, words: Wording) -> Content:
    """`stored` is a cell of the bundle's `content` column."""
    space = bundle.manifest.space
    if isinstance(space, Picture):
        return Content(image=embedded(stored), ink=space.ink, large=space.width > SMALL_PICTURE)
    rows = [
        Row(words.term(feature.label), feature.readable(text, words.term))
        for feature, text in zip(space.features, stored, strict=True)
    ]
    return Content(rows=rows)


def item_content(bundle: Bundle, item: int, words: Wording) -> Content:
    return content(bundle, bundle.items["content"][item], words)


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


@dataclass(frozen=True)
class Explainer:
    """Renders a bundle's explanations for one task."""

    bundle: Bundle
    kind: Kind
    words: Wording
    verdicts: Callable[[pd.DataFrame, bool], list[Verdict]]  # on rows, and whether they are changes
    alternatives: int = 1
    whole_changes: bool = False  # so that a page is as long whatever is changed

    def explanations(self, method: str, items: list[int]) -> dict[int | None, list[Explanation]]:
        """What a method shows beside each of these items and, under None, above all of them."""
        table = self.bundle.explained(method, self.kind)
        rows = table[table["item"].isna() | table["item"].isin(items)]
        rows = rows.groupby("item", dropna=False).head(self.alternatives)
        found: dict[int | None, list[Explanation]] = {}
        for item, shown in zip(rows["item"], self.rendered(method, rows), strict=True):
            found.setdefault(None if pd.isna(item) else item, []).append(shown)
        if None in found:
            return found
        rejected = self.bundle.is_rejected(self.kind)
        for item in items:
            if rejected[item] and item not in found:
                found[item] = [Missing(form="missing")]
        return found

    def rendered(self, method: str, rows: pd.DataFrame) -> list[Explanation]:
        form = self.bundle.manifest.methods[method].form
        if form == "attribution":
            return [*self.attributions(method, rows)]
        verdicts = self.verdicts(rows, form == "change")
        render = self.change if form == "change" else self.example
        return [
            render(row, verdict)
            for (_, row), verdict in zip(rows.iterrows(), verdicts, strict=True)
        ]

    def attributions(self, method: str, rows: pd.DataFrame) -> list[Attribution]:
        space = self.bundle.manifest.space
        caption = self.words.term(self.bundle.manifest.methods[method].caption)
        scores = np.array(list(rows["scores"]))
        if isinstance(space, Picture):
            return [score_map(space, row, caption, self.words) for row in scores]
        return [score_bars(space, row, scores, caption, self.words) for row in scores]

    def example(self, row: pd.Series, verdict: Verdict) -> Example:
        shown = content(self.bundle, row["content"], self.words)
        return Example(form="example", verdict=verdict, **shown.model_dump(exclude_unset=True))

    def change(self, row: pd.Series, verdict: Verdict) -> Change:
        space = self.bundle.manifest.space
        original = self.bundle.items["content"][row["item"]]
        after = content(self.bundle, row["content"], self.words)
        if isinstance(space, Picture):
            old, new = space.unpack(pd.Series([original, row["content"]]))
            delta = (new - old) / max(np.abs(new - old).max(), 1)
            return Change(
                form="change",
                verdict=verdict,
                mask=mask((delta * np.abs(delta)).reshape(space.shape).mean(0)),
                key=self.words.mask_key if space.ink else self.words.colour_mask_key,
                **after.model_dump(exclude_unset=True),
            )
        before = content(self.bundle, original, self.words)
        rows = [
            ChangedRow(old.label, old.text, new.text)
            for old, new in zip(before.rows, after.rows, strict=True)
        ]
        changes = [row for row in rows if row.old != row.new]
        if self.whole_changes:
            return Change(form="change", verdict=verdict, changes=changes, whole=rows)
        return Change(form="change", verdict=verdict, changes=changes)
