"""Draws and checks a concept block."""

import base64

import numpy as np
import pandas as pd

from explainers.bundle.layout import WEIGHTS
from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from surveys.display.wording import Wording
from surveys.tasktypes.base.designer import Designer, Drawing, Inspection
from surveys.tasktypes.base.selection import question_items
from surveys.tasktypes.concepts.block import CorrectConcepts
from surveys.tasktypes.concepts.frozen import FrozenConcepts
from surveys.tasktypes.concepts.model import Attribute, ConceptItem, Prediction


class ConceptsDesigner(Designer[CorrectConcepts, FrozenConcepts]):
    def draw(self, drawing: Drawing) -> FrozenConcepts:
        bundle = drawing.study.bundle(self.block)
        words = drawing.study.words
        manifest = bundle.manifest
        items = bundle.items
        suggestions = {
            rule: suggestion_scores(bundle, rule) for rule in manifest.aids_in("concepts")
        }

        def question(item: int) -> ConceptItem:
            orders = {
                rule: np.argsort(-scores[item], kind="stable").tolist()
                for rule, scores in suggestions.items()
            }
            return drawing.item(
                ConceptItem,
                bundle,
                item,
                truth=items["target"][item],
                chances=items["chances"][item].tolist(),
                levels=items["levels"][item].tolist(),
                orders=orders,
            )

        sets = question_items(self.block, bundle, self.labels(bundle), drawing)
        frozen = FrozenConcepts(
            settings=self.block,
            name=f"{manifest.name} concepts",
            about=words.term(manifest.about),
            offers=[*suggestions, *self.block.switches],
            measures=["error"] if manifest.require_target().type == "number" else [],
            attributes=attributes(bundle, words),
            head=base64.b64encode(bundle.files[WEIGHTS]).decode(),
            sets=[[question(item) for item in chosen] for chosen in sets],
        )
        return frozen.model_copy(update=target_fields(bundle, words))

    def labels(self, bundle: Bundle) -> pd.Series:
        """What the questions are balanced over."""
        items = bundle.items
        if not self.block.balanced:
            return pd.Series("usable", items.index)
        if "prediction" not in items:
            raise InputError("`balanced` needs the model's predictions, and its bundle has none")
        if bundle.manifest.require_target().type == "number":
            error = items["prediction"].astype(float) - items["target"].astype(float)
            right = error.abs() <= self.block.tolerance
        else:
            right = items["prediction"] == items["target"]
        return right.map({True: "rightly predicted", False: "wrongly predicted"})

    def inspect(self, frozen: FrozenConcepts, inspection: Inspection) -> None:
        questions = [question for questions in frozen.sets for question in questions]
        for variant, methods in inspection.study.variants.items():
            rules = [method for method in methods if method in questions[0].orders]
            if len(rules) > 1:
                inspection.say(
                    "error",
                    f"Variant {variant!r} has two rules for suggesting attributes; keep one.",
                )
        every_attribute = range(len(frozen.attributes))
        before = sum(frozen.score(question, []).correct for question in questions)
        after = sum(
            frozen.score(question, question.true_checks(every_attribute)).correct
            for question in questions
        )
        finding = (
            f"{frozen.name}: the model is right on {before} of {len(questions)} questions, and on "
            f"{after} with every attribute corrected."
        )
        if after > before:
            inspection.say("note", finding)
        else:
            inspection.say("warning", f"{finding} Set `balanced` to leave more room.")


def suggestion_scores(bundle: Bundle, rule: str) -> pd.Series:
    """By item, a score for each attribute."""
    scores = bundle.aid(rule).drop_duplicates("item").set_index("item")["scores"]
    if not bundle.items.index.isin(scores.index).all():
        raise InputError(f"its bundle's {rule!r} has no suggestions for some items")
    return scores


def attributes(bundle: Bundle, words: Wording) -> list[Attribute]:
    concepts = bundle.manifest.concepts
    return [
        Attribute(
            name=attribute.name,
            label=words.term(attribute.label),
            levels=attribute.levels,
            options=[attribute.readable(level, words.term) for level in attribute.levels],
        )
        for attribute in (concepts.attributes if concepts else [])
    ]


def target_fields(bundle: Bundle, words: Wording) -> dict[str, object]:
    """How a prediction is written."""
    target = bundle.manifest.require_target()
    if target.type == "number":
        return {
            "decimals": target.decimals,
            "unit": words.term(target.unit),
            "label": words.term(target.label),
        }
    classes = [Prediction(level, target.readable(level, words.term)) for level in target.levels]
    return {"classes": classes}
