"""Commands for a study's life. They act as the operator, who may do everything."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from explainers.common.files import replacing
from explainers.common.yamlfile import read_text
from studyplatform.commands.output import PATH, json_option, report, table, tell
from studyplatform.home import is_installed, nothing_installed, prepare, prepare_existing

if TYPE_CHECKING:
    from surveys.models import Study

WHO = "command line"
slug_argument = click.argument("slug")


@click.group()
def study() -> None:
    """Create, check, open, close and export studies."""


def found(slug: str) -> "Study":
    prepare_existing()
    from surveys.domain.design import studies

    return studies.find(slug)


def announce(target: "Study", as_json: bool) -> None:
    from django.conf import settings

    from surveys.domain.recruiting.links import entry_links

    links = entry_links(settings.PUBLIC_URL or "http://127.0.0.1:8000", target)
    lines = [f"{target.slug}: {target.status}"]
    if target.status == "open":
        lines += [f"  {name}: {link}" for name, link in links.items()]
    report(
        as_json, {"slug": target.slug, "status": target.status, "links": links}, "\n".join(lines)
    )


@study.command()
@click.argument("file", type=PATH)
@click.option("--project", default="Default", help="Made if it doesn't exist.")
@click.option("--update", is_flag=True, help="Replace the draft of the study with this slug.")
@json_option
def create(file: Path, project: str, update: bool, as_json: bool) -> None:
    """Make a draft from a study file. Its paths are looked for beside it, then in this folder."""
    text = read_text(file)
    if update:
        prepare_existing()
    else:
        prepare()
    from surveys.domain.accounts.members import named_project
    from surveys.domain.design import drawing, from_files
    from surveys.domain.design.check import EXTENDING
    from surveys.domain.taking.places import would_extend
    from surveys.studyfile.text import parse

    spec = parse(text)
    folders = [file.parent, Path()]
    if update:
        target = found(spec.slug)
        from_files.update(target, spec, folders, WHO)
        if would_extend(target, drawing.of_draft(target).survey()):
            tell([EXTENDING])
    else:
        target = from_files.create(named_project(project), spec, folders, WHO)
    if forms := from_files.forms_read(target):
        tell(forms)
    announce(target, as_json)


@study.command()
@slug_argument
@json_option
def check(slug: str, as_json: bool) -> None:
    """Check the draft's design. Fails if it can't be opened."""
    target = found(slug)
    from surveys.domain.design.check import of_draft

    checked = of_draft(target)
    result = checked.to_dict()
    findings = [f"{finding['level']}: {finding['text']}" for finding in result["findings"]]
    parts = ["\n".join(findings) or "No findings."]
    if result["minutes"]:
        parts.append(f"Expect about {result['minutes']} minutes for each participant.")
    for section in checked.sections():
        parts.append(f"{section.title}\n\n{table(section.header, section.rows)}")
    report(as_json, result, "\n\n".join(parts))
    if checked.errors:
        raise SystemExit(1)


@study.command("open")
@slug_argument
@json_option
def open_study(slug: str, as_json: bool) -> None:
    """Freeze the draft and admit participants. After a change, makes a new version."""
    target = found(slug)
    from surveys.domain.design import opening

    opening.open_study(target, WHO)
    announce(target, as_json)


def status_command(action: str, text: str) -> None:
    @study.command(action, help=text)
    @slug_argument
    @json_option
    def move(slug: str, as_json: bool) -> None:
        target = found(slug)
        from surveys.domain.design import studies

        studies.move(target, action, WHO)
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
    from surveys.domain.design import simulation

    announce(simulation.simulate(target, participants, WHO), as_json)


@study.command()
@slug_argument
@click.option(
    "--out",
    required=True,
    type=PATH,
    help=".csv, .xlsx or .parquet; .zip for the replication package; .md to preregister; "
    ".jsonl for preferences.",
)
@click.option(
    "--table",
    "layout",
    type=click.Choice(
        ["long", "wide", "events", "stimuli", "outputs", "flags", "pages", "codebook"]
    ),
    default="long",
)
@click.option("--recruiter-ids", is_flag=True, help="Include recruiters' ids, and own codes.")
@json_option
def export(slug: str, out: Path, layout: str, recruiter_ids: bool, as_json: bool) -> None:
    """Write the answers, or what was shown."""
    target = found(slug)
    from surveys.domain.audit import log_download
    from surveys.domain.results import downloads

    form = out.suffix.lower().removeprefix(".")
    whole_files = {"zip": "package", "md": "preregistration", "jsonl": "preferences"}
    name = f"{whole_files.get(form, layout)}.{form}"
    with replacing(out) as file:
        downloads.write(target, name, file, recruiter_ids)
        log_download(target, WHO, name, recruiter_ids)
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
    rows = [[entry["slug"], entry["status"], entry["title"]] for entry in studies]
    report(as_json, studies, table(["Slug", "Status", "Title"], rows))
