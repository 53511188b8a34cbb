"""The paper's tables and curves for a concept model, with bootstrap intervals over test items."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from explainers.concepts.dataset import ConceptData
from explainers.concepts.intervention import after_corrections, oracle_answers, ranks
from explainers.concepts.recipe import ConceptRecipe
from explainers.concepts.setups import Bottleneck, Fitted
from explainers.data.features import Number, class_count
from explainers.data.schema import in_own_units

RESAMPLES = 400
REPEATS = 8  # orders and mistakes drawn for each item, where a curve depends on chance
MOST_POINTS = 41
MOST_CURVE_ITEMS = 1_000


@dataclass(frozen=True)
class Simulation:
    """How an oracle corrects attributes."""

    rule: str
    exponent: float = np.inf  # 0 is a random order, and infinity the rule's own
    error_rate: float = 0.0


def item_scores(predicted: np.ndarray, true: np.ndarray, numeric: bool) -> np.ndarray:
    """For each item: its squared error, or 1 if it is right."""
    if numeric:
        return (predicted - true) ** 2
    return (predicted == true).astype(float)


def summarise(scores: np.ndarray, numeric: bool) -> dict[str, Any]:
    """RMSE or accuracy over the last axis, with a 95% interval."""
    count = scores.shape[-1]
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    low, high = np.quantile(scores @ (draws.T / count), [0.025, 0.975], axis=-1)
    found = {"value": scores.mean(-1), "low": low, "high": high}
    if numeric:
        found = {name: np.sqrt(squares) for name, squares in found.items()}
    else:  # a bootstrap of all-right items would claim certainty
        found["low"] = np.minimum(low, 0.025 ** (1 / count))
    return {name: np.round(values, 5).tolist() for name, values in found.items()}


def target_scores(data: ConceptData, predicted: np.ndarray) -> dict[str, Any]:
    true = data.targets[data.is_test]
    numeric = isinstance(data.target, Number)
    scores: dict[str, Any] = {"target": summarise(item_scores(predicted, true, numeric), numeric)}
    if numeric:
        return scores
    for average in ["macro", "micro"]:
        precision, recall, f1, _ = precision_recall_fscore_support(
            true, predicted, average=average, zero_division=0
        )
        scores[average] = {"precision": float(precision), "recall": float(recall), "f1": float(f1)}
    return scores


def attribute_scores(data: ConceptData, model: Bottleneck) -> dict[str, Any]:
    """Accuracy over all attributes, and the RMSE of the expected level over the ordinal ones."""
    true = data.levels[data.is_test]
    share_right = (data.layout.likeliest(model.chances) == true).mean(1)
    scores = {"attributes": summarise(share_right, numeric=False)}
    errors = []
    parts = data.layout.parts(model.chances)
    for attribute, chances, levels in zip(data.attributes, parts, true.T, strict=True):
        if attribute.coded and len(attribute.levels) > 2:
            expected = chances @ np.array(attribute.levels, float)
            errors.append(item_scores(expected, in_own_units(attribute, levels), numeric=True))
    if errors:
        scores["ordinal"] = summarise(np.mean(errors, 0), numeric=True)
    return scores


def setup_scores(data: ConceptData, fitted: Fitted) -> list[dict[str, Any]]:
    setups = [{"name": "direct"} | target_scores(data, fitted.direct)]
    for name, model in fitted.models.items():
        scores = {"name": name} | target_scores(data, model.predictions)
        if not name.startswith("oracle"):  # which is given the true attributes
            scores |= attribute_scores(data, model)
        setups.append(scores)
    return setups


def curve(
    data: ConceptData, model: Bottleneck, priority: np.ndarray, simulation: Simulation
) -> dict[str, Any]:
    """The score against the number of corrections. `priority` is (n, attributes)."""
    rng = np.random.default_rng(0)
    layout = data.layout
    numeric = isinstance(data.target, Number)
    true = data.targets[data.is_test][:MOST_CURVE_ITEMS]
    levels = data.levels[data.is_test][:MOST_CURVE_ITEMS]
    model = replace(model, chances=model.chances[:MOST_CURVE_ITEMS])
    counts = np.unique(np.linspace(0, len(layout.sizes), MOST_POINTS).round().astype(int))
    is_greedy = np.isinf(simulation.exponent)
    is_deterministic = is_greedy and not simulation.error_rate and np.ptp(priority) > 0
    predictions = []
    for _ in range(1 if is_deterministic else REPEATS):
        turns = ranks(priority[:MOST_CURVE_ITEMS], simulation.exponent, rng)
        answers = oracle_answers(levels, layout, simulation.error_rate, rng)
        predictions.append(after_corrections(model, layout, turns, answers, counts))
    summary = summarise(item_scores(np.array(predictions), true, numeric).mean(0), numeric)
    return {
        "rule": simulation.rule,
        "exponent": None if is_greedy else simulation.exponent,
        "oracle_error": simulation.error_rate,
        **summary,
        "counts": counts.tolist(),
        "area": float(np.trapezoid(summary["value"], counts) / counts[-1]),
    }


def simulations(rules: list[str], recipe: ConceptRecipe) -> list[Simulation]:
    found = [Simulation(rule) for rule in rules]
    found += [Simulation("dropout", exponent=exponent) for exponent in recipe.exponents]
    if recipe.oracle_error:
        found += [Simulation(rule, error_rate=recipe.oracle_error) for rule in rules]
    return found


def confusions(data: ConceptData, predictions: dict[str, np.ndarray]) -> dict[str, Any]:
    classes = class_count(data.target)
    if not classes:
        return {}
    true = data.targets[data.is_test]
    return {
        setup: confusion_matrix(true, predicted, labels=range(classes)).tolist()
        for setup, predicted in predictions.items()
    }


def card(
    data: ConceptData, fitted: Fitted, priorities: dict[str, np.ndarray], recipe: ConceptRecipe
) -> dict[str, Any]:
    """As the manifest stores it."""
    model = fitted.models[recipe.setup]
    return {
        "setups": setup_scores(data, fitted),
        "curves": [
            curve(data, model, priorities[simulation.rule], simulation)
            for simulation in simulations(list(priorities), recipe)
        ],
        "confusions": confusions(data, {"direct": fitted.direct, recipe.setup: model.predictions}),
    }
