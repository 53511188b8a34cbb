"""The docs' examples, run as written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from analysis.plan import Outcome, Plan
from benchmarks.servers import Installation
from surveys.studyfile.schema import Cohort, StudyFile
from surveys.studyfile.text import parse
from surveys.tasktypes.base.query import Query
from surveys.tasktypes.questionnaire.scales import RatingScale
from surveys.tasktypes.registry import TASK_TYPES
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
        elif language == "sh":
            printed = run(["sh", "-ec", code], tmp_path)
        else:
            printed = run([sys.executable, "-c", code], tmp_path)
    assert "clue against labels" in printed
    assert "SIMULATED" in (tmp_path / "report.html").read_text()


REGISTRATIONS = [  # a file, its table, the import, and the entry that the docs give
    (
        "explainers/methods/registry.py",
        "METHODS",
        "from explainers.methods import surest",
        '"surest": Method(surest.explain, "example")',
    ),
    (
        "surveys/tasktypes/registry.py",
        "TASK_TYPES",
        "from surveys.tasktypes.distraction.tasktype import DISTRACTION",
        '"distraction": DISTRACTION',
    ),
    (
        "surveys/tasktypes/designers.py",
        "DESIGNERS",
        "from surveys.tasktypes.distraction.designer import DistractionDesigner",
        '"distraction": DistractionDesigner',
    ),
]
TAKE_A_PAGE = """
from django.test import Client
from surveys.domain.design import opening, studies
person = opening.start_test_run(studies.find("new"), "a")
print(Client(headers={"host": "localhost"}).get(person.get_absolute_url()).text)
"""


def source_with_the_examples(folder):
    for package in ["analysis", "explainers", "studyplatform", "surveys", "templates"]:
        shutil.copytree(ROOT / package, folder / package)
    for _, code in blocks("contributing.md", "python|html"):
        file = folder / re.search(r"# (\S+)", code)[1]  # its first line names it
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(code)
    (folder / "surveys/tasktypes/distraction/__init__.py").touch()
    for name, table, statement, entry in REGISTRATIONS:
        assert f"`{entry}`" in (ROOT / "docs/contributing.md").read_text()
        code = re.sub(rf"(?m)^({table}\b.* = {{)", rf"\1{entry},", (folder / name).read_text())
        (folder / name).write_text(f"{statement}\n{code}")


def test_the_example_method_and_task_type_take_no_more_than_the_docs_say(tmp_path):
    def studyplatform(*arguments):
        return run([sys.executable, "-m", "studyplatform", *arguments], tmp_path)

    source_with_the_examples(tmp_path)
    (tmp_path / "s.yaml").write_text(
        "slug: new\ntitle: T\ninstructions: ''\nvariants: {a: [surest]}\n"
        "blocks: [{task: distraction}, {bundle: b}]"
    )
    training = f"import explainers; explainers.explain('compas', 'b', methods=['surest'], **{TINY})"
    run([sys.executable, "-c", training], tmp_path)
    studyplatform("study", "create", "s.yaml")
    studyplatform("study", "simulate", "new")
    studyplatform("study", "export", "new-simulated", "--table", "events", "--out", "e.csv")
    assert (tmp_path / "e.csv").read_text().count(",distraction,sum,") == 40
    assert re.search(r"\d+ \+ \d+ =", studyplatform("shell", "-c", TAKE_A_PAGE))


def test_the_study_file_reference_is_valid():
    (_, whole), (_, wording) = blocks("study-file.md", "yaml")
    assert parse(whole + wording).wording.next == "Weiter"


def test_the_study_file_reference_names_every_field():
    page = (ROOT / "docs/study-file.md").read_text()
    schemas = [StudyFile, Cohort, Query, RatingScale, Plan, Outcome]
    schemas += [task.block for task in TASK_TYPES.values()]
    fields = [name for schema in schemas for name in schema.model_json_schema()["properties"]]
    assert [name for name in fields if f"`{name}" not in page] == []


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            if heading:
                assert heading in anchors(target), page
