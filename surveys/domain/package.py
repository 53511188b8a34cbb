"""The replication package: everything that someone else needs to check a study."""

import json
import platform
import zipfile
from importlib import metadata, resources
from typing import IO

from django.template.loader import render_to_string

from analysis.reporting.plots import plot_files
from explainers.common.errors import InputError
from surveys.domain import bundles, design, results, stimuli
from surveys.domain.preview import side_by_side
from surveys.domain.survey import survey_of
from surveys.domain.tables import Tables
from surveys.models import Study, Version
from surveys.studyfile.text import dump
from surveys.tasktypes.base import ItemBlock

LIBRARIES = ["studyplatform", "numpy", "pandas", "scipy", "gpboost", "django"]
TABLES = {"answers": "long", "participants": "wide", "events": "events", "codebook": "codebook"}


def write(study: Study, file: IO[bytes]) -> None:
    """Recruiters' ids and completion codes are never in it: a package is made to be published."""
    versions = list(study.versions.filter(number__isnull=False))
    if not versions:
        raise InputError("The study has never been opened, so there is nothing to replicate.")
    report, tables = results.report(study), Tables(study)
    hashes = [(version, design.fingerprint(version.spec, version.design)) for version in versions]
    files: dict[str, str | bytes] = {
        "README.md": render_to_string("package/README.md", {"study": study, "hashes": hashes}),
        "report.html": report.to_html(),
        "report.json": report.to_json(),
        "tables.tex": report.to_latex(),
        "provenance.json": json.dumps(provenance(study, versions), indent=1),
    }
    for script in ["reproduce.py", "reproduce.R"]:
        files[script] = (resources.files("analysis") / "scripts" / script).read_bytes()
    files |= {f"figures/{name}": content for name, content in plot_files(report).items()}
    for version in versions:
        folder, survey = f"version-{version.number}", survey_of(version.pk)
        files[f"{folder}/study.yaml"] = dump(survey.spec.without_codes(), defaults=True)
        files[f"{folder}/frozen.json"] = design.canonical(version.spec, version.design)
        page = {"survey": survey, "blocks": side_by_side(survey), "styles": styles()}
        files[f"{folder}/stimuli.html"] = render_to_string("package/stimuli.html", page)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        for name, layout in TABLES.items():
            with archive.open(f"{name}.csv", "w", force_zip64=True) as entry:
                tables.write(entry, layout, "csv")
        with archive.open("stimuli.csv", "w", force_zip64=True) as entry:
            stimuli.write(study, entry, "csv")


def styles() -> str:
    sheets = [("analysis", "base.css"), ("surveys", "survey.css"), ("surveys", "workbench.css")]
    return "".join(
        (resources.files(package) / "static" / name).read_text("utf-8") for package, name in sheets
    )


def provenance(study: Study, versions: list[Version]) -> dict[str, object]:
    specs = {version: survey_of(version.pk).spec for version in versions}
    references = {
        block.bundle
        for spec in specs.values()
        for block in spec.blocks
        if isinstance(block, ItemBlock)
    }
    used = [
        bundles.opened(bundles.find(study.project, reference)) for reference in sorted(references)
    ]
    return {
        "simulated": study.simulated,
        "software": {"python": platform.python_version()}
        | {name: metadata.version(name) for name in LIBRARIES},
        "versions": [
            {
                "number": v.number,
                "sha256": v.digest,
                "opened_at": v.created_at.isoformat(),
                "seed": spec.seed,
            }
            for v, spec in specs.items()
        ],
        "bundles": [
            {"id": b.id} | b.manifest.model_dump(include={"name", "credit", "recipe"}) for b in used
        ],
    }
