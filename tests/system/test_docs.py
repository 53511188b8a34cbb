"""The docs' examples, run as written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.servers import Installation
from surveys.studyfile.schema import Cohort, StudyFile
from surveys.studyfile.text import parse
from surveys.tasktypes import TASK_TYPES
from surveys.tasktypes.questionnaire import Query
from tests.support import ROOT, TINY


def blocks(page, languages):
    return re.findall(rf"```({languages})\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def run(command, folder):
    env = Installation(folder / "home").env
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_tutorial(tmp_path):
    for language, code in blocks("tutorial.md", "sh|yaml|python"):
        if language == "yaml":
            (tmp_path / "study.yaml").write_text(code)
        else:
            printed = run(
                ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code], tmp_path
            )
    assert (
        "clue against labels" in printed and "SIMULATED" in (tmp_path / "report.html").read_text()
    )


def test_a_method_and_a_task_type_take_one_file_and_a_registration_each(tmp_path):
    for package in ["analysis", "explainers", "studyplatform", "surveys", "templates"]:
        shutil.copytree(ROOT / package, tmp_path / package)
    entries = re.findall(r'`("(\w+)": .*?)`', (ROOT / "docs/contributing.md").read_text())
    registries = {"explainers/methods": "METHODS = {", "surveys/tasktypes": "type[Block]] = {"}
    for (_, code), (entry, name), (folder, opening) in zip(
        blocks("contributing.md", "python"), entries, registries.items(), strict=True
    ):
        (tmp_path / folder / f"{name}.py").write_text(code)
        registry = tmp_path / folder / "__init__.py"
        registry.write_text(
            f"from . import {name}\n" + registry.read_text().replace(opening, f"{opening}{entry},")
        )
    (tmp_path / "s.yaml").write_text(
        "slug: new\ntitle: T\nvariants: {a: [surest]}\nblocks: [{task: distraction}, {bundle: b}]"
    )
    run(
        [
            sys.executable,
            "-c",
            f"import explainers; explainers.explain('compas', 'b', methods=['surest'], **{TINY})",
        ],
        tmp_path,
    )
    for command in [
        "create s.yaml",
        "simulate new",
        "export new-simulated --table events --out e.csv",
    ]:
        run([sys.executable, "-m", "studyplatform", "study", *command.split()], tmp_path)
    assert (tmp_path / "e.csv").read_text().count(",distraction,sum,") == 40


def test_the_study_file_reference_is_valid_and_names_every_field():
    (_, whole), (_, wording) = blocks("study-file.md", "yaml")
    assert parse(whole + wording).wording.next == "Weiter"
    page = (ROOT / "docs/study-file.md").read_text()
    schemas = [StudyFile, Cohort, Query, type(parse(whole).plan), *TASK_TYPES.values()]
    assert not [
        name for schema in schemas for name in schema.model_fields if f"`{name}" not in page
    ]


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if heading else []
            assert not heading or heading in [
                re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles
            ], (page, heading)
