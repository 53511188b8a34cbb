"""The two ways to make a bundle, behind one call for the command line and for workers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from explainers.bundle.reader import Bundle
from explainers.common.errors import validated
from explainers.common.progress import Progress
from explainers.concepts import pipeline as concept_pipeline
from explainers.concepts import sources as concept_sources
from explainers.concepts.dataset import ConceptData
from explainers.concepts.recipe import ConceptRecipe
from explainers.data import sources
from explainers.data.dataset import Dataset
from explainers.data.features import Category, Number
from explainers.models.device import choose_device
from explainers.training import pipeline
from explainers.training.recipe import Recipe

Announce = Callable[[list[str]], None]


def summary(data: Dataset | ConceptData) -> list[str]:
    """What was made of the data, for the researcher to check while it trains."""
    attributes: list[Category] = []
    ties = data.rules.sentences if isinstance(data, Dataset) and data.rules else []
    if isinstance(data, Dataset):
        training_count = len(data.train)
        test_count = len(data.test)
    else:
        attributes = data.attributes
        test_count = int(data.is_test.sum())
        training_count = len(data.is_test) - test_count
    features = [column for column in data.source_columns if column.role == "feature"]
    task = "regression" if isinstance(data.target, Number) else "classification"
    return [
        f"{data.name}: {training_count:,} training and {test_count:,} test items",
        f"  target {data.target.name}: {task}, {data.target.summary}",
        *(f"  feature {feature.name}: {feature.reading}" for feature in features),
        *(f"  attribute {attribute.name}: {attribute.summary}" for attribute in attributes),
        *(f"  tie: {tie}" for tie in ties),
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
    """`command` is explain or concepts, and `fields` are those of its recipe."""
    chosen_device = choose_device(device)
    if command == "explain":
        recipe = validated(Recipe, fields)
        data = sources.read(source, recipe)
        announce(summary(data))
        return pipeline.make_bundle(data, recipe, chosen_device, progress)

    concept_recipe = validated(ConceptRecipe, fields)
    concept_data = concept_sources.read(source, concept_recipe)
    announce(summary(concept_data))
    return concept_pipeline.make_bundle(concept_data, concept_recipe, chosen_device, progress)
