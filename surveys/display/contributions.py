"""An attribution as bars: the largest scores in order, and the sum of the rest."""

import numpy as np
import pandas as pd

from analysis.formats import MINUS, decimals_for
from explainers.bundle.columns import CategoryColumn, NumberColumn
from surveys.display.contents import fact
from surveys.display.forms import Contribution, Contributions
from surveys.display.meanings import Telling
from surveys.display.parts import Row
from surveys.display.wording import fill

MOST_BARS = 10


def contributions(telling: Telling, row: pd.Series) -> Contributions:
    words = telling.words
    features = features_of(telling, row["item"])
    scores = np.asarray(row["scores"], float)
    order = np.argsort(-np.abs(scores), kind="stable")
    count = len(order) if len(order) == MOST_BARS + 1 else MOST_BARS  # one other needs no sum
    top, rest = order[:count], order[count:]
    named = [features[position] for position in top]
    shown = scores[top]
    if len(rest):
        named.append(Row(fill(words.other_features, count=len(rest)), ""))
        shown = np.append(shown, scores[rest].sum())

    low, high = min(shown.min(), 0), max(shown.max(), 0)
    scale = 100 / (high - low or 1)
    decimals = decimals_for(np.abs(shown).max())
    bars = [
        Contribution(
            name=feature.label,
            feature_value=feature.text,
            value=f"{score:+.{decimals}f}".replace("-", MINUS) if score else "0",
            start=round((min(score, 0) - low) * scale, 1),
            length=round(abs(score) * scale, 1),
            negative=score < 0,
        )
        for feature, score in zip(named, shown.tolist(), strict=True)
    ]
    return Contributions(
        form="contributions",
        heading=telling.heading(words.attribution),
        caption=telling.caption,
        bars=bars,
        zero=round(abs(low) * scale, 1),
        key=telling.key(shown),
    )


def features_of(telling: Telling, item: int) -> list[Row]:
    """What each score is of, with the item's value if that is a number or a category it shows."""
    bundle = telling.bundle
    words = telling.words
    cells = {} if pd.isna(item) else bundle.cells(bundle.items["content"][item])
    own = {}
    for column in bundle.manifest.columns:
        own[column.name] = Row(words.term(column.label), "")
        if cells and isinstance(column, NumberColumn | CategoryColumn):
            own[column.name] = fact(column, cells[column.name], words)
    by_label = {column.label: own[column.name] for column in bundle.manifest.columns}
    known = by_label | own
    return [known.get(name, Row(words.term(name), "")) for name in telling.aid.features or own]
