"""What a release stored must open whole in every later one."""

import gzip
import io
import json

import pandas as pd
import pytest

import explainers
from benchmarks.crowd import Crowd
from benchmarks.servers import Installation
from tests.support import ROOT

FORMATS = pytest.mark.parametrize(
    "folder", sorted((ROOT / "tests/fixtures").glob("format-*")), ids=lambda path: path.name
)


@FORMATS
@pytest.mark.parametrize("source", ["database", "backup"])
def test_a_database_and_a_backup(folder, source, tmp_path):
    site = Installation(tmp_path)
    if source == "backup":
        site.run("restore", folder / "backup.zip")
        assert json.loads(site.run("study", "check", "frozen", "--json"))[
            "can_open"
        ]  # its files came too
    else:
        (tmp_path / "db.sqlite3").write_bytes(
            gzip.decompress((folder / "db.sqlite3.gz").read_bytes())
        )
    site.run(
        "study", "export", "frozen-simulated", "--table", "events", "--out", tmp_path / "now.csv"
    )
    then = pd.read_csv(io.BytesIO(gzip.decompress((folder / "events.csv.gz").read_bytes())))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "now.csv")[then.columns], then)
    with site.serve() as server:  # and its open study can still be taken
        assert len(Crowd(server.port).run(["/s/frozen/"]).acknowledged) == 4


@FORMATS
def test_an_opened_version_keeps_the_items_that_people_saw(folder, tmp_path):
    site = Installation(tmp_path)
    site.run("restore", folder / "backup.zip")
    site.run(
        "study", "export", "frozen-simulated", "--table", "stimuli", "--out", tmp_path / "s.csv"
    )
    asked = pd.read_csv(tmp_path / "s.csv", dtype=str).query("role == 'question'")
    answered = pd.read_csv(folder / "events.csv.gz", dtype=str).query("role == 'question'")
    columns = ["block", "question_set", "item"]
    assert set(asked[columns].itertuples(False)) == set(answered[columns].itertuples(False))


@FORMATS
def test_a_bundle_and_a_study_file(folder, tmp_path):
    run = explainers.load(folder / "bundle.zip")
    assert run.uncertainty(run.items())["total"].tolist() == pytest.approx(
        run.bundle.items["total"].tolist(), rel=1e-4
    )
    assert "draft" in Installation(tmp_path).run("study", "create", folder / "study.yaml")
