"""Commands that train models. They import torch only once they run, so that --help is instant."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from explainers.common.errors import validated
from explainers.training.recipe import Recipe, read_recipe
from studyplatform.commands.output import PATH, json_option, progress_bars, report, table, tell

Command = Callable[..., None]
device_option = click.option("--device", default="auto", help="auto, cpu, cuda or cuda:N.")
SHARED = [
    click.argument("data"),
    click.option("--out", required=True, type=PATH, help="The bundle's folder."),
    click.option("--target", help="The column to predict."),
    click.option("--seed", type=int),
    device_option,
    click.option("--recipe", type=PATH, help="A YAML file with these options and more."),
    click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave a column out."),
    click.option(
        "--category", multiple=True, metavar="COLUMN", help="Read a column as categories."
    ),
    click.option("--number", multiple=True, metavar="COLUMN", help="Read a column as numbers."),
    click.option("--date", multiple=True, metavar="COLUMN", help="Read a column as dates."),
    click.option(
        "--missing", multiple=True, metavar="COLUMN=TEXT", help="A word that means not known."
    ),
    click.option(
        "--label", multiple=True, metavar="COLUMN=TEXT", help="What participants call it."
    ),
    click.option("--unit", multiple=True, metavar="COLUMN=TEXT"),
    click.option("--decimal", type=click.Choice([".", ","]), help="The file's decimal mark."),
    click.option("--day-first/--month-first", default=None, help="In dates such as 01/02/2024."),
    click.option("--sheet", help="The sheet of an Excel file."),
    click.option("--overwrite", is_flag=True, help="Replace a bundle in --out."),
    json_option,
]


def shared_options(command: Command) -> Command:
    for option in reversed(SHARED):
        command = option(command)
    return command


def pairs(option: str, given: Iterable[str]) -> Iterator[tuple[str, str]]:
    for pair in given:
        name, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(
                f"write it as COLUMN=VALUE, not {pair!r}", param_hint=f"--{option}"
            )
        yield name, value


def recipe_fields(command: str, recipe: Path | None, options: dict[str, Any]) -> dict[str, Any]:
    """The recipe file, with the command's options over it."""
    fields = read_recipe(recipe, command) if recipe else {}
    columns = fields.setdefault("columns", {})
    for column_type in ["ignore", "category", "number", "date"]:
        for name in options.pop(column_type):
            columns.setdefault(name, {})["type"] = column_type
    for name in options.pop("fixed", ()):
        columns.setdefault(name, {})["fixed"] = True
    for key in ["label", "unit", "min", "max"]:
        for name, value in pairs(key, options.pop(key, ())):
            columns.setdefault(name, {})[key] = value
    for name, word in pairs("missing", options.pop("missing")):
        columns.setdefault(name, {}).setdefault("missing", []).append(word)
    for key in ["methods", "attributes"]:
        if options.get(key):
            options[key] = [name.strip() for name in options[key].split(",")]
    return fields | {key: value for key, value in options.items() if value is not None}


def method_table(methods: list[dict[str, Any]]) -> str:
    """Empty if no method changed an item."""
    rows = [
        [
            method["kind"],
            method["method"],
            str(method["rejected"]),
            f"{method['valid']:.1%}",
            f"{method['changed']:.1f}",
        ]
        for method in methods
        if method["valid"] is not None and method["changed"] is not None
    ]
    if not rows:
        return ""
    return table(["Kind", "Method", "Rejected", "Valid as shown", "Features changed"], rows)


def make(
    command: str,
    data: str,
    out: Path,
    device: str,
    recipe: Path | None,
    overwrite: bool,
    as_json: bool,
    **options: Any,
) -> None:
    from explainers.bundle import quality, writer

    fields = recipe_fields(command, recipe, options)
    writer.check_destination(out, overwrite)  # before torch loads, so that a refusal is quick
    from explainers.training.build import build

    with progress_bars() as progress:
        bundle = build(command, data, fields, device, progress, tell)
    writer.save(bundle, out, overwrite)

    scores = quality.model_quality(bundle)
    by_method = quality.method_quality(bundle)
    methods = by_method.astype(object).where(by_method.notna(), None).to_dict("records")
    summary = {
        "id": bundle.id,
        "out": str(out),
        "quality": scores,
        "thresholds": bundle.manifest.thresholds,
        "methods": methods,
        "notes": bundle.manifest.notes,
    }
    lines = [
        ", ".join(f"{name} {value:.3f}" for name, value in scores.items()),
        method_table(methods),
        quality.hardly_ever_unsure(bundle),
        f"Wrote {out} ({bundle.id[:12]}).",
    ]
    report(as_json, summary, "\n".join(line for line in lines if line))


@click.command()
@shared_options
@click.option("--preset", type=click.Choice(["quick", "paper"]), help="Sizes; quick by default.")
@click.option("--methods", metavar="A,B", help="The explanation methods to run.")
@click.option("--clues", type=int, help="Different CLUEs to look for, for each item.")
@click.option("--fixed", multiple=True, metavar="COLUMN", help="Never change this feature.")
@click.option("--min", multiple=True, metavar="COLUMN=N", help="Never move a feature below this.")
@click.option("--max", multiple=True, metavar="COLUMN=N", help="Or above this.")
def explain(**options: Any) -> None:
    """Train a Bayesian network, explain its uncertainty and write a bundle.

    DATA is lsat, compas, compas-paper, mnist479, mnist479-paper or mnist; a CSV, Excel, Parquet
    or JSON Lines file; or a folder with a subfolder of images for each class.
    """
    make("explain", **options)


@click.command()
@shared_options
@click.option("--attributes", metavar="A,B", help="The attribute columns of a table.")
@click.option("--backbone", help="A model on the Hugging Face hub, a local folder, or small-cnn.")
@click.option("--fine-tune", is_flag=True, default=None, help="Train the backbone too.")
@click.option("--setup", help="For studies: joint, or sequential-mlp (default), -svm or -linear.")
@click.option("--joint-lambda", type=float, help="The weight of the attributes in the joint loss.")
@click.option("--epochs", type=int)
def concepts(**options: Any) -> None:
    """Train concept models and write a bundle.

    DATA is digit-strips, a folder with images and a labels.csv, a CUB-200-2011 folder or a table.
    """
    make("concepts", **options)


@click.command()
@click.argument("data", nargs=-1)
@click.option("--out", required=True, type=PATH, help="A folder for the figures and their numbers.")
@click.option("--preset", type=click.Choice(["quick", "paper"]), default="quick")
@click.option("--recipe", type=PATH, help="A YAML file that overrides sizes.")
@device_option
def replicate(
    data: tuple[str, ...], out: Path, preset: str, recipe: Path | None, device: str
) -> None:
    """Redraw the CLUE paper's computational results.

    DATA defaults to lsat, compas-paper and mnist479.
    """
    from explainers.models.device import choose_device
    from explainers.training import replication, replication_plots

    overrides = read_recipe(recipe, "explain") if recipe else {}
    chosen = validated(Recipe, {"preset": preset} | overrides)
    names = list(data or ["lsat", "compas-paper", "mnist479"])
    out.mkdir(parents=True, exist_ok=True)
    with progress_bars() as progress:
        tables = replication.results(names, chosen, choose_device(device), progress)
    replication_plots.write(tables, out)
    click.echo(f"{tables['merit'].to_string(index=False)}\nWrote {out}.")
