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
from surveys.tasktypes.decision.material import ByAid, Case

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

        def case(item: int) -> Case:
            return drawing.item(
                Case, bundle, item, aids=aids_of(item), **facts(bundle, item, words)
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
            everyone=everyone,
            ranking=ranking,
            overall=aids_of(None),
            practice=[case(item) for item in drawn.practice],
            sets=[[case(item) for item in questions] for questions in drawn.sets],
        )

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


def facts(bundle: Bundle, item: int, words: Wording) -> dict[str, Any]:
    row = bundle.items.loc[item]
    confidence = row.get("confidence")
    return {
        "truth": row["target"],
        "advice": row["prediction"],
        "confidence": None if pd.isna(confidence) else float(str(confidence)),
        "options": [Option(text, words.term(text)) for text in row.get("options", [])],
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
