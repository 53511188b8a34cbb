"""Checks a forecasting block: is it true, is it tight, and could a trivial rule beat it?"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from explainers.bundle.reader import Bundle
from explainers.schema import Table
from surveys.domain.check import Inspection
from surveys.domain.selection import explanation_keys, keys_of
from surveys.tasktypes.base import Drawn, Fields
from surveys.tasktypes.forecast import Forecast

TOO_EASY = 0.9


@dataclass(frozen=True)
class Quiz:
    """A block's context and questions as points, for rules and learners to try."""

    bundle: Bundle
    drawn: Drawn

    @property
    def questions(self) -> list[Fields]:
        return [question for questions in self.drawn["sets"] for question in questions]

    def among(self, methods: list[str]) -> list[str]:
        return [method for method in methods if method in self.drawn["offers"]]

    def values(self, entries: list[Fields]) -> np.ndarray:
        return self.bundle.values[
            self.bundle.items.index.get_indexer(pd.Index([e["item"] for e in entries]))
        ]

    def score(self, guesses: list[str]) -> float:
        truths = [question["truth"] for question in self.questions]
        if "options" in self.drawn:
            return float(np.mean(np.array(guesses) == truths))
        return float(
            np.mean(
                np.abs(np.array(guesses, float) - np.array(truths, float))
                <= self.drawn["tolerance"]
            )
        )

    def nearest(self, known: np.ndarray, truths: list[str], feature: int | None = None) -> float:
        """The accuracy of copying the answer of the most similar known item."""
        space, asked = self.bundle.manifest.space, self.values(self.questions)
        values = np.vstack([known, asked, self.bundle.values[:500]])  # the sample sets the scale
        if feature is not None and isinstance(space, Table):
            space, values = Table(features=[space.features[feature]]), values[:, [feature]]
        points = space.points(values)
        return self.score(
            [
                truths[np.abs(points[: len(known)] - p).sum(1).argmin()]
                for p in points[len(known) :][: len(asked)]
            ]
        )


def inspect_forecast(block: Forecast, drawn: Drawn, inspection: Inspection) -> None:
    quiz = Quiz(inspection.bundle(block.bundle), drawn)
    for fault in faults(block, quiz, inspection):
        inspection.say("error", f"{drawn['name']}: {fault}")
    for warning in warnings(quiz, inspection):
        inspection.say("warning", f"{drawn['name']}: {warning}")
    inspection.rules.append(rules := trivial_rules(quiz))
    if rules["feature_accuracy"] >= TOO_EASY:
        inspection.say(
            "warning",
            f"{drawn['name']}: “{rules['feature']}” alone answers "
            f"{rules['feature_accuracy']:.0%} of the "
            "questions, which leaves an explanation little to add. Draw again, or ask more "
            "questions.",
        )
    for variant, methods in inspection.spec.variants.items():
        scores = learn(block, quiz, quiz.among(methods))
        inspection.learners.append({"block": drawn["name"], "variant": variant} | scores)


def shown_by(drawn: Drawn, method: str) -> list[Fields]:
    beside = [shown for item in drawn["context"] for shown in item["explanations"][method]]
    return [*drawn["overall"][method], *beside]


def faults(block: Forecast, quiz: Quiz, inspection: Inspection) -> list[str]:
    bundle, drawn, found = quiz.bundle, quiz.drawn, []
    leaked = explanation_keys(
        bundle, block.uncertainty, [item["item"] for item in drawn["context"]]
    )
    for question, key in zip(quiz.questions, keys_of(quiz.values(quiz.questions)), strict=True):
        if key in leaked:
            found.append(
                f"an explanation shows item {question['item']}, which is a question; unpin it."
            )
    for variant, methods in inspection.spec.variants.items():
        forms = {
            shown["form"] for method in quiz.among(methods) for shown in shown_by(drawn, method)
        }
        if quiz.among(methods) and forms <= {"missing"}:
            found.append(
                f"variant {variant!r} has nothing to show for any context item; draw again."
            )
    for method in quiz.among(inspection.spec.methods):
        shown = shown_by(drawn, method)
        if any(s.get("changes") == [] for s in shown):
            found.append(f"{method!r} shows a change that changes nothing.")
        table = bundle.explained(method, block.uncertainty)
        if (
            method in ("clue", "clue-clear")
            and (table["uncertainty"] > bundle.threshold(block.uncertainty)).any()
        ):
            found.append(f"{method!r} holds CLUEs about which the model is still uncertain.")
    if contradicts_itself(block, bundle):
        found.append(
            "the bundle calls the same values both certain and uncertain, so a label is false."
        )
    return found


def contradicts_itself(block: Forecast, bundle: Bundle) -> bool:
    if not isinstance(space := bundle.manifest.space, Table):
        return False
    table, kind = bundle.explanations.dropna(subset="content"), block.uncertainty
    table = table[table["kind"] == kind]
    rows = pd.DataFrame(np.vstack([bundle.values, space.unpack(table["content"])]))
    rejected = pd.Series(
        np.append(bundle.items[kind], table["uncertainty"]) > bundle.threshold(kind)
    )
    return bool(rejected.groupby(pd.util.hash_pandas_object(rows, index=False)).nunique().max() > 1)


def warnings(quiz: Quiz, inspection: Inspection) -> list[str]:
    drawn, found = quiz.drawn, []
    for method in quiz.among(inspection.spec.methods):
        if missing := sum(shown["form"] == "missing" for shown in shown_by(drawn, method)):
            found.append(
                f"{method!r} has nothing for {missing} of the context items; the page says so."
            )
    options = [option for option, _ in drawn.get("options", [])]
    for questions in drawn["sets"] if options else []:
        counts = [sum(question["truth"] == option for question in questions) for option in options]
        if max(counts) - min(counts) > 1:
            found.append("pinned questions leave the answer key unbalanced.")
    if len({item["truth"] for item in drawn["context"]}) < 2:
        found.append("all context items have the same label.")
    return found


def trivial_rules(quiz: Quiz) -> Fields:
    drawn, space = quiz.drawn, quiz.bundle.manifest.space
    truths = [question["truth"] for question in quiz.questions]
    constant = max(set(truths), key=lambda truth: (quiz.score([truth] * len(truths)), truth))
    known, labels = quiz.values(drawn["context"]), [item["truth"] for item in drawn["context"]]
    features = enumerate(space.features) if isinstance(space, Table) else ()
    scores = {feature.label: quiz.nearest(known, labels, i) for i, feature in features}
    best = max(scores, key=lambda label: scores[label], default="")
    return {
        "block": drawn["name"],
        "key": sorted(Counter(truths).items()) if "options" in drawn else [],
        "constant": constant,
        "constant_accuracy": quiz.score([constant] * len(truths)),
        "feature": best,
        "feature_accuracy": scores.get(best, 0),
    }


def learn(block: Forecast, quiz: Quiz, methods: list[str]) -> Fields:
    """Two simple learners, given the context and each changed item with its verdict."""
    bundle, context = quiz.bundle, quiz.drawn["context"]
    known, truths = [quiz.values(context)], [item["truth"] for item in context]
    for method in methods:
        table = bundle.explained(method, block.uncertainty).dropna(subset="content")
        for item in context:
            known.append(
                bundle.manifest.space.unpack(
                    table["content"][table["item"] == item["item"]].head(block.alternatives)
                )
            )
            truths += [
                shown["verdict"]["truth"]
                for shown in item["explanations"][method]
                if "verdict" in shown
            ]
    values, space = np.vstack(known), bundle.manifest.space
    scores = {"nearest_example": quiz.nearest(values, truths), "class_average": None}
    if "options" in quiz.drawn:
        points = space.points(np.vstack([values, quiz.values(quiz.questions), bundle.values[:500]]))
        centres = pd.DataFrame(points[: len(values)]).groupby(np.array(truths)).mean()
        asked = points[len(values) :][: len(quiz.questions)]
        scores["class_average"] = quiz.score(
            [((centres - p) ** 2).sum(axis=1).idxmin() for p in asked]
        )
    return scores
