"""A bundle's items, page by page, with their uncertainty and explanations."""

import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.common.vocabulary import Kind
from surveys.domain import display
from surveys.studyfile.wording import Wording
from surveys.tasktypes.base import Fields
from surveys.tasktypes.uncertainty import TRUTHS, ForecastUncertainty


def item_ids(bundle: Bundle, kind: Kind | None, which: str) -> list[int]:
    """`which` is certain, uncertain, or anything else for all."""
    if kind is None or which not in ("certain", "uncertain"):
        return bundle.items.index.tolist()
    return bundle.items.index[bundle.is_rejected(kind) == (which == "uncertain")].tolist()


def described(bundle: Bundle, item: int, kind: Kind | None, methods: list[str]) -> Fields:
    row, words = bundle.items.loc[item], Wording()
    known = {
        key: str(row[key])
        for key in ["target", "prediction", "tag"]
        if pd.notna(row.get(key)) and row[key]
    }
    shown = (
        {"item": item, "name": f"Item {item}"}
        | known
        | display.stimulus(bundle, row["content"], words)
    )
    if kind is None:
        return shown
    block = ForecastUncertainty(bundle="this", uncertainty=kind)
    return shown | {
        "verdict": block.verdict(bundle, TRUTHS[row[kind] > bundle.threshold(kind)], False, words),
        "uncertainty": float(row[kind]),
        "percentile": round(100 * (bundle.items[kind] <= row[kind]).mean()),
        "explanations": [
            explanation | {"method": method}
            for method in methods
            if method in bundle.manifest.methods
            for explanation in display.explanations(block, bundle, method, [item], words).get(
                item, []
            )
        ],
    }
