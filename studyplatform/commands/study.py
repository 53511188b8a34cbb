"""Commands for a study's life. They act as the operator, who may do everything."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from explainers.common.errors import InputError
from explainers.common.files import replacing
from explainers.common.yamlfile import read_text
from studyplatform.commands.output import PATH, json_option, report, table, tell
from studyplatform.home import is_installed, nothing_installed, prepare, prepare_existing
from surveys import domain

if TYPE_CHECKING:
    from surveys.models import Study

WHO = "command line"
slug_argument = click.argument("slug")


@click.group()
def study() -> None:
    """Create, check, open, close and export studies."""


def found(slug: str) -> "Study":
    prepare_existing()
    return domain.studies.find(slug)


def announce(target: "Study", as_json: bool) -> None:
    from django.conf import settings

    links = domain.arrivals.entry_links(settings.PUBLIC_URL or "http://127.0.0.1:8000", target)
    lines = [
        f"{target.slug}: {target.status}",
        *(f"  {name}: {link}" for name, link in links.items() if target.status == "open"),
    ]
    report(
        as_json, {"slug": target.slug, "status": target.status, "links": links}, "\n".join(lines)
    )


@study.command()
@click.argument("file", type=PATH)
@click.option("--project", default="Default", help="Made if it doesn't exist.")
@click.option("--update", is_flag=True, help="Replace the draft of the study with this slug.")
@json_option
def create(file: Path, project: str, update: bool, as_json: bool) -> None:
    """Make a draft from a study file. Bundles are looked for beside it, then in this folder."""
    text = read_text(file)
    (prepare_existing if update else prepare)()
    from django.db import transaction

    from surveys.studyfile.text import parse

    spec, folders = parse(text), [file.parent, Path()]
    owner = (
        domain.studies.find(spec.slug).project if update else domain.accounts.named_project(project)
    )
    spec = domain.studies.pinned(owner, spec, folders)
    if errors := domain.check.check(owner, spec).errors:
        raise InputError("\n".join(errors))
    if update and domain.places.would_extend(domain.studies.find(spec.slug), spec):
        tell([domain.check.EXTENDING])
    with transaction.atomic():
        if update:
            domain.studies.save_draft(domain.studies.find(spec.slug), spec, WHO)
        else:
            domain.studies.create(owner, spec, WHO)
    announce(domain.studies.find(spec.slug), as_json)


def with_redraws(row: dict[str, Any], name: str) -> str:
    redrawn = row.get(f"{name}_redrawn")
    return "-" if row[name] is None or redrawn is None else f"{row[name]:.0%} ({redrawn:.0%})"


def check_parts(result: dict[str, Any]) -> list[str]:
    findings = [f"{finding['level']}: {finding['text']}" for finding in result["findings"]]
    parts = ["\n".join(findings) or "No findings."]
    if result["minutes"]:
        parts.append(f"Expect about {result['minutes']} minutes for each participant.")
    if result["rules"]:
        learners = [
            [row["block"], row["variant"]]
            + [with_redraws(row, "nearest_example"), with_redraws(row, "class_average")]
            for row in result["simulated_learners"]
        ]
        rules = [
            [row["block"], f"{row['constant_accuracy']:.0%}"]
            + [with_redraws(row, "feature_accuracy") if row["feature"] else "-"]
            + [with_redraws(row, "closeness")]
            for row in result["rules"]
        ]
        parts += [
            "Simulated programs, which are no evidence about people. In brackets, the mean of "
            f"{result['redraws']} redraws.",
            table(["Block", "Variant", "Nearest example", "Each label's average"], learners),
            table(["Block", "Always the same", "One feature", "Distance"], rules),
        ]
    if changes := result["changed_features"]:
        lines = [f"{row['block']}, {row['method']}: {row['all_items']}" for row in changes]
        parts.append("\n".join(["What each method changes, over all rejected items:", *lines]))
    return parts


@study.command()
@slug_argument
@json_option
def check(slug: str, as_json: bool) -> None:
    """Check the draft's design. Fails if it can't be opened."""
    target = found(slug)
    result = domain.check.check(target.project, domain.studies.draft_of(target)).to_dict()
    report(as_json, result, "\n\n".join(check_parts(result)))
    raise SystemExit(not result["can_open"])


@study.command("open")
@slug_argument
@json_option
def open_study(slug: str, as_json: bool) -> None:
    """Freeze the draft and admit participants. After a change, makes a new version."""
    target = found(slug)
    domain.studies.open_study(target, WHO)
    announce(target, as_json)


def status_command(action: str, text: str) -> None:
    @study.command(action, help=text)
    @slug_argument
    @json_option
    def move(slug: str, as_json: bool) -> None:
        target = found(slug)
        domain.studies.move(target, action, WHO)
        announce(target, as_json)


status_command("pause", "Turn newcomers away for now. Whoever has begun can finish.")
status_command("resume", "Admit participants again.")
status_command("close", "End recruiting for good. Whoever has begun can finish.")


@study.command()
@slug_argument
@click.option("--participants", default=40)
@json_option
def simulate(slug: str, participants: int, as_json: bool) -> None:
    """Fill a closed copy with simulated participants."""
    target = found(slug)
    announce(domain.simulation.simulate(target, participants, WHO), as_json)


@study.command()
@slug_argument
@click.option(
    "--out",
    required=True,
    type=PATH,
    help=".csv, .xlsx, .parquet, or .zip for the replication package.",
)
@click.option(
    "--table",
    "layout",
    type=click.Choice(["long", "wide", "events", "stimuli", "codebook"]),
    default="long",
)
@click.option("--recruiter-ids", is_flag=True, help="Include recruiters' ids, and own codes.")
@json_option
def export(slug: str, out: Path, layout: str, recruiter_ids: bool, as_json: bool) -> None:
    """Write the answers, or what was shown."""
    target, form = found(slug), out.suffix.lower()[1:]
    with replacing(out) as file:
        domain.downloads.write(
            target, "package.zip" if form == "zip" else f"{layout}.{form}", file, WHO, recruiter_ids
        )
    report(as_json, {"out": str(out)}, f"Wrote {out}.")


@study.command("list")
@json_option
def list_studies(as_json: bool) -> None:
    """List the studies."""
    studies = []
    if is_installed():
        prepare()
        from surveys.models import Study

        studies = list(Study.objects.values("slug", "status", "title"))
    else:
        tell([nothing_installed()])
    report(
        as_json,
        studies,
        table(["Slug", "Status", "Title"], [[str(v) for v in s.values()] for s in studies]),
    )
