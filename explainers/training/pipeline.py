"""From a dataset to a bundle: train, reject, explain, and ask the model about every result."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from explainers.bundle.manifest import Aid, Manifest, Uncertainty
from explainers.bundle.reader import Bundle
from explainers.bundle.spaces import columns_of
from explainers.bundle.writer import assemble
from explainers.common.errors import InputError, listing
from explainers.common.progress import Progress, silent, tracked
from explainers.common.vocabulary import KINDS
from explainers.data.dataset import Dataset
from explainers.methods import METHODS
from explainers.methods.problem import Changes, Problem, Scores
from explainers.models import weights
from explainers.models.device import seeded
from explainers.models.model import Model, train
from explainers.models.neighbours import nearest
from explainers.training.recipe import Recipe

GAP_SAMPLE = 20_000  # training items among which the nearest real one is looked for


def make_bundle(
    data: Dataset,
    recipe: Recipe,
    device: torch.device,
    progress: Progress = silent,
    own: Sequence[nn.Module] | None = None,
) -> Bundle:
    names, settings = chosen_methods(recipe.methods), recipe.settings(data.space.material)
    with seeded(recipe.seed, device):
        model = train(data, settings, device, progress, own)
    items = item_table(model, data)
    problems = [Problem.of(model, data, kind, settings.clue, recipe.clues) for kind in KINDS]
    parts = []
    work = [(problem, name) for problem in problems if len(problem.items) for name in names]
    for problem, name in tracked(work, "Explaining", progress):
        with seeded(recipe.seed, device):  # a method's results don't depend on which others run
            result = problem.earlier[name] = METHODS[name].explain(problem)
        parts.append(explanation_table(problem, result).assign(method=name, kind=problem.kind))
    manifest = Manifest(
        name=data.name,
        about=data.about,
        noun=data.noun,
        credit=data.credit,
        columns=columns_of(data.space),
        target=data.target,
        uncertainty=Uncertainty(
            thresholds={problem.kind: problem.threshold for problem in problems}
        ),
        aids={name: Aid(form=METHODS[name].form, caption=METHODS[name].caption) for name in names},
        recipe={
            "preset": recipe.preset,
            "seed": recipe.seed,
            "settings": settings.model_dump(),
            "model": "own" if own is not None else "bnn",
            "training_items": len(data.train),
            "device": device.type,
            "torch": str(torch.__version__),
        },
        notes=data.notes,
    )
    return assemble(manifest, items, parts, weights.dump(model))


def chosen_methods(names: list[str] | None) -> list[str]:
    if names is None:
        return [name for name, method in METHODS.items() if method.default]
    if unknown := [name for name in names if name not in METHODS]:
        raise InputError(f"There is no method {listing(unknown)}. Choose from {listing(METHODS)}.")
    return [
        name for name in METHODS if name in names or any(METHODS[n].needs == name for n in names)
    ]


def predictions(model: Model, data: Dataset, values: Tensor) -> dict[str, object]:
    predicted = model.predict(values).cpu().numpy()
    if model.regression:
        return {"prediction": data.target.text(predicted[:, 0])}
    return {"prediction": data.target.text(predicted.argmax(1)), "confidence": predicted.max(1)}


def gaps(model: Model, data: Dataset, values: Tensor) -> np.ndarray:
    sample = data.train.values[:: 1 + len(data.train) // GAP_SAMPLE]
    return nearest(model, values, sample)[1].cpu().numpy()


def item_table(model: Model, data: Dataset) -> pd.DataFrame:
    values = model.tensor(data.test.values)
    heights = {kind: model.uncertainty(values, kind).cpu().numpy() for kind in KINDS}
    if not np.isfinite(heights["total"]).all():
        raise InputError("The model's outputs aren't finite. Look for extreme values in the data.")
    columns = {
        "item": data.test.ids,
        "content": data.contents,
        "target": data.target.text(data.test.targets),
        "tag": data.tags or "",
        "gap": gaps(model, data, values),
    }
    return pd.DataFrame(columns | predictions(model, data, values) | heights)


def explanation_table(problem: Problem, result: Changes | Scores) -> pd.DataFrame:
    model, data = problem.model, problem.data
    if result.rows is None:
        return pd.DataFrame({"rank": [0], "scores": result.values.tolist()})
    table = pd.DataFrame({"item": problem.items.ids[result.rows.cpu().numpy()]})
    table["rank"] = table.groupby("item").cumcount()
    if isinstance(result, Scores):
        return table.assign(scores=result.values.tolist())
    # The verdict is on what the bundle stores, read back: whatever a method did, it is true.
    originals = pd.Series(data.contents, data.test.ids)[table["item"]]
    contents = data.space.pack(result.values.cpu().numpy(), like=originals)
    values = model.tensor(data.space.unpack(pd.Series(contents, dtype=object)))
    distance = model.codec.distance(model.codec.encode(values), problem.origin.inputs[result.rows])
    return table.assign(
        content=pd.Series(contents, dtype=object),
        uncertainty=model.uncertainty(values, problem.kind).cpu().numpy(),
        distance=distance.cpu().numpy(),
        gap=gaps(model, data, values),
        prediction=predictions(model, data, values)["prediction"],
    )
