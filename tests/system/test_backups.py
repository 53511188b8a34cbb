import json
import subprocess
import zipfile
from pathlib import Path
from random import Random

import pytest
from django.contrib.auth.models import User

from benchmarks.crowd import STUDY
from benchmarks.servers import Installation
from surveys.domain import backup
from surveys.models import Project
from tests.support import ROOT, cli

STORED = ROOT / "tests/fixtures/format-1/backup.zip"
IDENTITY = "print(identities.identity_of('prolific ann'))"


def attempt(site, *arguments):
    return subprocess.run(site.command(*arguments), env=site.env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "fails"),
    [
        ("backup {}", True),
        ("study export pilot --out {}", True),
        ("study check pilot", True),
        ("changepassword ada", True),
        ("restore {}.missing", True),
        ("study list", False),
        ("check", False),
    ],
)
def test_a_command_with_nothing_to_write_makes_no_home(tmp_path, arguments, fails):
    (tmp_path / "nightly.zip").write_text("the good backup")
    done = attempt(
        Installation(tmp_path / "typo"), *arguments.format(tmp_path / "nightly.zip").split()
    )
    assert bool(done.returncode) == fails, done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["nightly.zip"]
    assert (tmp_path / "nightly.zip").read_text() == "the good backup"


def test_an_empty_installation_replaces_no_backup(db, tmp_path):
    (tmp_path / "nightly.zip").write_text("the good backup")
    assert "is empty" in cli("backup", tmp_path / "nightly.zip", fails=True).stderr
    assert (tmp_path / "nightly.zip").read_text() == "the good backup"


def test_another_installations_backup_is_not_replaced(study, tmp_path):
    (tmp_path / "nightly.zip").write_bytes(STORED.read_bytes())
    assert "none of the studies" in cli("backup", tmp_path / "nightly.zip", fails=True).stderr
    assert (tmp_path / "nightly.zip").read_bytes() == STORED.read_bytes()


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"PK")])
def test_a_lost_file_is_named_and_the_rest_comes_back_with_the_key(tmp_path, lsat, harm):
    ours, restored = Installation(tmp_path / "home"), Installation(tmp_path / "restored")
    ours.open_study(STUDY.format(bundle=lsat), "load")
    identity = ours.python(IDENTITY)
    ours.run("backup", tmp_path / "nightly.zip")
    (lost,) = (ours.home / "files/bundles").iterdir()
    harm(lost)
    done = attempt(ours, "backup", tmp_path / "new.zip")
    assert f"{lost.name}: the bundle lsat@" in done.stderr
    assert "keeps an old copy" in attempt(ours, "backup", tmp_path / "nightly.zip").stderr
    assert f"files/bundles/{lost.name}" in zipfile.ZipFile(tmp_path / "nightly.zip").namelist()

    counts = json.loads(restored.run("restore", tmp_path / "new.zip", "--json"))
    assert (counts["surveys.Study"], counts["missing"]) == (1, [f"bundles/{lost.name}"])
    assert restored.python(IDENTITY) == identity
    assert Installation(tmp_path / "other").python(IDENTITY) != identity


def rezipped(path, member, change):
    with zipfile.ZipFile(STORED) as sound, zipfile.ZipFile(path, "w") as damaged:
        for name in sound.namelist():
            content = change(sound.read(name)) if member in name else sound.read(name)
            if content is not None:
                damaged.writestr(name, content)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("backup.json", lambda content: b"[]"),
        ("Answer", lambda content: None),
        ("Answer", lambda content: content[:-20]),
        ("Answer", lambda content: content.split(b"\n", 1)[1]),
        ("Answer", lambda content: content.replace(b'"participant_id": ', b'"participant_id": 99')),
        ("files/", lambda content: None),
    ],
)
def test_a_damaged_backup_is_refused_and_restores_nothing(tmp_path, member, change):
    rezipped(tmp_path / "damaged.zip", member, change)
    assert "is damaged" in cli("restore", tmp_path / "damaged.zip", fails=True).stderr
    assert not Project.objects.exists()
    assert not User.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_garbled_bytes_anywhere_give_a_message(tmp_path):
    sound, random = STORED.read_bytes(), Random(0)
    for start in [*random.sample(range(len(sound)), 25), len(sound) - 300, len(sound) - 20]:
        garbled = sound[:start] + random.randbytes(200) + sound[start + 200 :]
        (tmp_path / "garbled.zip").write_bytes(garbled)
        assert "is damaged" in cli("restore", tmp_path / "garbled.zip", fails=True).stderr
    assert backup.is_empty()
