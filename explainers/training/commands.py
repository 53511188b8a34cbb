"""The two ways to make a bundle, behind one call for the command line and for workers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from explainers.bundle.reader import Bundle
from explainers.common.errors import validated
from explainers.common.progress import Progress
from explainers.data import sources
from explainers.data.schema import Category, Number, Table
from explainers.models.device import choose_device
from explainers.training import pipeline
from explainers.training.recipe import ConceptRecipe, Recipe

Announce = Callable[[list[str]], None]


def inferred(data: Any, attributes: list[Category], counts: tuple[int, int]) -> list[str]:
    """What was made of the data, for the researcher to check while it trains."""
    features = data.space.features if isinstance(data.space, Table) else []
    task = "regression" if isinstance(data.target, Number) else "classification"
    return [
        f"{data.name}: {counts[0]:,} training and {counts[1]:,} test items",
        f"  target {data.target.name}: {task}, {data.target.summary}",
        *(f"  feature {feature.name}: {feature.summary}" for feature in features),
        *(f"  attribute {attribute.name}: {attribute.summary}" for attribute in attributes),
        *data.notes,
    ]


def build(
    command: str,
    source: str | Path,
    fields: dict[str, Any],
    device: str,
    progress: Progress,
    announce: Announce = lambda lines: None,
) -> Bundle:
    chosen = choose_device(device)
    if command == "explain":
        recipe = validated(Recipe, fields)
        data = sources.read(source, recipe)
        announce(inferred(data, [], (len(data.train), len(data.test))))
        return pipeline.make_bundle(data, recipe, chosen, progress)

    from explainers.concepts import pipeline as concept_pipeline  # scikit-learn is slow to import
    from explainers.concepts import sources as concept_sources

    options = validated(ConceptRecipe, fields)
    triplets = concept_sources.read(source, options)
    announce(
        inferred(triplets, triplets.attributes, ((~triplets.is_test).sum(), triplets.is_test.sum()))
    )
    return concept_pipeline.make_bundle(triplets, options, chosen, progress)
