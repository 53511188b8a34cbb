import hashlib
import io
import json
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from django.db import IntegrityError, transaction

from surveys.domain.design import simulation
from surveys.domain.results import reports, tables
from surveys.domain.taking import participants
from surveys.models import Answer, Study
from tests.support import BLOCK, Visitor, cli, download, make_study
from tests.surveys.test_taking import FILLED, QUESTIONS


def test_the_page_the_export_and_the_command_agree(project, owner, tmp_path):
    study = make_study(project, cohorts={"main": {"places": 6}})
    wrong = {"labels": [4, 2, 3], "clue": [0, 1, 0]}
    for i in range(6):
        visitor = Visitor().agree()
        visitor.advance(steps=2).advance(False, wrong[visitor.record.variant].pop()).finish()
        assert reports.report(study).answers.recruiting == (i < 5)
    page = owner.get("/studies/pilot/results/").text
    assert "25.0%" in page and "91.7%" in page and "+66.7" in page
    cli("study", "export", "pilot", "--out", tmp_path / "a.csv")
    printed, served = (
        json.loads(cli("analyze", tmp_path / "a.csv", "--json").stdout),
        json.load(download(owner, "report.json")),
    )
    assert printed["comparisons"] == served["comparisons"] and printed["groups"] == served["groups"]
    assert printed["comparisons"][0]["a"] == "labels" and printed["planned"]


def test_exports_in_every_layout_and_form(project, owner, monkeypatch):
    monkeypatch.setattr(tables, "ANSWERS_AT_ONCE", 1)
    make_study(
        project,
        cohorts={"main": {"recruit": "panel"}},
        blocks=[{"task": "questionnaire", "questions": QUESTIONS}, BLOCK],
    )
    Visitor("/s/pilot/?id=secret0").agree()
    for i in (1, 2):
        Visitor(f"/s/pilot/?id=secret{i}").agree().advance().send(**FILLED).finish()
    codebook = set(pd.read_csv(download(owner, "codebook.csv"))["column"])
    for form, read in {
        "csv": pd.read_csv,
        "xlsx": pd.read_excel,
        "parquet": pd.read_parquet,
    }.items():
        long, wide, events = (
            read(download(owner, f"{name}.{form}")) for name in ["long", "wide", "events"]
        )
        assert (len(long), len(wide), len(events), long["correct"].sum()) == (8, 3, 18, 8)
        assert wide["questionnaire: notes"].iloc[1] == "'" * (form == "csv") + "=cmd\nline two"
        assert (
            wide["excluded"].iloc[0] == "not finished"
            and long["position"].tolist() == [1, 2, 3, 4] * 2
        )
        assert {name for name in [*events, *wide] if not name.startswith("lsat")} <= codebook
        assert "secret" not in long.to_csv() + wide.to_csv() + events.to_csv()
    assert b"secret1" in download(owner, "long.csv?ids").read()
    assert "with recruiters" in owner.get("/studies/pilot/log/").text


def test_the_plan_excludes_the_hasty(project):
    study = make_study(project, plan={"fewest_seconds": 3})
    slow, _ = Visitor().agree().finish(), Visitor().agree().finish()
    slow.record.answers.update(seconds=4)
    flow = reports.report(study).flow
    assert (flow["excluded: too fast"].sum(), flow["analysed"].sum()) == (1, 1)


def test_simulated_participants_are_marked_everywhere_and_kept_apart(study, owner):
    page = owner.post("/studies/pilot/act/", {"action": "simulate"}, follow=True).text
    assert "SIMULATED participants" in page and not study.participants.exists()
    table = pd.read_csv(download(owner, "long.csv", "pilot-simulated"))
    assert (
        table["simulated"].all()
        and table["participant"].str.startswith("SIM").all()
        and len(table) == 160
    )
    assert b"Simulated participants" in download(owner, "groups.svg", "pilot-simulated").read()
    assert Visitor("/s/pilot-simulated/").status == 404
    with pytest.raises(IntegrityError), transaction.atomic():
        Study.objects.filter(simulated=True).update(status="open")


@pytest.fixture
def package(project, owner, tmp_path):
    """Three variants, two cohorts, two question sets, exclusions and missing answers."""
    variants, cohorts = (
        {"labels": [], "clue": ["clue"], "sham": ["placebo"]},
        {"students": {}, "crowd": {}},
    )
    study = make_study(
        project, False, variants=variants, cohorts=cohorts, question_sets=2, blocks=[BLOCK, BLOCK]
    )
    copy = simulation.simulate(study, 50, "test")
    Answer.objects.filter(pk__in=list(Answer.objects.values_list("pk", flat=True))[::5]).delete()
    participants.set_exclusion(copy.participants.first(), True, "a private reason", "test")
    zipfile.ZipFile(download(owner, "package.zip", copy.slug)).extractall(tmp_path)
    frozen = (tmp_path / "version-1/frozen.json").read_bytes()
    assert (
        hashlib.sha256(frozen).hexdigest() == copy.current.digest
        and copy.current.digest in (tmp_path / "README.md").read_text()
    )
    assert "If this were changed" in (tmp_path / "version-1/stimuli.html").read_text()
    return tmp_path


@pytest.mark.parametrize("command", [["Rscript", "reproduce.R"], [sys.executable, "reproduce.py"]])
def test_the_packages_scripts_give_the_reports_numbers(package, command):
    if not shutil.which(command[0]):
        pytest.skip("R is not installed")
    printed = subprocess.run(
        command, cwd=package, capture_output=True, text=True, check=True
    ).stdout
    block = next(part for part in printed.split("\n\n") if "difference" in part.split("\n")[0])
    numbers, expected = (
        ["difference", "ci_low", "ci_high", "p"],
        json.loads((package / "report.json").read_text()),
    )
    assert np.allclose(
        pd.read_csv(io.StringIO(block))[numbers],
        pd.DataFrame(expected["comparisons"])[numbers],
        atol=1e-10,
    )
    assert all(f"{group['mean']:.15f}"[:10].rstrip("0") in printed for group in expected["groups"])


def test_no_typed_character_breaks_an_export(project, owner):
    make_study(project, blocks=[{"task": "questionnaire", "questions": QUESTIONS}, BLOCK])
    typed = (
        "a"
        + "".join(map(chr, [*range(13), *range(14, 32), 0x7F, 0x85, 0xFFFE, 0xFFFF, 0x1FFFF]))
        + "z"
    )
    Visitor().agree().advance().send(**FILLED | {"q3": typed}).finish()
    for form, read in [("xlsx", pd.read_excel), ("csv", pd.read_csv), ("parquet", pd.read_parquet)]:
        (cell,) = read(download(owner, f"wide.{form}"))["questionnaire: notes"]
        assert (cell[0], cell[-1], len(cell)) == ("a", "z", len(typed))


@pytest.mark.parametrize("text", ["<r>&</r>", "<r>", "{=1+1}", "#N/A", "https://a.example/"])
def test_text_stays_text_in_excel(project, owner, text):
    make_study(project, blocks=[{"task": "questionnaire", "questions": QUESTIONS}, BLOCK])
    Visitor().agree().advance().send(**FILLED | {"q3": text})
    sheet = openpyxl.load_workbook(download(owner, "events.xlsx"))["answers"]
    cells = [cell for row in sheet.rows for cell in row if cell.value == text]
    assert [(cell.data_type, cell.hyperlink) for cell in cells] == [("s", None)]


def test_a_failed_excel_export_leaves_no_answers_behind(study, owner, tmp_path, monkeypatch):
    Visitor().agree().finish()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("analysis.tables.export.EXCEL_ROWS", 2)
    assert "Excel holds" in owner.get("/studies/pilot/downloads/long.xlsx", follow=True).text
    assert not list(tmp_path.iterdir())
