"""Commands that analyse answers and plan a study's size.

They import pandas, SciPy and matplotlib only when they run, so that `--help` is quick.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click
from pydantic import BaseModel

from analysis.assumptions import WITHIN, Assumptions
from analysis.ranking_assumptions import RankingAssumptions
from explainers.common.errors import InputError, validated
from explainers.common.files import replacing
from studyplatform.commands.output import PATH, json_option, report, table, tell

if TYPE_CHECKING:
    from analysis.planning.curves import Curves
    from analysis.planning.ranking_power import RankingPlan
    from analysis.reporting.results import Results


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--out", type=PATH, multiple=True, help="Write the report: .html, .tex or .json.")
@click.option("--figures", type=PATH, help="A folder for the plots, as SVG and PDF.")
@click.option("--participant", default="participant", metavar="COLUMN")
@click.option("--variant", default="variant", metavar="COLUMN")
@click.option("--item", metavar="COLUMN")
@click.option("--outcome", metavar="COLUMN", help="Right or wrong, or any number.")
@click.option("--cohort", metavar="COLUMN")
@click.option("--baseline", metavar="VARIANT", help="The variant to compare the others with.")
@click.option("--within", is_flag=True, help="Participants had several variants.")
@click.option("--factors", metavar="A,B", help="Columns whose levels together make the variant.")
@click.option("--contrast", "contrasts", nargs=2, multiple=True, metavar="A B", help="Test B - A.")
@click.option("--moderator", "moderators", multiple=True, metavar="COLUMN")
@click.option("--block", help="Take the outcome from this block alone.")
@click.option("--before", metavar="BLOCK", help="A block or a column with the outcome's baseline.")
@click.option("--smallest-effect", type=float, help="Test equivalence: 0.05 is 5 points.")
@click.option("--a", metavar="COLUMN", help="For comparisons: the system that was on the left.")
@click.option("--b", metavar="COLUMN", help="For comparisons: the system that was on the right.")
@click.option("--winner", metavar="COLUMN", help="For comparisons: a, b, tie or a system's name.")
@click.option("--system", metavar="COLUMN", help="For ratings: whose output was rated.")
@click.option("--rating", metavar="COLUMN", help="For ratings: the number given.")
@click.option("--criterion", metavar="COLUMN", help="What systems were judged on.")
@click.option("--judge", metavar="COLUMN", help="An automatic judge's verdicts or scores.")
@click.option("--key", type=PATH, help="For a wide table: a file with columns item and answer.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The file's decimal mark.")
@click.option("--sheet", help="The sheet of an Excel file.")
@click.option(
    "--recruiting", is_flag=True, help="More answers will come: allow for repeated looks."
)
@json_option
def analyze(
    files: tuple[Path, ...],
    out: tuple[Path, ...],
    figures: Path | None,
    key: Path | None,
    sheet: str | None,
    factors: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Analyse a table of answers: an export, or answers collected elsewhere."""
    from analysis.reporting.results import Results
    from analysis.tables.dataset import dataset_from
    from analysis.tables.reading import read_answers

    writers = {path: report_writer(path) for path in out}
    frame = read_answers(files, key, options["participant"], options["variant"], sheet)
    columns = [name.strip() for name in factors.split(",")] if factors else []
    results = Results(dataset_from(frame, factors=columns, **options))
    if not (results.has_outcomes or results.rankings):
        raise InputError(f"{files[0].name} holds no judgement that counts.")
    if results.has_outcomes and results.answers.table.empty and not results.rankings:
        measure = results.answers.outcome.measure
        raise InputError(f"{files[0].name} holds no answer with a value for {measure!r}.")
    for path in out:
        with replacing(path) as file:
            file.write(writers[path](results).encode())
        tell([f"Wrote {path}."])
    if figures:
        write_figures(results, figures)
    report(as_json, results.to_dict(), results_as_text(results))


def report_writer(path: Path) -> Callable[["Results"], str]:
    from analysis.reporting.report import FORMS

    form = path.suffix.lower().removeprefix(".")
    if form not in FORMS:
        raise InputError(f"A report ends in .html, .tex or .json, unlike {path.name}.")
    return FORMS[form]


def write_figures(results: "Results", folder: Path) -> None:
    from analysis.reporting.plots import plot_files

    for name, content in plot_files(results).items():
        with replacing(folder / name) as file:
            file.write(content)


def results_as_text(results: "Results") -> str:
    from analysis.reporting.sections import main_sections

    summary = list(results.notes)
    for heading, sentences in results.sentences.items():
        summary += [f"\n{heading}", *sentences] if heading else sentences
    paragraphs = ["\n".join(summary)]
    for section in main_sections(results):
        body = table(section.header, section.rows) if section.rows else section.note
        paragraphs.append(f"{section.title}\n{body}")
    return "\n\n".join(paragraphs)


def option_type(annotation: Any) -> Any:
    """Of a number, a number or None, or a choice of words."""
    parts = get_args(annotation) or [annotation]
    return click.Choice(parts) if isinstance(parts[0], str) else parts[0]


Command = Callable[..., None]


def options_for(model: type[BaseModel], but: str = "") -> Callable[[Command], Command]:
    """Gives a command an option for each of the model's fields."""

    def decorate(command: Command) -> Command:
        for name, field in reversed(model.model_fields.items()):
            if name == but:
                continue
            flag = "--" + name.replace("_", "-")
            default = "" if field.default in (None, False) else f" Default: {field.default}."
            help_text = f"{field.description}{default}"
            if field.annotation is bool:
                add_option = click.option(flag, is_flag=True, default=None, help=help_text)
            else:
                add_option = click.option(flag, type=option_type(field.annotation), help=help_text)
            command = add_option(command)
        return command

    return decorate


@click.command()
@options_for(Assumptions, but="participants")
@click.option("--participants", type=int, multiple=True, help="A size to try, for each variant.")
@click.option("--pilot", type=PATH, help="Estimate what isn't stated from this table of answers.")
@click.option(
    "--simulations", type=click.IntRange(50, 100_000), default=500, help="Studies for each point."
)
@click.option("--out", type=PATH, help="Write the plot: .svg or .pdf.")
@json_option
def power(
    participants: tuple[int, ...],
    pilot: Path | None,
    simulations: int,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Simulate the power to find an effect, and the study's cost."""
    from analysis.planning.curves import power_curves

    if out and out.suffix not in (".svg", ".pdf"):
        raise InputError(f"A plot ends in .svg or .pdf, unlike {out.name}.")
    stated = {name: value for name, value in options.items() if value is not None}
    assumed = assumptions_from_pilot(pilot, stated) if pilot else validated(Assumptions, stated)
    curves = power_curves(assumed, list(participants), simulations)
    if out:
        write_power_plot(curves, out)
    report(as_json, curves.to_dict(), curves_as_text(curves))


def assumptions_from_pilot(pilot: Path, stated: dict[str, object]) -> Assumptions:
    from analysis.planning.pilot import from_pilot
    from analysis.tables.dataset import dataset_from
    from analysis.tables.reading import read_answers

    answers = dataset_from(read_answers(pilot), within=stated.get("design") in WITHIN).primary
    assumed = from_pilot(answers, **stated)
    if not {"treated", "rating_effect"} & set(stated):
        warning = (
            "A pilot's effect is a noisy guess. Better state the smallest one that matters, "
            "with --treated or --rating-effect."
        )
        tell([warning])
    return assumed


def write_power_plot(curves: "Curves", path: Path) -> None:
    from analysis.planning.power_plot import plot
    from explainers.common.figures import drawn

    form = path.suffix.removeprefix(".")
    with replacing(path) as file:
        file.write(drawn(partial(plot, curves), form))


@click.command("plan-ranking")
@options_for(RankingAssumptions)
@click.option(
    "--simulations", type=click.IntRange(50, 10_000), default=400, help="Studies for each size."
)
@json_option
def plan_ranking(simulations: int, as_json: bool, **options: Any) -> None:
    """Simulate how many prompts and raters tell two systems apart."""
    from analysis.planning import ranking_power

    stated = {name: value for name, value in options.items() if value is not None}
    plan = ranking_power.plan_ranking(validated(RankingAssumptions, stated), simulations)
    report(as_json, plan.to_dict(), curves_as_text(plan))


def curves_as_text(curves: "Curves | RankingPlan") -> str:
    values = curves.assumed.model_dump(exclude_none=True)
    assumptions = ", ".join(f"{name} {value}" for name, value in values.items())
    cells = curves.tabulated()
    return f"Assuming {assumptions}.\n\n{table(cells.header, cells.rows)}\n\n{curves.advice}"
