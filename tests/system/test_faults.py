"""No answer is lost when the server is killed, the disk fills up or the database stops."""

import io
import shutil
import subprocess
import zipfile

import numpy as np
import pytest

from benchmarks.crowd import STUDY, Crowd
from benchmarks.servers import Installation, postgresql, wait_for
from benchmarks.serving import installed, under_kills
from explainers.data.schema import png
from tests.system.clients import Participant, new_api_client, stored_answers
from tests.system.marks import needs_servers

MIB = 2**20


def test_kills_under_load_lose_and_repeat_nothing(lsat):
    with installed(lsat) as installation:
        crowd = under_kills(installation, 4)
        assert crowd.errors > 0
        assert len(crowd.acknowledged) >= 720
        assert crowd.mismatches(installation) == 0


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small disk can't be mounted")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def check_an_answer_is_put_off(participant):
    page = participant.send(answer=1)
    assert page.status_code == 503
    assert "Try again" in page.text


def check_trying_again_stores_it_once(participant, installation):
    assert "Page 4 of" in participant.send().text
    assert stored_answers(installation) == ["uncertain"]


def test_an_answer_outlasts_a_full_disk(small_disk, lsat):
    installation = Installation(small_disk)
    installation.open_study(STUDY.format(bundle=lsat), "load")
    filler = small_disk / "filler"
    with installation.serve() as server:
        participant = Participant(server)
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(16 * MIB))
        check_an_answer_is_put_off(participant)
        health = participant.client.get("/health/")
        assert health.status_code == 503
        assert health.json()["disk"] == "full"

        filler.unlink()
        check_trying_again_stores_it_once(participant, installation)
        assert participant.client.get("/health/").json() == {"database": "ok", "disk": "ok"}


@needs_servers
def test_an_answer_outlasts_a_stopped_database(lsat):
    with (
        postgresql() as database,
        installed(lsat, DATABASE_URL=database.url) as installation,
        installation.serve() as server,
    ):
        participant = Participant(server)
        database.kill()
        check_an_answer_is_put_off(participant)
        assert participant.client.get("/health/").status_code == 503

        database.start()
        wait_for(database.ready)
        check_trying_again_stores_it_once(participant, installation)
        assert participant.client.get("/health/").status_code == 200


def upload_zip(api, size):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as images:
        for number in range(50):
            images.writestr(f"{number % 2}/{number}.png", png(np.zeros((2, 2), np.uint8)))
        images.writestr("padding", bytes(size - archive.tell()))
    return api.post("uploads/", data={"project": 1}, files={"file": ("a.zip", archive)})


def check_upload_is_refused_and_leaves_nothing(api, disk, size):
    before = set(disk.rglob("*"))
    assert "too little room" in upload_zip(api, size).json()["detail"]
    assert set(disk.rglob("*")) <= before


@pytest.mark.parametrize("temporary_files", ["on the same disk", "elsewhere"])
def test_an_upload_never_takes_the_room_for_answers(small_disk, lsat, temporary_files):
    needs_room_twice = temporary_files == "on the same disk"
    settings = {"TMPDIR": str(small_disk)} if needs_room_twice else {}
    installation = Installation(small_disk / "home", **settings)
    installation.open_study(STUDY.format(bundle=lsat), "load")
    with installation.serve() as server:
        api = new_api_client(installation, server)
        free = shutil.disk_usage(small_disk).free
        check_upload_is_refused_and_leaves_nothing(api, small_disk, free + 2 * MIB)
        check_upload_is_refused_and_leaves_nothing(api, small_disk, free - MIB // 2)
        fits_once = free * 2 // 3
        if needs_room_twice:
            check_upload_is_refused_and_leaves_nothing(api, small_disk, fits_once)
        else:
            reply = upload_zip(api, fits_once)
            assert reply.status_code == 201, reply.text
        assert len(Crowd(server.port).run(["/s/load/"]).acknowledged) == 24
