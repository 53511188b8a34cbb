"""Backups of an installation that is empty, busy or damaged, and damaged backups."""

import json
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pytest
from django.contrib.auth.models import User

from benchmarks.crowd import STUDY, Crowd
from benchmarks.servers import Installation, postgresql, wait_for
from benchmarks.serving import installed
from surveys.domain import backup
from surveys.models import Project
from tests.support import ROOT, cli
from tests.system.marks import needs_servers

STORED = ROOT / "tests/fixtures/format-1/backup.zip"


def test_an_empty_installation_replaces_no_backup(db, tmp_path):
    nightly = tmp_path / "nightly.zip"
    nightly.write_text("the good backup")
    assert "is empty" in cli("backup", nightly, fails=True).stderr
    assert nightly.read_text() == "the good backup"


def test_another_installations_backup_is_not_replaced(study, tmp_path):
    nightly = tmp_path / "nightly.zip"
    nightly.write_bytes(STORED.read_bytes())
    assert "none of the studies" in cli("backup", nightly, fails=True).stderr
    assert nightly.read_bytes() == STORED.read_bytes()


def identity_of_ann(installation):
    return installation.python(
        "from surveys.domain.taking import identities\n"
        "print(identities.identity_of('prolific ann'))"
    )


def warnings_of_backup(installation, path):
    command = installation.command("backup", path)
    return subprocess.run(command, env=installation.env, capture_output=True, text=True).stderr


@dataclass(frozen=True)
class Loss:
    """An installation that has lost its bundle's file."""

    installation: Installation
    file_name: str
    identity: str
    backup_before: Path
    backup_after: Path
    warnings: str  # of the backup after


@pytest.fixture(scope="module", params=["deleted", "cut short"])
def loss(request, tmp_path_factory, lsat):
    folder = tmp_path_factory.mktemp("loss")
    installation = Installation(folder / "home")
    installation.open_study(STUDY.format(bundle=lsat), "load")
    identity = identity_of_ann(installation)
    before = folder / "before.zip"
    installation.run("backup", before)

    (lost,) = (installation.home / "files/bundles").iterdir()
    if request.param == "deleted":
        lost.unlink()
    else:
        lost.write_bytes(b"PK")
    after = folder / "after.zip"
    warnings = warnings_of_backup(installation, after)
    return Loss(installation, lost.name, identity, before, after, warnings)


def test_a_backup_names_a_lost_file(loss):
    assert f"{loss.file_name}: the bundle lsat@" in loss.warnings


def test_a_lost_file_is_carried_over_from_the_backup_that_is_replaced(loss):
    assert "keeps an old copy" in warnings_of_backup(loss.installation, loss.backup_before)
    assert f"files/bundles/{loss.file_name}" in zipfile.ZipFile(loss.backup_before).namelist()


def test_all_but_a_lost_file_is_restored_with_the_key(loss, tmp_path):
    restored = Installation(tmp_path / "restored")
    contents = json.loads(restored.run("restore", loss.backup_after, "--json"))
    assert contents["surveys.Study"] == 1
    assert contents["missing"] == [f"bundles/{loss.file_name}"]
    assert identity_of_ann(restored) == loss.identity


def test_an_installation_that_was_not_restored_has_another_key(loss, tmp_path):
    assert identity_of_ann(Installation(tmp_path / "other")) != loss.identity


def write_damaged(path, member, change):
    """The stored backup with its matching members changed. A change to None leaves them out."""
    with zipfile.ZipFile(STORED) as sound, zipfile.ZipFile(path, "w") as damaged:
        for name in sound.namelist():
            content = sound.read(name)
            if member in name:
                content = change(content)
            if content is not None:
                damaged.writestr(name, content)


DAMAGE = {
    "a wrong manifest": ("backup.json", lambda content: b"[]"),
    "a missing table": ("Answer", lambda content: None),
    "a row cut short": ("Answer", lambda content: content[:-20]),
    "a missing row": ("Answer", lambda content: content.split(b"\n", 1)[1]),
    "a broken reference": (
        "Answer",
        lambda content: content.replace(b'"participant_id": ', b'"participant_id": 99'),
    ),
    "missing files": ("files/", lambda content: None),
}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("member", "change"), DAMAGE.values(), ids=DAMAGE.keys())
def test_a_damaged_backup_is_refused_and_restores_nothing(tmp_path, member, change):
    write_damaged(tmp_path / "damaged.zip", member, change)
    assert "is damaged" in cli("restore", tmp_path / "damaged.zip", fails=True).stderr
    assert not Project.objects.exists()
    assert not User.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_garbled_bytes_anywhere_give_a_message(tmp_path):
    sound = STORED.read_bytes()
    random = Random(0)
    anywhere = random.sample(range(len(sound)), 25)
    in_the_zips_directory = [len(sound) - 300, len(sound) - 20]
    for start in anywhere + in_the_zips_directory:
        garbled = sound[:start] + random.randbytes(200) + sound[start + 200 :]
        (tmp_path / "garbled.zip").write_bytes(garbled)
        assert "is damaged" in cli("restore", tmp_path / "garbled.zip", fails=True).stderr
    assert backup.is_empty()


def check_holds_one_moment(restored, fewest_answers):
    """Each move after the first two stores one answer."""
    counts = restored.python(
        "moves = [max(person.moves - 2, 0) for person in models.Participant.objects.all()]\n"
        "print(models.Answer.objects.count(), sum(moves))"
    )
    answers, moves = map(int, counts.split())
    assert answers == moves
    assert answers >= fewest_answers


def wide_table(installation, path):
    installation.run("study", "export", "load", "--table", "wide", "--out", path)
    return path.read_text()


@needs_servers
def test_a_live_backup_moves_from_sqlite_to_postgresql(lsat, tmp_path):
    with installed(lsat) as original, postgresql() as database:
        with original.serve() as server, ThreadPoolExecutor() as pool:
            crowd = Crowd(server.port, pause=0.1)
            walking = pool.submit(crowd.run, ["/s/load/"] * 10)
            answered_before = len(wait_for(lambda: crowd.acknowledged))
            original.run("backup", tmp_path / "live.zip")
            walking.result()
            original.run("backup", tmp_path / "final.zip")

        live = Installation(tmp_path / "live")
        live.run("restore", tmp_path / "live.zip")
        check_holds_one_moment(live, answered_before)
        with pytest.raises(RuntimeError, match="isn't empty"):
            live.run("restore", tmp_path / "final.zip")

        moved = Installation(tmp_path / "moved", DATABASE_URL=database.url)
        moved.run("restore", tmp_path / "final.zip")
        assert wide_table(moved, tmp_path / "a.csv") == wide_table(original, tmp_path / "b.csv")
        assert crowd.mismatches(moved) == 0
        moved.run("study", "simulate", "load")  # which needs the bundle's file, and fresh ids
