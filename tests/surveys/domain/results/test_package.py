import hashlib
import io
import json
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from django.db import connection

from surveys.domain.design import simulation
from surveys.domain.taking import participants
from surveys.models import Answer
from tests.support import BLOCK, Visitor, download, make_study, together
from tests.surveys.samples import add_finishers

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
R_SCRIPT = ["Rscript", "reproduce.R"]
PYTHON_SCRIPT = [sys.executable, "reproduce.py"]


def unpack(client, study, folder):
    zipfile.ZipFile(download(client, "package.zip", study.slug)).extractall(folder)


def output_of(command, folder):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def comparisons_in(printed):
    parts = printed.split("\n\n")
    table = next(part for part in parts if "difference" in part.split("\n")[0])
    return pd.read_csv(io.StringIO(table))


@pytest.fixture
def simulated(project):
    """Three variants, two cohorts, two question sets, exclusions and missing answers."""
    study = make_study(
        project,
        opened=False,
        variants={"labels": [], "clue": ["clue"], "sham": ["placebo"]},
        cohorts={"students": {}, "crowd": {}},
        question_sets=2,
        blocks=[BLOCK, BLOCK],
    )
    simulated = simulation.simulate(study, 50, "test")
    every_fifth = list(Answer.objects.values_list("pk", flat=True))[::5]
    Answer.objects.filter(pk__in=every_fifth).delete()
    participants.set_exclusion(simulated.participants.first(), True, "a private reason", "test")
    return simulated


def test_it_holds_the_frozen_version_with_its_digest_and_its_pages(study, owner, tmp_path):
    simulated = simulation.simulate(study, 2, "test")
    unpack(owner, simulated, tmp_path)
    frozen = (tmp_path / "version-1/frozen.json").read_bytes()
    assert hashlib.sha256(frozen).hexdigest() == simulated.current.digest
    assert simulated.current.digest in (tmp_path / "README.md").read_text()
    assert "If this were changed" in (tmp_path / "version-1/stimuli.html").read_text()


@pytest.mark.parametrize(
    "command", [pytest.param(R_SCRIPT, marks=needs_r), PYTHON_SCRIPT], ids=["R", "Python"]
)
def test_its_scripts_give_the_reports_numbers(simulated, owner, tmp_path, command):
    unpack(owner, simulated, tmp_path)
    printed = output_of(command, tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    numbers = ["difference", "ci_low", "ci_high", "p"]
    expected = pd.DataFrame(report["comparisons"])[numbers]
    assert np.allclose(comparisons_in(printed)[numbers], expected, atol=1e-10)
    for group in report["groups"]:
        first_digits = f"{group['mean']:.15f}"[:10].rstrip("0")
        assert first_digits in printed


@needs_r
def test_the_r_script_allows_for_repeated_looks(study, owner, tmp_path):
    simulated = simulation.simulate(study, 80, "test")
    simulated.extended = True
    simulated.save()
    unpack(owner, simulated, tmp_path)
    (found,) = comparisons_in(output_of(R_SCRIPT, tmp_path)).itertuples()
    (expected,) = json.loads((tmp_path / "report.json").read_text())["comparisons"]
    assert pd.isna(found.p)
    assert found.ci_low > -1
    assert found.ci_low == pytest.approx(expected["ci_low"])


@pytest.mark.django_db(transaction=True)
def test_a_package_from_a_live_study_agrees_with_itself(study, owner):
    add_finishers(2)
    arrivals = []

    def someone_finishes(execute, sql, *rest):
        if 'FROM "surveys_answer"' in sql:
            arrivals.extend(together(lambda: Visitor().agree().finish()))
        return execute(sql, *rest)

    with connection.execute_wrapper(someone_finishes):
        package = zipfile.ZipFile(download(owner, "package.zip"))
    assert len(arrivals) > 2
    flow = json.loads(package.read("report.json"))["flow"]
    assert sum(row["consented"] for row in flow) == 2
    for name in ["answers.csv", "participants.csv", "events.csv"]:
        assert pd.read_csv(package.open(name))["participant"].nunique() == 2
