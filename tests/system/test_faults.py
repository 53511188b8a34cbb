import io
import shutil
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import boto3
import httpx
import pytest

from benchmarks.crowd import HIDDEN, STUDY, Crowd
from benchmarks.servers import (
    Installation,
    Service,
    free_port,
    postgres_programs,
    postgresql,
    wait_for,
)
from benchmarks.serving import installed, under_kills
from tests.support import PASSWORD, TINY

needs_servers = pytest.mark.skipif(
    not (postgres_programs() and shutil.which("redis-server")),
    reason="PostgreSQL or Redis is not installed",
)


def test_kills_under_load_lose_and_repeat_nothing(lsat):
    with installed(lsat) as ours:
        people = under_kills(ours, 4)
        assert people.errors and len(people.acknowledged) >= 720 and people.mismatches(ours) == 0


def at_a_question(url):
    client = httpx.Client(base_url=url, follow_redirects=True, timeout=30)
    page = client.get("/s/load/")
    while 'name="answer"' not in page.text:
        page = send(client, page)
    return client, page


def send(client, page, **fields):
    return client.post(page.url, data=dict(HIDDEN.findall(page.text)) | {"agree": 1} | fields)


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small disk can't be mounted")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk(small_disk, lsat):
    ours = Installation(small_disk)
    ours.open_study(STUDY.format(bundle=lsat), "load")
    with ours.serve() as server:
        client, page = at_a_question(server.url)
        with pytest.raises(OSError, match="No space"):
            (small_disk / "filler").write_bytes(bytes(2**24))
        page = send(client, page, answer=1)
        assert page.status_code == 503 and "Try again" in page.text
        health = client.get("/health/")
        assert (health.status_code, health.json().get("disk")) == (503, "full")
        (small_disk / "filler").unlink()
        assert "Page 4 of" in send(client, page).text
        assert client.get("/health/").json() == {"database": "ok", "disk": "ok"}
    stored = ours.python("print(*models.Answer.objects.values_list('answer', flat=True))")
    assert stored == "uncertain"


def api_of(site, server):
    headers = {"Authorization": f"Bearer {site.account(PASSWORD)}"}
    return httpx.Client(base_url=f"{server.url}/api/", headers=headers, timeout=60)


@pytest.mark.parametrize("temporary_files", ["on the same disk", "elsewhere"])
def test_an_upload_never_takes_the_room_for_answers(small_disk, lsat, temporary_files):
    settings = {"TMPDIR": str(small_disk)} if temporary_files == "on the same disk" else {}
    ours = Installation(small_disk / "home", **settings)
    ours.open_study(STUDY.format(bundle=lsat), "load")
    with ours.serve() as server:
        api = api_of(ours, server)
        before = set(small_disk.rglob("*"))
        free = shutil.disk_usage(small_disk).free
        for size in [free + 2**21, free - 2**19, free * 2 // 3]:
            archive = io.BytesIO()
            with zipfile.ZipFile(archive, "w") as images:
                images.writestr("a.png", bytes(size))
            reply = api.post("uploads/", data={"project": 1}, files={"file": ("a.zip", archive)})
            if size < free - 2**20 and not settings:
                assert reply.status_code == 201
            else:
                assert "too little room" in reply.json()["detail"]
                assert set(small_disk.rglob("*")) <= before
        assert len(Crowd(server.port).run(["/s/load/"]).acknowledged) == 24


def test_a_worker_outlives_its_brokers_file_and_clears_up_after_a_killed_one(tmp_path, patients):
    (temporary := tmp_path / "temporary").mkdir()
    ours = Installation(tmp_path / "home", TMPDIR=str(temporary), JOB_SILENCE="3")
    with ours.serve() as server:
        api = api_of(ours, server)
        project = api.post("projects/", json={"name": "Lab"}).json()["id"]
        files = {"file": ("patients.csv", patients.read_bytes())}
        upload = api.post("uploads/", data={"project": project}, files=files).json()["id"]

        def start(**recipe):
            job = {"project": project, "upload": upload, "recipe": recipe}
            return f"jobs/{api.post('jobs/', json=job).json()['id']}/"

        with ours.worker():
            failing = start(target="no such column")
            wait_for(lambda: api.get(failing).json()["status"] == "failed")
            (ours.home / "broker.sqlite3").unlink()
            start(target="target", bnn={"burn_in": 10**7})
            wait_for(lambda: list(temporary.rglob("patients.csv")), 30)
        wait_for(lambda: not list(temporary.rglob("patients.csv")), 30)


@needs_servers
def test_the_database_stops(lsat):
    with (
        postgresql() as database,
        installed(lsat, DATABASE_URL=database.url) as ours,
        ours.serve() as server,
    ):
        client, page = at_a_question(server.url)
        database.kill()
        page = send(client, page, answer=1)
        assert (
            page.status_code == client.get("/health/").status_code == 503
            and "Try again" in page.text
        )
        database.start()
        wait_for(database.ready)
        assert "Page 4 of" in send(client, page).text and client.get("/health/").status_code == 200
        assert (
            ours.python("print(*models.Answer.objects.values_list('answer', flat=True))")
            == "uncertain"
        )


@needs_servers
def test_a_live_backup_moves_from_sqlite_to_postgresql(lsat, tmp_path):
    with (
        installed(lsat) as ours,
        ours.serve() as server,
        ThreadPoolExecutor() as pool,
        postgresql() as database,
    ):
        people = Crowd(server.port, pause=0.1)
        walking = pool.submit(people.run, ["/s/load/"] * 10)
        before = len(wait_for(lambda: people.acknowledged))
        ours.run("backup", tmp_path / "live.zip")
        walking.result()
        ours.run("backup", tmp_path / "final.zip")

        live = Installation(tmp_path / "live")
        live.run("restore", tmp_path / "live.zip")
        counts = (
            "print(models.Answer.objects.count(), sum(max(p.moves - 2, 0) for p in "
            "models.Participant.objects.all()))"
        )
        answers, moves = map(int, live.python(counts).split())
        assert answers == moves >= before  # one consistent moment
        with pytest.raises(RuntimeError, match="isn't empty"):
            live.run("restore", tmp_path / "final.zip")

        moved = Installation(tmp_path / "moved", DATABASE_URL=database.url)
        moved.run("restore", tmp_path / "final.zip")
        for name, installation in {"a.csv": ours, "b.csv": moved}.items():
            installation.run("study", "export", "load", "--table", "wide", "--out", tmp_path / name)
        assert (tmp_path / "a.csv").read_text() == (
            tmp_path / "b.csv"
        ).read_text() and people.mismatches(moved) == 0
        moved.run("study", "simulate", "load")  # which needs the bundle's file, and fresh ids


@needs_servers
def test_workers_on_other_machines(tmp_path, patients):
    """Over Redis, PostgreSQL and S3, with a broker outage and a worker killed mid-job."""
    ports, quiet = (
        [free_port(), free_port()],
        {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL},
    )
    broker = Service(
        ["redis-server", "--bind", "127.0.0.1", "--port", ports[0], "--save", ""], ports[0], **quiet
    )
    keys = {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
    }
    with (
        postgresql() as database,
        Service([sys.executable, "-m", "moto.server", "-p", ports[1]], ports[1], **quiet) as s3,
    ):
        boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=s3.url,
            aws_access_key_id="test",
            aws_secret_access_key="test",
        ).create_bucket(Bucket="files")
        shared = keys | {
            "DATABASE_URL": database.url,
            "BROKER_URL": f"redis://127.0.0.1:{ports[0]}",
            "JOB_SILENCE": "5",
        }
        shared |= {
            "S3_BUCKET": "files",
            "S3_ENDPOINT_URL": s3.url,
            "OMP_NUM_THREADS": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        web, one, two = (Installation(tmp_path / name, **shared) for name in ["web", "one", "two"])
        with web.serve("--workers", 2) as server:
            api = api_of(web, server)
            project = api.post("projects/", json={"name": "Lab"}).json()["id"]
            upload = api.post(
                "uploads/",
                data={"project": project},
                files={"file": ("p.csv", patients.read_bytes())},
            ).json()["id"]

            def start(**recipe):
                return api.post(
                    "jobs/",
                    json={
                        "project": project,
                        "upload": upload,
                        "recipe": {"target": "target"} | recipe,
                    },
                ).json()["id"]

            def job(number):
                return api.get(f"jobs/{number}/").json()

            long = start(vae={"steps": 250}, bnn={"thin": 120})  # longer than JOB_SILENCE
            assert "broker can't be reached" in job(long)["stage"]
            with broker, one.worker() as doomed:
                wait_for(lambda: job(long)["progress"] > 0)
                doomed.kill()
                assert api.get("bundles/").json()["count"] == 0
                with one.worker(), two.worker():
                    wait_for(
                        lambda: (
                            job(long)["status"] == "queued"
                            or web.python("print(models.Job.objects.get().attempt)") == "2"
                        )
                    )
                    broker.kill()  # the workers must find it again by themselves
                    broker.start()
                    endless, short = start(bnn={"burn_in": 10**7}), start(seed=1, **TINY)
                    wait_for(lambda: job(endless)["status"] == "running")
                    api.post(f"jobs/{endless}/cancel/")
                    wait_for(lambda: job(long)["bundle"] and job(short)["bundle"], 120)
                    time.sleep(1)
            for number in (long, short):
                assert api.get(f"bundles/{job(number)['bundle']}/card/").json()["sections"][0][
                    "rows"
                ]
            states = web.python(
                "print(list(models.Job.objects.order_by('pk').values_list('status', 'attempt')))"
            )
            assert states == "[('done', 2), ('cancelled', 1), ('done', 1)]"
    assert not any((home.home / "files").exists() for home in (web, one, two))
