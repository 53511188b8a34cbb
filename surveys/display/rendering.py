"""From a bundle to what participants see: an item, and the explanations of its uncertainty."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.common.vocabulary import Kind
from explainers.data.schema import Picture
from surveys.display.contents import content, naming_item
from surveys.display.forms import Attribution, Content, Explanation, Missing, Verdict
from surveys.display.other_items import OtherItems
from surveys.display.scores import score_bars, score_map
from surveys.display.wording import Wording


def item_content(bundle: Bundle, item: int, words: Wording) -> Content:
    with naming_item(item):
        return content(bundle, bundle.items["content"][item], words)


@dataclass(frozen=True)
class Explainer:
    """Renders the explanations of one kind of uncertainty, for one task."""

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
        others = OtherItems(self.bundle, self.words, self.whole_changes)
        render = others.change if form == "change" else others.example
        return [
            render(row, verdict=verdict)
            for (_, row), verdict in zip(rows.iterrows(), verdicts, strict=True)
        ]

    def attributions(self, method: str, rows: pd.DataFrame) -> list[Attribution]:
        space = self.bundle.manifest.space
        caption = self.words.term(self.bundle.manifest.methods[method].caption)
        scores = np.array(list(rows["scores"]))
        if isinstance(space, Picture):
            return [score_map(space, row, caption, self.words) for row in scores]
        return [score_bars(space, row, scores, caption, self.words) for row in scores]
