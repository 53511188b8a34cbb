"""The replication package: everything that someone else needs to check a study."""

import io
import json
import platform
import zipfile
from importlib import metadata, resources
from typing import IO

import pandas as pd
from django.template.loader import render_to_string

from analysis.reporting.plots import plot_files
from analysis.reporting.script_inputs import contrast_table, scale_table
from analysis.tables.export import write_csv
from explainers.common.errors import InputError
from explainers.common.progress import Progress
from surveys import pictures
from surveys.domain.design import fingerprints, preregistration
from surveys.domain.design.preview import side_by_side
from surveys.domain.library import bundles
from surveys.domain.results import outputs, quality, reports, stimuli
from surveys.domain.results.tables import Tables
from surveys.domain.taking.survey import spec_of, survey_of
from surveys.models import Study, Version
from surveys.storage import reading
from surveys.studyfile.text import dump
from surveys.tasktypes.base.block import BundleBlock

Files = dict[str, str | bytes]  # by their path in the zip
LIBRARIES = ["studyplatform", "numpy", "pandas", "scipy", "statsmodels", "gpboost", "django"]
TABLES = {"answers": "long", "participants": "wide", "events": "events", "codebook": "codebook"}


def write(study: Study, file: IO[bytes], progress: Progress) -> None:
    """Recruiters' ids and completion codes are never in it: a package is made to be published."""
    versions = list(study.versions.filter(number__isnull=False))
    if not versions:
        raise InputError("The study has never been opened, so there is nothing to replicate.")
    files = about_files(study, versions) | report_files(study, progress)
    for version in versions:
        files |= version_files(version)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        for name in pictures.files_of([version.design for version in versions]):
            with reading(name) as picture:
                archive.writestr(name, picture.read(), zipfile.ZIP_STORED)
        for name, layout in TABLES.items():
            tables = Tables(study, progress=staged(progress, f"Writing {name}.csv"))
            with archive.open(f"{name}.csv", "w", force_zip64=True) as entry:
                tables.write(entry, layout, "csv")
        with archive.open("stimuli.csv", "w", force_zip64=True) as entry:
            stimuli.write(study, entry, "csv")
        specs = [spec_of(version.pk) for version in versions]
        with archive.open("flags.csv", "w", force_zip64=True) as entry:
            quality.write(Tables(study), "flags", entry, "csv")
        if any(spec.shares_out for spec in specs):
            with archive.open("outputs.csv", "w", force_zip64=True) as entry:
                outputs.write(Tables(study), entry, "csv")


def staged(progress: Progress, stage: str) -> Progress:
    return lambda _, done: progress(stage, done)


def about_files(study: Study, versions: list[Version]) -> Files:
    hashes = [
        (version, fingerprints.fingerprint(version.spec, version.design)) for version in versions
    ]
    return {
        "README.md": render_to_string("package/README.md", {"study": study, "hashes": hashes}),
        "provenance.json": json.dumps(provenance(study, versions), indent=1),
    }


def report_files(study: Study, progress: Progress) -> Files:
    report = reports.report(study, progress)
    progress("Analysing", 0)
    files: Files = {
        "report.html": report.to_html(),
        "report.json": report.to_json(),
        "tables.tex": report.to_latex(),
    }
    scales = protocol.scales if (protocol := Tables(study).columns.protocol) else []
    files["contrasts.csv"] = as_csv(contrast_table(report.tests))
    files["scales.csv"] = as_csv(scale_table(scales))
    for script in ["reproduce.py", "reproduce.R"]:
        files[script] = (resources.files("analysis") / "scripts" / script).read_bytes()
    return files | {f"figures/{name}": content for name, content in plot_files(report).items()}


def as_csv(table: pd.DataFrame) -> bytes:
    file = io.BytesIO()
    write_csv([table], file, codebook=pd.DataFrame())
    return file.getvalue()


def version_files(version: Version) -> Files:
    folder = f"version-{version.number}"
    survey = survey_of(version.pk)
    page = {"survey": survey, "blocks": side_by_side(survey), "styles": styles()}
    html = render_to_string("package/stimuli.html", page)
    return {
        f"{folder}/study.yaml": dump(survey.spec.without_codes(), defaults=True),
        f"{folder}/preregistration.md": preregistration.of_version(version, survey),
        f"{folder}/frozen.json": fingerprints.canonical(version.spec, version.design),
        f"{folder}/stimuli.html": pictures.QUOTED.sub(r'"../\1"', html),
    }


def styles() -> str:
    sheets = [("analysis", "base.css"), ("surveys", "survey.css"), ("surveys", "workbench.css")]
    return "".join(
        (resources.files(package) / "static" / name).read_text("utf-8") for package, name in sheets
    )


def provenance(study: Study, versions: list[Version]) -> dict[str, object]:
    specs = {version: spec_of(version.pk) for version in versions}
    references = {
        block.bundle
        for spec in specs.values()
        for block in spec.blocks
        if isinstance(block, BundleBlock)
    }
    used = [bundles.referred_to(study.project, reference) for reference in sorted(references)]
    return {
        "simulated": study.simulated,
        "software": {"python": platform.python_version()}
        | {name: metadata.version(name) for name in LIBRARIES},
        "versions": [
            {
                "number": version.number,
                "sha256": version.digest,
                "opened_at": version.created_at.isoformat(),
                "seed": spec.seed,
            }
            for version, spec in specs.items()
        ],
        "bundles": [
            {"id": bundle.id} | bundle.manifest.model_dump(include={"name", "credit", "recipe"})
            for bundle in used
        ],
    }
