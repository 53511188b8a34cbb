"""A bundle's items as researchers see them: with their aids and any uncertainty."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.common.vocabulary import Kind
from surveys.display import rendering
from surveys.display.aids import is_for_any_item, shown_aids
from surveys.display.forms import Content, Explanation, Verdict
from surveys.display.verdicts import certainty_verdict
from surveys.display.wording import Wording

WORDS = Wording()
FACTS = ["target", "prediction", "tag"]


class Explained(NamedTuple):
    method: str
    shown: Explanation


@dataclass(frozen=True)
class Described:
    item: int
    name: str
    content: Content
    facts: dict[str, str]  # those of FACTS that the bundle has
    explanations: list[Explained] = field(default_factory=list)

    # With a kind of uncertainty:
    verdict: Verdict | None = None
    uncertainty: float | None = None
    percentile: int | None = None

    def to_dict(self) -> dict[str, Any]:
        content = self.content.model_dump(mode="json", exclude_unset=True)
        fields = {"item": self.item, "name": self.name} | self.facts | content
        if self.verdict:
            fields["verdict"] = self.verdict.model_dump()
            fields["uncertainty"] = self.uncertainty
            fields["percentile"] = self.percentile
        if self.verdict or self.explanations:
            fields["explanations"] = [
                shown.model_dump(mode="json", exclude_unset=True) | {"method": method}
                for method, shown in self.explanations
            ]
        return fields


def item_ids(bundle: Bundle, kind: Kind | None, which: str) -> list[int]:
    """`which` is certain, uncertain or all."""
    if kind is None or which == "all":
        return bundle.items.index.tolist()
    rejected = bundle.is_rejected(kind)
    return bundle.items.index[rejected if which == "uncertain" else ~rejected].tolist()


def described(
    bundle: Bundle, items: list[int], kind: Kind | None, methods: list[str]
) -> list[Described]:
    explanations = explained(bundle, items, kind, methods)
    plain = [replace(plainly(bundle, item), explanations=explanations[item]) for item in items]
    if kind is None:
        return plain
    rejected = bundle.is_rejected(kind)
    percentiles = 100 * bundle.items[kind].rank(method="max", pct=True)
    return [
        replace(
            entry,
            verdict=certainty_verdict(rejected[entry.item], False, WORDS),
            uncertainty=float(bundle.items[kind][entry.item]),
            percentile=round(percentiles[entry.item]),
        )
        for entry in plain
    ]


def plainly(bundle: Bundle, item: int) -> Described:
    row = bundle.items.loc[item]
    facts = {key: str(row[key]) for key in FACTS if pd.notna(row.get(key)) and row[key]}
    return Described(item, f"Item {item}", rendering.item_content(bundle, item, WORDS), facts)


def explained(
    bundle: Bundle, items: list[int], kind: Kind | None, methods: list[str]
) -> dict[int, list[Explained]]:
    """With a kind of uncertainty, a method looks as it does where that is forecast."""
    manifest = bundle.manifest
    found: dict[int, list[Explained]] = {item: [] for item in items}
    for method in methods:
        if method not in manifest.aids or manifest.aids[method].form == "concepts":
            continue
        if kind and method in manifest.methods and not is_for_any_item(bundle, method):
            by_item = explainer(bundle, kind).explanations(method, items)
        else:
            by_item = shown_aids(bundle, method, items, WORDS, kind)
        for item in items:
            found[item] += [Explained(method, shown) for shown in by_item.get(item, [])]
    return found


def explainer(bundle: Bundle, kind: Kind) -> rendering.Explainer:
    def verdicts(rows: pd.DataFrame, changed: bool) -> list[Verdict]:
        rejected = rows["uncertainty"] > bundle.threshold(kind)
        return [certainty_verdict(each, changed, WORDS) for each in rejected]

    return rendering.Explainer(bundle, kind, WORDS, verdicts)
