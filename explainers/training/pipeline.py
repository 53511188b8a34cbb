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
from explainers.common.errors import InputError
from explainers.common.progress import Progress, silent, tracked
from explainers.common.vocabulary import KINDS
from explainers.data.dataset import Dataset, evenly_sampled
from explainers.methods.problem import Changes, Problem, Scores
from explainers.methods.registry import METHODS, chosen_methods
from explainers.models import weights
from explainers.models.device import seeded
from explainers.models.model import Model, train
from explainers.models.neighbours import nearest
from explainers.training.presets import Preset
from explainers.training.recipe import Recipe

RUNAWAY = 3  # a typical prediction's deviation, in those of the target
GAP_SAMPLE = 20_000  # training items among which the nearest real one is looked for


def settings_for(data: Dataset, recipe: Recipe) -> Preset:
    return recipe.settings(data.space.material, len(data.train), data.target.type == "number")


def make_bundle(
    data: Dataset,
    recipe: Recipe,
    device: torch.device,
    progress: Progress = silent,
    own: Sequence[nn.Module] | None = None,
) -> Bundle:
    names = chosen_methods(recipe.methods)
    settings = settings_for(data, recipe)
    with seeded(recipe.seed, device):
        model = train(data, settings, device, progress, own)
    items = item_table(model, data)
    problems = [Problem.of(model, data, kind, settings.clue, recipe.clues) for kind in KINDS]
    parts = run_methods(problems, names, recipe.seed, progress)
    thresholds = {problem.kind: problem.threshold for problem in problems}
    manifest = Manifest(
        name=data.name,
        about=data.about,
        noun=data.noun,
        credit=data.credit,
        columns=columns_of(data.space),
        target=data.target,
        uncertainty=Uncertainty(thresholds=thresholds),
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
        notes=data.notes + (runaway_warnings(model, items) if own is None else []),
        source_columns=data.source_columns,
        ties=data.rules.sentences if data.rules else [],
    )
    return assemble(manifest, items, parts, weights.dump(model))


def runaway_warnings(model: Model, items: pd.DataFrame) -> list[str]:
    width = items["total"].median() / model.scale.sd
    if not model.regression or width < RUNAWAY:
        return []
    return [
        f"Warning: the model has not settled. Its predictions' deviation is {width:,.0f} times "
        "the target's own, so its uncertainty means little. Train again with another seed."
    ]


def run_methods(
    problems: list[Problem], names: list[str], seed: int, progress: Progress
) -> list[pd.DataFrame]:
    """A table of explanations for each kind of uncertainty and each method."""
    work = [(problem, name) for problem in problems if len(problem.items) for name in names]
    tables = []
    for problem, name in tracked(work, "Explaining", progress):
        with seeded(seed, problem.model.device):  # so its results don't depend on which others run
            result = METHODS[name].explain(problem)
        if isinstance(result, Changes) and METHODS[name].form == "change":
            result = within_rules(problem, result)
        problem.earlier[name] = result
        tables.append(explanation_table(problem, result).assign(method=name, kind=problem.kind))
    return tables


def within_rules(problem: Problem, changes: Changes) -> Changes:
    """So that the model card's promise holds for a method that knows nothing of ties, too."""
    if not problem.has_rules:
        return changes
    items = problem.origin.values[changes.rows]
    values = problem.kept(changes.values, items)
    visible = problem.model.codec.visible(values, items)
    return Changes(changes.rows[visible], values[visible])


def predictions(model: Model, data: Dataset, values: Tensor) -> dict[str, object]:
    predicted = model.predict(values).cpu().numpy()
    if model.regression:
        return {"prediction": data.target.text(predicted[:, 0])}
    return {"prediction": data.target.text(predicted.argmax(1)), "confidence": predicted.max(1)}


def gaps(model: Model, data: Dataset, values: Tensor) -> np.ndarray:
    """The distance (n,) from each row to the nearest training item."""
    sample = evenly_sampled(data.train.values, GAP_SAMPLE)
    return nearest(model, values, sample).distances.cpu().numpy()


def item_table(model: Model, data: Dataset) -> pd.DataFrame:
    values = model.tensor(data.test.values)
    uncertainties = {kind: model.uncertainty(values, kind).cpu().numpy() for kind in KINDS}
    if not np.isfinite(uncertainties["total"]).all():
        raise InputError("The model's outputs aren't finite. Look for extreme values in the data.")
    columns = {
        "item": data.test.ids,
        "content": data.contents,
        "target": data.target.text(data.test.targets),
        "tag": data.tags or "",
        "gap": gaps(model, data, values),
    }
    return pd.DataFrame(columns | predictions(model, data, values) | uncertainties)


def explanation_table(problem: Problem, result: Changes | Scores) -> pd.DataFrame:
    model = problem.model
    data = problem.data
    if result.rows is None:
        return pd.DataFrame({"rank": [0], "scores": result.values.tolist()})
    table = pd.DataFrame({"item": problem.items.ids[result.rows.cpu().numpy()]})
    table["rank"] = table.groupby("item").cumcount()
    if isinstance(result, Scores):
        return table.assign(scores=result.values.tolist())
    # The verdict is on what the bundle stores, read back: whatever a method did, it is true.
    originals = pd.Series(data.contents, data.test.ids)[table["item"]]
    contents = data.space.pack(model.array(result.values), like=originals)
    values = model.tensor(data.space.unpack(pd.Series(contents, dtype=object)))
    distance = model.codec.distance(model.codec.encode(values), problem.origin.inputs[result.rows])
    return table.assign(
        content=pd.Series(contents, dtype=object),
        uncertainty=model.uncertainty(values, problem.kind).cpu().numpy(),
        distance=distance.cpu().numpy(),
        gap=gaps(model, data, values),
        prediction=predictions(model, data, values)["prediction"],
    )
