"""What a release stored must open whole in every later one."""

import gzip
import json

import pandas as pd
import pytest

import explainers
from benchmarks.crowd import Crowd
from benchmarks.servers import Installation
from tests.support import ROOT

FORMATS = sorted((ROOT / "tests/fixtures").glob("format-*"))


@pytest.fixture(scope="module", params=FORMATS, ids=lambda path: path.name)
def folder(request):
    return request.param


@pytest.fixture(scope="module")
def restored(folder, tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("restored"))
    site.run("restore", folder / "backup.zip")
    return site


@pytest.fixture
def copied(folder, tmp_path):
    """The database's own file, without the stored files."""
    (tmp_path / "db.sqlite3").write_bytes(gzip.decompress((folder / "db.sqlite3.gz").read_bytes()))
    return Installation(tmp_path)


def exported(site, table):
    out = site.home / f"{table}.csv"
    site.run("study", "export", "frozen-simulated", "--table", table, "--out", out)
    return pd.read_csv(out, dtype=str)


def assert_is_whole(site, folder):
    """It exports what it did then, and its open study can still be taken."""
    then = pd.read_csv(folder / "events.csv.gz", dtype=str)
    pd.testing.assert_frame_equal(exported(site, "events")[then.columns], then)
    with site.serve() as server:
        assert len(Crowd(server.port).run(["/s/frozen/"]).acknowledged) == 4


def test_a_database_opens_whole(copied, folder):
    assert_is_whole(copied, folder)


def test_a_backup_opens_whole(restored, folder):
    assert_is_whole(restored, folder)


def test_a_backup_brings_its_bundles(restored):
    assert json.loads(restored.run("study", "check", "frozen", "--json"))["can_open"]


def test_an_opened_version_keeps_the_items_that_people_saw(restored, folder):
    columns = ["block", "question_set", "item"]
    asked = exported(restored, "stimuli").query("role == 'question'")
    answered = pd.read_csv(folder / "events.csv.gz", dtype=str).query("role == 'question'")
    assert set(asked[columns].itertuples(False)) == set(answered[columns].itertuples(False))


def test_a_bundles_model_gives_its_stored_uncertainty(folder):
    run = explainers.load(folder / "bundle.zip")
    stored = run.bundle.items["total"].tolist()
    assert run.uncertainty(run.items())["total"].tolist() == pytest.approx(stored, rel=1e-4)


def test_a_study_file_makes_a_draft(folder, tmp_path):
    assert "draft" in Installation(tmp_path).run("study", "create", folder / "study.yaml")
