"""The paper's tables and curves for a concept model, with bootstrap intervals over test items."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from explainers.concepts.dataset import ConceptData
from explainers.concepts.intervention import after_corrections, erring, ranks
from explainers.concepts.setups import Bottleneck, Fitted
from explainers.data.schema import class_count, in_own_units
from explainers.training.recipe import ConceptRecipe

RESAMPLES = 400
REPEATS = 8  # orders and mistakes drawn for each item, where a curve depends on chance
MOST_POINTS = 41
MOST_CURVE_ITEMS = 1_000


def merit(predicted: np.ndarray, true: np.ndarray, numeric: bool) -> np.ndarray:
    """For each item: its squared error, or whether it is right."""
    return (predicted - true) ** 2 if numeric else 1.0 * (predicted == true)


def summarise(merits: np.ndarray, numeric: bool) -> dict[str, Any]:
    """RMSE or accuracy over the last axis, with a 95% interval."""
    count = merits.shape[-1]
    weights = (
        np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES).T / count
    )
    found = np.array([merits.mean(-1), *np.quantile(merits @ weights, [0.025, 0.975], axis=-1)])
    if not numeric:  # a bootstrap of all-right items would claim certainty
        found[1] = np.minimum(found[1], 0.025 ** (1 / count))
    return dict(
        zip(
            ["value", "low", "high"],
            (np.sqrt(found) if numeric else found).round(5).tolist(),
            strict=True,
        )
    )


def target_scores(data: ConceptData, predicted: np.ndarray) -> dict[str, Any]:
    true, numeric = data.targets[data.is_test], not class_count(data.target)
    scores: dict[str, Any] = {"target": summarise(merit(predicted, true, numeric), numeric)}
    for average in () if numeric else ("macro", "micro"):
        found = precision_recall_fscore_support(true, predicted, average=average, zero_division=0)
        scores[average] = dict(
            zip(["precision", "recall", "f1"], map(float, found[:3]), strict=True)
        )
    return scores


def attribute_scores(data: ConceptData, model: Bottleneck) -> dict[str, Any]:
    """Accuracy over all attributes, and the RMSE of the expected level over the ordinal ones."""
    layout, true = data.layout, data.levels[data.is_test]
    scores = {"attributes": summarise((layout.likeliest(model.chances) == true).mean(1), False)}
    errors = [
        merit(chances @ np.array(attribute.levels, float), in_own_units(attribute, levels), True)
        for attribute, chances, levels in zip(
            data.attributes, layout.parts(model.chances), true.T, strict=True
        )
        if attribute.coded and len(attribute.levels) > 2
    ]
    return scores | ({"ordinal": summarise(np.mean(errors, 0), True)} if errors else {})


def curve(
    data: ConceptData, model: Bottleneck, priority: np.ndarray, exponent: float, error_rate: float
) -> dict[str, Any]:
    rng, layout, some = np.random.default_rng(0), data.layout, slice(MOST_CURVE_ITEMS)
    true, levels = data.targets[data.is_test][some], data.levels[data.is_test][some]
    model, numeric = replace(model, chances=model.chances[some]), not class_count(data.target)
    counts = np.unique(np.linspace(0, len(layout.sizes), MOST_POINTS).round().astype(int))
    certain = np.isinf(exponent) and not error_rate and np.ptp(priority) > 0
    predictions = [
        after_corrections(
            model,
            layout,
            ranks(priority[some], exponent, rng),
            erring(levels, layout, error_rate, rng),
            counts,
        )
        for _ in range(1 if certain else REPEATS)
    ]
    found = summarise(merit(np.array(predictions), true, numeric).mean(0), numeric)
    return found | {
        "counts": counts.tolist(),
        "area": float(np.trapezoid(found["value"], counts) / counts[-1]),
    }


def card(
    data: ConceptData, fitted: Fitted, priorities: dict[str, np.ndarray], recipe: ConceptRecipe
) -> dict[str, Any]:
    model, classes = fitted.models[recipe.setup], class_count(data.target)
    setups = [{"name": "direct"} | target_scores(data, fitted.direct)]
    for name, other in fitted.models.items():
        given = name.startswith("oracle")
        setups.append(
            {"name": name}
            | target_scores(data, other.predictions)
            | ({} if given else attribute_scores(data, other))
        )
    runs = [(rule, np.inf, 0.0) for rule in priorities]
    runs += [("dropout", exponent, 0.0) for exponent in recipe.exponents]
    runs += [(rule, np.inf, recipe.oracle_error) for rule in priorities if recipe.oracle_error]
    curves = [
        {"rule": rule, "exponent": None if np.isinf(exponent) else exponent, "oracle_error": rate}
        | curve(data, model, priorities[rule], exponent, rate)
        for rule, exponent, rate in runs
    ]
    confusions = {}
    if classes:
        guesses = {"direct": fitted.direct, recipe.setup: model.predictions}
        true = data.targets[data.is_test]
        confusions = {
            k: confusion_matrix(true, v, labels=range(classes)).tolist() for k, v in guesses.items()
        }
    return {"setups": setups, "curves": curves, "confusions": confusions}
