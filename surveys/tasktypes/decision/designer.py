"""Draws and checks a decision block."""

from collections.abc import Iterable
from typing import Any, ClassVar

import pandas as pd

from analysis.formats import Section
from explainers.bundle.manifest import Manifest
from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from explainers.data.features import Category, Number
from surveys.display.aids import shown_aids
from surveys.display.wording import Wording
from surveys.tasktypes.base.designer import Designer, Drawing, Inspection
from surveys.tasktypes.base.scoring import Option
from surveys.tasktypes.decision import findings, selection
from surveys.tasktypes.decision.block import Decision
from surveys.tasktypes.decision.frozen import FrozenDecision
from surveys.tasktypes.decision.material import Advice, ByAid, Case

MOST_OPTIONS = 50
FIRST_ON_THE_PAGE = ["prediction", "confidence"]


class DecisionDesigner(Designer[Decision, FrozenDecision]):
    blank_check: ClassVar[dict[str, Any]] = {findings.TABLE: []}

    def draw(self, drawing: Drawing) -> FrozenDecision:
        bundle = drawing.study.bundle(self.block)
        manifest = bundle.manifest
        words = drawing.study.words
        drawn = selection.draw(self.block, bundle, drawing)
        everyone = [name for name in self.block.show if name in manifest.aids]
        ranking = in_page_order([*everyone, *drawing.study.methods], manifest)
        items = sum(drawn.sets, drawn.practice)
        by_aid = {
            name: shown_aids(bundle, name, items, words, alternatives=self.block.alternatives)
            for name in ranking
        }

        def aids_of(item: int | None) -> ByAid:
            return {name: found.get(item, []) for name, found in by_aid.items()}

        adviser, *other_advisers = manifest.aids_in("prediction")
        advice = {adviser: best_answers(bundle.items.loc[items])}
        for name in (name for name in other_advisers if name in ranking):
            rows = bundle.aid_for(name, items).drop_duplicates("item").set_index("item")
            advice[name] = best_answers(rows.reindex(items))

        def case(item: int) -> Case:
            row = bundle.items.loc[item]
            return drawing.item(
                Case,
                bundle,
                item,
                truth=row["target"],
                advice={name: by_item[item] for name, by_item in advice.items()},
                options=self.own_options(list(row.get("options", [])), words),
                aids=aids_of(item),
            )

        target = manifest.require_target()
        return FrozenDecision(
            settings=self.block,
            name=f"{manifest.name} decision",
            about=words.term(manifest.about),
            offers=[*manifest.aids, *manifest.spare],
            target=words.term(target.label),
            options=shared_options(bundle, words),
            tolerance=selection.tolerance_of(self.block, bundle),
            unit=words.term(target.unit) if isinstance(target, Number) else "",
            adviser=adviser,
            everyone=everyone,
            ranking=ranking,
            overall=aids_of(None),
            practice=[case(item) for item in drawn.practice],
            sets=[[case(item) for item in questions] for questions in drawn.sets],
        )

    def own_options(self, texts: list[str], words: Wording) -> list[Option]:
        """Columns called A, B and so on keep their letters, which an explanation may cite."""
        letters = self.block.options
        if len(letters) == len(texts) and all(len(letter) == 1 for letter in letters):
            pairs = zip(letters, texts, strict=True)
            return [Option(text, f"{letter}) {words.term(text)}") for letter, text in pairs]
        return [Option(text, words.term(text)) for text in texts]

    def measures(self, frozen: FrozenDecision) -> list[str]:
        showings = [frozen.shown_as(settings, 0) for settings in self.block.variations()]
        found = [name for shown in showings for name in shown.measured(frozen.ranking)]
        return list(dict.fromkeys(found))

    def inspect(self, frozen: FrozenDecision, inspection: Inspection) -> None:
        findings.inspect(frozen, inspection.study.bundle(self.block), inspection)

    @staticmethod
    def check_sections(check: dict[str, Any]) -> list[Section]:
        return findings.sections(check)


def in_page_order(names: Iterable[str], manifest: Manifest) -> list[str]:
    """Those that the bundle has: the AI's answer, its confidence, and then what explains them."""
    known = [name for name in dict.fromkeys(names) if name in manifest.aids]
    first = [name for form in FIRST_ON_THE_PAGE for name in manifest.aids_in(form) if name in known]
    return first + [name for name in known if name not in first]


def best_answers(rows: pd.DataFrame) -> dict[int, Advice]:
    """`rows` are by item, with a `prediction` and perhaps a `confidence`."""
    confidences = rows.reindex(columns=["confidence"])["confidence"].to_numpy()
    return {
        item: Advice(answer, None if pd.isna(confidence) else float(str(confidence)))
        for item, answer, confidence in zip(
            rows.index.tolist(), rows["prediction"].fillna(""), confidences, strict=True
        )
    }


def shared_options(bundle: Bundle, words: Wording) -> list[Option]:
    target = bundle.manifest.require_target()
    if not isinstance(target, Category) or "options" in bundle.items:
        return []
    if not 2 <= len(target.levels) <= MOST_OPTIONS:
        raise InputError(
            f"participants can choose among 2 to {MOST_OPTIONS} classes, and {target.name!r} has "
            f"{len(target.levels):,}. Give each item a few with `options`"
        )
    return [Option(level, target.readable(level, words.term)) for level in target.levels]
