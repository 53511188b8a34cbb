"""Commands that analyse answers and plan a study's size."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from analysis.plan import Assumptions
from explainers.common.errors import InputError, validated
from explainers.common.files import replacing
from studyplatform.commands.output import PATH, json_option, report, table, tell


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
    as_json: bool,
    **options: Any,
) -> None:
    """Analyse a table of answers: an export, or answers collected elsewhere."""
    from analysis.reporting.report import FORMS, analyze
    from analysis.reporting.sections import sections
    from analysis.tables.reading import read_answers

    if unknown := [path.name for path in out if path.suffix.lower()[1:] not in FORMS]:
        raise InputError(f"A report ends in .html, .tex or .json, unlike {unknown[0]}.")
    frame = read_answers(files, key, options["participant"], options["variant"], sheet)
    found = analyze(frame, **options)
    if found.answers.table.empty:
        raise InputError(
            f"{files[0].name} holds no answer with a value for {found.answers.outcome!r}."
        )
    for path in out:
        with replacing(path) as file:
            file.write(FORMS[path.suffix.lower()[1:]](found).encode())
        tell([f"Wrote {path}."])
    if figures:
        from analysis.reporting.plots import plot_files

        for name, content in plot_files(found).items():
            with replacing(figures / name) as file:
                file.write(content)
    parts = ["\n".join([*found.notes, *found.comparisons["sentence"]])]
    for section in (s for s in sections(found) if not s.exploratory):
        body = table(section.header, section.rows) if section.rows else section.note
        parts.append(f"{section.title}\n{body}")
    report(as_json, found.to_dict(), "\n\n".join(parts))


def assumption_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, field in reversed(Assumptions.model_fields.items()):
        if name == "participants":  # the command has an option that takes several
            continue
        text = f"{field.description} Default: {field.default:g}."
        command = click.option(f"--{name.replace('_', '-')}", type=field.annotation, help=text)(
            command
        )
    return command


@click.command()
@assumption_options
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
    """Simulate the power to tell two variants apart, and the study's cost."""
    from analysis.planning import power
    from analysis.tables.answers import tidy
    from analysis.tables.reading import read_answers

    if out and out.suffix not in (".svg", ".pdf"):
        raise InputError(f"A plot ends in .svg or .pdf, unlike {out.name}.")
    stated = {name: value for name, value in options.items() if value is not None}
    assumed = (
        power.from_pilot(tidy(read_answers(pilot)), **stated)
        if pilot
        else validated(Assumptions, stated)
    )
    if pilot and "treated" not in stated:
        tell(
            [
                "A pilot's effect is a noisy guess. Better state the smallest one that matters, "
                "with --treated."
            ]
        )
    curves = power.power_curves(assumed, list(participants), simulations)
    if out:
        from analysis.planning.power_plot import plot
        from explainers.common.figures import drawn

        with replacing(out) as file:
            file.write(drawn(lambda figure: plot(curves, figure), out.suffix[1:]))
    said = ", ".join(f"{name} {value:g}" for name, value in assumed if value is not None)
    report(
        as_json,
        curves.to_dict(),
        f"Assuming {said}.\n\n{table(*curves.tabulated())}\n\n{curves.advice}",
    )
