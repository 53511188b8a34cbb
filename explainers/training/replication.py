"""Redraws the computational results of the CLUE paper (its section 4.1)."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd
import torch

from explainers.common.progress import Progress, within
from explainers.data import sources
from explainers.data.options import DataOptions
from explainers.methods import clue, sensitivity
from explainers.methods.problem import Changes, Problem
from explainers.methods.settings import paper_search
from explainers.models.device import seeded
from explainers.models.model import train
from explainers.models.settings import ModelSettings
from explainers.training.pipeline import settings_for
from explainers.training.recipe import Recipe

COMPARED = {
    "clue": clue.explain,
    "clue-paper": clue.explain_as_published,
    "local-sensitivity": sensitivity.explain_locally,
}
FACTORS = [1 / 30, 1 / 10, 1 / 3, 1, 3, 10]  # times the published lambda_x
LATENT_SIZES = [1, 2, 3, 5, 8, 12]
Row = dict[str, Any]


@dataclass(frozen=True)
class Measures:
    """Of the changes as shown, valid or not. An item with no visible change has a distance of 0."""

    valid: float  # a share of the rejected items
    uncertainty: float
    distance: float
    merit: float  # the fall in uncertainty over the distance


def measure(problem: Problem, found: Changes) -> Measures:
    model = problem.model
    origin = problem.origin[found.rows]
    uncertainty = model.uncertainty(found.values, problem.kind)
    fall = model.uncertainty(origin.values, problem.kind) - uncertainty
    distance = model.codec.distance(model.codec.encode(found.values), origin.inputs)
    return Measures(
        valid=problem.certain(found.values).sum().item() / len(problem.items),
        uncertainty=uncertainty.mean().item(),
        distance=distance.sum().item() / len(problem.items),
        merit=(fall / distance).mean().item(),
    )


def results(
    names: list[str], recipe: Recipe, device: torch.device, progress: Progress
) -> dict[str, pd.DataFrame]:
    """The tables `merit`, `lambda_x` and `latent`, for the datasets with these names."""
    rows: dict[str, list[Row]] = {"merit": [], "lambda_x": [], "latent": []}
    for name in names:
        data = sources.read(name, DataOptions())
        settings = settings_for(data, recipe)
        with seeded(recipe.seed, device):
            model = train(data, settings, device, within(name, progress))
            problem = Problem.of(model, data, "total", settings.clue)
            found = {"merit": by_method(problem), "lambda_x": by_lambda_x(problem)}
            if name.startswith("compas"):
                found["latent"] = [
                    with_latent_size(problem, settings, size, progress) for size in LATENT_SIZES
                ]
        for table, new_rows in found.items():
            rows[table] += [{"data": name} | row for row in new_rows]
    return {table: pd.DataFrame(table_rows) for table, table_rows in rows.items()}


def by_method(problem: Problem) -> list[Row]:
    return [
        {"method": name} | asdict(measure(problem, explain(problem)))
        for name, explain in COMPARED.items()
    ]


def by_lambda_x(problem: Problem) -> list[Row]:
    published = paper_search(problem.data.name, problem.data.space.type)
    rows = []
    for factor in FACTORS:
        search = published.model_copy(update={"lambda_x": published.lambda_x * factor})
        measures = measure(problem, clue.find(problem, search))
        rows.append({"lambda_x": search.lambda_x} | asdict(measures))
    return rows


def with_latent_size(
    problem: Problem, settings: ModelSettings, size: int, progress: Progress
) -> Row:
    """The rejected items' mean uncertainty, under the same posterior and a VAE of this size."""
    model = problem.model
    vae_plan = settings.vae.model_copy(update={"latent": size})
    resized = train(
        problem.data,
        settings.model_copy(update={"vae": vae_plan}),
        model.device,
        within(f"Latent size {size}", progress),
        model.posterior,
    )
    decoded = resized.vae.decode(resized.vae.encode(problem.origin.inputs))
    reconstructed = resized.codec.rounded(decoded)
    clues = clue.explain(replace(problem, model=resized))
    return {
        "latent": size,
        "original": problem.uncertainties[problem.uncertainties > problem.threshold].mean(),
        "reconstruction": model.uncertainty(reconstructed, problem.kind).mean().item(),
        "clue": measure(problem, clues).uncertainty,
    }
