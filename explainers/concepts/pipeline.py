"""From a concept dataset to a bundle."""

import numpy as np
import pandas as pd
import torch

from explainers.bundle.manifest import Aid, Concepts, Manifest
from explainers.bundle.reader import Bundle
from explainers.bundle.spaces import columns_of
from explainers.bundle.writer import assemble
from explainers.common.progress import Progress, silent
from explainers.concepts import scores
from explainers.concepts.backbones import backbone
from explainers.concepts.dataset import ConceptData
from explainers.concepts.intervention import RULES, ranks
from explainers.concepts.recipe import ConceptRecipe
from explainers.concepts.setups import fit_all
from explainers.models.device import seeded

RECORDED_FIELDS = {"seed", "setup", "joint_lambda", "epochs", "samples", "fine_tune"}


def make_bundle(
    data: ConceptData, recipe: ConceptRecipe, device: torch.device, progress: Progress = silent
) -> Bundle:
    with seeded(recipe.seed, device):
        features = backbone(data, recipe, device, progress)
        fitted = fit_all(data, features, recipe, progress)
    progress("Simulating corrections", 0)
    model = fitted.models[recipe.setup]
    ids = np.flatnonzero(data.is_test)
    priorities = {name: rule(model, data.layout) for name, rule in RULES.items()}
    items = {
        "item": ids,
        "content": [data.contents[item] for item in ids],
        "target": data.target.text(data.targets[ids]),
        "prediction": data.target.text(model.predictions),
        "chances": model.chances.tolist(),
        "doubt": model.doubt.tolist(),
        "levels": data.levels[ids].tolist(),
    }
    rng = np.random.default_rng(recipe.seed)
    suggestions = {  # the highest score is suggested first
        f"suggest-{name}": -1.0 * ranks(priority, np.inf, rng)
        for name, priority in priorities.items()
    }
    parts = [
        pd.DataFrame({"method": method, "item": ids, "rank": 0, "scores": order.tolist()})
        for method, order in suggestions.items()
    ]
    recorded = recipe.model_dump(include=RECORDED_FIELDS) | {
        "backbone": features.name,
        "training_items": int((~data.is_test).sum()),
        "device": device.type,
        "torch": str(torch.__version__),
    }
    manifest = Manifest(
        name=data.name,
        about=data.about,
        noun=data.noun,
        credit=data.credit,
        columns=columns_of(data.space, data.same_size),
        target=data.target,
        concepts=Concepts(
            attributes=data.attributes, card=scores.card(data, fitted, priorities, recipe)
        ),
        aids=dict.fromkeys(suggestions, Aid(form="concepts")),
        recipe=recorded,
        notes=data.notes,
        source_columns=data.source_columns,
    )
    progress("Simulating corrections", 1)
    return assemble(manifest, pd.DataFrame(items), parts, model.head.dump())
