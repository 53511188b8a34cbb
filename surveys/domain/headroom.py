"""Whether a forecasting block leaves an explanation anything to add, in this draw and others."""

from collections import Counter

import pandas as pd

from surveys.domain import learners, selection
from surveys.domain.check import REDRAWS, Inspection
from surveys.domain.learners import CEILING
from surveys.domain.matching import Picked
from surveys.domain.material import Material
from surveys.tasktypes.base import Drawn, Fields

TELLING = 0.8  # of pairs of questions that distance alone puts in the right order; chance is half
PROGRAMS = {
    "nearest_example": "copies the nearest example",
    "class_average": "compares with each label's average",
}


def inspect(material: Material, picked: Picked, drawn: Drawn, inspection: Inspection) -> None:
    name = drawn["name"]
    others = selection.redraws(material, REDRAWS)
    if gives_away := ceiling(material, picked, others):
        if material.block.allow_ceiling:
            inspection.say("note", f"{name}: {gives_away} `allow_ceiling` says that this is meant.")
        else:
            inspection.say("error", f"{name}: {gives_away} {remedy(material)}")

    rules = trivial_rules(material, picked, others, drawn)
    inspection.rules.append(rules)
    if rules["feature_accuracy_redrawn"] >= CEILING:
        inspection.say(
            "warning",
            f"{name}: “{rules['feature']}” alone answers {rules['feature_accuracy_redrawn']:.0%} "
            "of the questions, which leaves an explanation little to add.",
        )
    if material.block.context_by != "random" and (rules["closeness_redrawn"] or 0) >= TELLING:
        inspection.say(
            "warning",
            f"{name}: its bundle has too few items that are equally far from the context and "
            "differ in their answer, so distance alone hints at the answer. More test items help.",
        )
    for variant, methods in inspection.spec.variants.items():
        scores = scored(material, picked, others, methods)
        inspection.learners.append({"block": name, "variant": variant} | scores)


def over_draws(material: Material, draws: list[Picked], methods: list[str]) -> pd.DataFrame:
    """A row for each draw, and a column for each learner."""
    return pd.DataFrame([learners.accuracies(material, picked, methods) for picked in draws])


def ceiling(material: Material, picked: Picked, others: list[Picked]) -> str:
    """A sentence that says how labels alone give the answers away, if they do."""
    accuracies = over_draws(material, others, []).mean()
    where = f"over {len(others)} redraws"
    if accuracies.max() < CEILING:
        if not learners.at_ceiling(material, picked):
            return ""
        accuracies = pd.Series(learners.accuracies(material, picked, []))
        where = "in this draw"
    return (
        f"with labels only, a program that {PROGRAMS[str(accuracies.idxmax())]} gets "
        f"{accuracies.max():.0%} right {where}, so an explanation has next to nothing to add."
    )


def remedy(material: Material) -> str:
    if material.block.pins:
        first = "Unpin some items"
    elif material.block.context_by == "random":
        first = "Set `context_by: neighbours`"
    else:
        first = "Try another `context_by`, or a model with more test items"
    return f"{first}. If you mean the block to be this easy, set `allow_ceiling: true`."


def scored(material: Material, picked: Picked, others: list[Picked], methods: list[str]) -> Fields:
    """Each learner's accuracy in this draw, its mean over the others, and their middle 80%."""
    redrawn = over_draws(material, others, methods)
    scores: Fields = dict.fromkeys(PROGRAMS)
    for learner, accuracy in learners.accuracies(material, picked, methods).items():
        scores[learner] = accuracy
        scores[f"{learner}_redrawn"] = float(redrawn[learner].mean())
        scores[f"{learner}_range"] = redrawn[learner].quantile([0.1, 0.9]).tolist()
    return scores


def trivial_rules(material: Material, picked: Picked, others: list[Picked], drawn: Drawn) -> Fields:
    truths = [question["truth"] for questions in drawn["sets"] for question in questions]
    answers = material.comparable(pd.Series(truths))
    by_constant = material.agree(answers[:, None], answers).mean(1)

    # The feature is chosen on the redraws: the best of many on six questions would be luck.
    by_feature = pd.DataFrame([learners.single_features(material, draw) for draw in others]).mean()
    feature = str(by_feature.idxmax()) if len(by_feature) else ""
    closeness = pd.Series([learners.closeness(material, draw) for draw in others]).dropna()
    return {
        "block": drawn["name"],
        "key": sorted(Counter(truths).items()) if "options" in drawn else [],
        "constant": truths[by_constant.argmax()],
        "constant_accuracy": float(by_constant.max()),
        "feature": feature,
        "feature_accuracy": learners.single_features(material, picked).get(feature, 0),
        "feature_accuracy_redrawn": float(by_feature.get(feature, 0)),
        "closeness": learners.closeness(material, picked),
        "closeness_redrawn": float(closeness.mean()) if len(closeness) else None,
    }
