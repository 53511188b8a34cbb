"""From a bundle's aids, in any form, to what participants see beside an item."""

import numpy as np
import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.bundle.views import is_of
from explainers.common.vocabulary import Kind
from surveys.display import photos, predictions
from surveys.display.contents import naming_item, picture_space
from surveys.display.contributions import contributions
from surveys.display.forms import Explanation, Illustration, Missing, Verdict, Written
from surveys.display.heatmaps import heatmap
from surveys.display.meanings import Telling
from surveys.display.other_items import OtherItems
from surveys.display.scores import score_map
from surveys.display.spans import spans
from surveys.display.verdicts import certainty_verdict
from surveys.display.wording import Wording, fill

MISSING = Missing(form="missing")


def shown_aids(
    bundle: Bundle,
    name: str,
    items: list[int],
    words: Wording,
    kind: Kind | None = None,
    alternatives: int = 1,
) -> dict[int | None, list[Explanation]]:
    """What an aid shows beside each of these items and, under None, above all of them.

    A prediction is one explanation however many ranks it has. Other forms give one for each rank.
    """
    rows = aid_rows(bundle, name, items, kind)
    telling = Telling(bundle, bundle.manifest.aids[name], words)
    found: dict[int | None, list[Explanation]] = {}
    for _, ranked in rows.groupby("item", dropna=False):
        item = None if ranked["item"].isna().all() else int(ranked["item"].iloc[0])
        with naming_item(item):
            found[item] = rendered_ranks(telling, ranked, alternatives)
    for item in items:
        found.setdefault(item, [] if None in found else [MISSING])
    return found


def is_for_any_item(bundle: Bundle, name: str) -> bool:
    """As opposed to an aid that explains a kind of uncertainty, mostly of rejected items."""
    aids = bundle.tables.aids
    if not bundle.manifest.uncertainty or "kind" not in aids.column_names:
        return True
    return aids["kind"].filter(is_of(aids, [name])).null_count > 0


def aid_rows(bundle: Bundle, name: str, items: list[int], kind: Kind | None) -> pd.DataFrame:
    """Best first. Of rows that explain uncertainty, those of this kind or the bundle's first."""
    rows = bundle.aid_for(name, items)
    kind = kind or next(iter(bundle.manifest.thresholds), None)
    return rows[rows["kind"].isna() | (rows["kind"] == kind)]


def rendered_ranks(telling: Telling, ranked: pd.DataFrame, most: int) -> list[Explanation]:
    if telling.aid.form == "prediction":
        return [predictions.prediction(telling, ranked)]
    return [rendered(telling, row) for _, row in ranked.head(most).iterrows()]


def rendered(telling: Telling, row: pd.Series) -> Explanation:
    match telling.aid.form:
        case "confidence":
            return predictions.confidence(telling, row)
        case "attribution":
            return attribution(telling, row)
        case "spans":
            return spans(telling, row)
        case "heatmap":
            return heatmap(telling, row, row["heatmap"])
        case "change" | "example":
            return other_item(telling, row)
        case "text" | "markdown" as form:
            heading = telling.heading(telling.words.own_reason)
            return Written(form=form, heading=heading, caption=telling.caption, text=row["text"])
        case "image":
            heading = telling.heading(telling.words.own_reason)
            photo = photos.photo(row["image"], telling.caption or heading)
            return Illustration(form="image", heading=heading, caption=telling.caption, photo=photo)
    return MISSING  # only the concept task shows which attributes are suggested


def attribution(telling: Telling, row: pd.Series) -> Explanation:
    space = picture_space(telling.bundle)
    if space is None or telling.aid.features:
        return contributions(telling, row)
    scores = np.asarray(row["scores"])
    if pd.isna(row["item"]):
        return score_map(space, scores, telling.caption, telling.words)
    return heatmap(telling, row, scores.reshape(space.shape).sum(0))


def other_item(telling: Telling, row: pd.Series) -> Explanation:
    changed = telling.aid.form == "change"
    fields = {
        "heading": telling.heading(""),
        "caption": telling.caption,
        "verdict": verdict(telling, row, changed),
    }
    if pd.notna(row.get("target")):
        fields["outcome"] = fill(telling.words.its_outcome, answer=telling.answer(row["target"]))
    others = OtherItems(telling.bundle, telling.words)
    if not changed:
        return others.example(row, **fields)
    change = others.change(row, **fields)
    return MISSING if change.is_empty else change


def verdict(telling: Telling, row: pd.Series, changed: bool) -> Verdict | None:
    """How sure the model is of the other item, if the row explains that, or what it predicts."""
    words = telling.words
    if pd.notna(row["kind"]):
        rejected = row["uncertainty"] > telling.bundle.threshold(row["kind"])
        return certainty_verdict(rejected, changed, words)
    if pd.isna(row.get("prediction")):
        return None
    sentence = words.then_predicts if changed else words.predicts
    text = fill(sentence, prediction=telling.answer(row["prediction"]))
    return Verdict(truth=row["prediction"], tone="plain", text=text)
