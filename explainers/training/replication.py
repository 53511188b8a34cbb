"""Redraws the computational results of the CLUE paper (its section 4.1)."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from explainers.common.figures import drawn, look
from explainers.common.progress import Progress, within
from explainers.data import sources
from explainers.data.options import DataOptions
from explainers.methods import clue, sensitivity
from explainers.methods.problem import Changes, Problem
from explainers.models.device import seeded
from explainers.models.model import train
from explainers.training.presets import paper_search
from explainers.training.recipe import Recipe

COMPARED = {
    "clue": clue.explain,
    "clue-paper": clue.explain_as_published,
    "local-sensitivity": sensitivity.explain_locally,
}
WEIGHTS = [1 / 30, 1 / 10, 1 / 3, 1, 3, 10]  # times the published lambda_x
LATENT_SIZES = [1, 2, 3, 5, 8, 12]


def measured(problem: Problem, found: Changes) -> dict[str, float]:
    """Of the changes as shown, valid or not. An item with no visible change has a distance of 0."""
    model, origin = problem.model, problem.origin[found.rows]
    height = model.uncertainty(found.values, problem.kind)
    fall = model.uncertainty(origin.values, problem.kind) - height
    distance = model.codec.distance(model.codec.encode(found.values), origin.inputs)
    return {
        "valid": problem.certain(found.values).sum().item() / len(problem.items),
        "uncertainty": height.mean().item(),
        "distance": distance.sum().item() / len(problem.items),
        "merit": (fall / distance).mean().item(),
    }


def results(
    names: list[str], recipe: Recipe, device: torch.device, progress: Progress
) -> dict[str, pd.DataFrame]:
    merits, weights, latents = [], [], []
    for name in names:
        data = sources.read(name, DataOptions())
        settings = recipe.settings(data.space.material)
        with seeded(recipe.seed, device):
            model = train(data, settings, device, within(name, progress))
            problem, published = (
                Problem.of(model, data, "total", settings.clue),
                paper_search(name, data.space.type),
            )
            merits += [
                {"data": name, "method": m} | measured(problem, method(problem))
                for m, method in COMPARED.items()
            ]
            for factor in WEIGHTS:
                search = published.model_copy(update={"lambda_x": published.lambda_x * factor})
                weights.append(
                    {"data": name, "lambda_x": search.lambda_x}
                    | measured(problem, clue.find(problem, search))
                )
            for size in LATENT_SIZES if name.startswith("compas") else []:
                plan = settings.model_copy(
                    update={"vae": settings.vae.model_copy(update={"latent": size})}
                )
                sized = train(
                    data,
                    plan,
                    device,
                    within(f"Latent size {size}", progress),
                    model.posterior,
                )
                rebuilt = sized.codec.rounded(
                    sized.vae.decode(sized.vae.encode(problem.origin.inputs))
                )
                latents.append(
                    {
                        "data": name,
                        "latent": size,
                        "original": problem.heights[problem.heights > problem.threshold].mean(),
                        "reconstruction": model.uncertainty(rebuilt, "total").mean().item(),
                        "clue": measured(
                            problem, clue.find(replace(problem, model=sized), settings.clue)
                        )["uncertainty"],
                    }
                )
    return {
        "merit": pd.DataFrame(merits),
        "lambda_x": pd.DataFrame(weights),
        "latent": pd.DataFrame(latents),
    }


def merit(part: pd.DataFrame, axes: Axes) -> None:
    axes.barh(part["method"], part["merit"])
    axes.set(xlabel="Fall in uncertainty / L1", ylim=(len(part) - 0.5, -0.5))


def lambda_x(part: pd.DataFrame, axes: Axes) -> None:
    axes.plot(part["lambda_x"], 100 * part["valid"], label="Valid as shown (%)", **look(0))
    axes.plot(
        part["lambda_x"],
        100 * part["distance"] / part["distance"].max(),
        label="L1 (% of the largest)",
        **look(1),
    )
    axes.set(xscale="log", xlabel="lambda_x", ylim=(0, 103))
    axes.xaxis.set_major_formatter("{x:g}")


def latent(part: pd.DataFrame, axes: Axes) -> None:
    for i, name in enumerate(["original", "reconstruction", "clue"]):
        axes.plot(part["latent"], part[name], label=name, **look(i))
    axes.set(xlabel="Latent size", ylabel="Mean uncertainty of rejected rows")


def panels(name: str, table: pd.DataFrame, figure: Figure) -> None:
    parts = table.groupby("data", sort=False)
    figure.set_figwidth(max(6.5, 3 * len(parts)))
    for axes, (data, part) in zip(
        figure.subplots(1, len(parts), squeeze=False)[0], parts, strict=True
    ):
        {"merit": merit, "lambda_x": lambda_x, "latent": latent}[name](part, axes)
        axes.set_title(data)
    if name != "merit":
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def write(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        if len(table):
            table.to_csv(folder / f"{name}.csv", index=False)
            for form in ["svg", "pdf"]:
                (folder / f"{name}.{form}").write_bytes(drawn(partial(panels, name, table), form))
