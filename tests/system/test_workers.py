"""Trainings outlast their workers and their broker."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import boto3
import psycopg

from benchmarks.servers import Installation, Service, free_port, postgresql, wait_for
from tests.support import TINY
from tests.system.clients import new_api_client
from tests.system.marks import needs_servers

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
ENDLESS = {"bnn": {"burn_in": 10**7}}
LONGEST_WAIT = 240  # seconds


class Researcher:
    """Has uploaded a table to a new project, and trains models on it through the API."""

    def __init__(self, api, table):
        self.api = api
        self.project = api.post("projects/", json={"name": "Lab"}).json()["id"]
        files = {"file": (table.name, table.read_bytes())}
        reply = api.post("uploads/", data={"project": self.project}, files=files)
        assert reply.status_code == 201, reply.text
        self.upload = reply.json()["id"]

    def train(self, target="target", **recipe):
        """Returns the job's id."""
        recipe["target"] = target
        order = {"project": self.project, "upload": self.upload, "recipe": recipe}
        return self.api.post("jobs/", json=order).json()["id"]

    def job(self, job_id):
        return self.api.get(f"jobs/{job_id}/").json()

    def wait_until(self, job_id, condition):
        """Asks seldom, since a worker gives way to a busy server."""

        def holds():
            time.sleep(0.2)
            return condition(self.job(job_id))

        wait_for(holds, LONGEST_WAIT)

    def wait_for_status(self, job_id, status):
        self.wait_until(job_id, lambda job: job["status"] == status)

    def card_of(self, job_id):
        bundle = self.job(job_id)["bundle"]
        return self.api.get(f"bundles/{bundle}/card/").json()


def holds_file(folder, name):
    """Unlike `Path.rglob`, this bears folders that vanish while it looks."""
    return any(name in names for _, _, names in os.walk(folder))


def test_a_worker_outlives_its_brokers_file_and_a_killed_ones_files_go(tmp_path, patients):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    installation = Installation(tmp_path / "home", TMPDIR=str(temporary), JOB_SILENCE="3")
    with installation.serve() as server:
        researcher = Researcher(new_api_client(installation, server), patients)
        with installation.worker():
            researcher.wait_for_status(researcher.train(target="no such column"), "failed")
            (installation.home / "broker.sqlite3").unlink()
            endless = researcher.train(**ENDLESS)
            researcher.wait_for_status(endless, "running")
            wait_for(lambda: holds_file(temporary, patients.name))
        wait_for(lambda: not holds_file(temporary, patients.name))


@contextmanager
def s3_bucket():
    """Gives the settings for storing files in it."""
    port = free_port()
    with Service([sys.executable, "-m", "moto.server", "-p", port], port, **QUIET) as s3:
        client = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=s3.url,
            aws_access_key_id="test",
            aws_secret_access_key="test",
        )
        client.create_bucket(Bucket="files")
        yield {
            "S3_BUCKET": "files",
            "S3_ENDPOINT_URL": s3.url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


def redis_server():
    """Not yet started."""
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    return Service(command, port, **QUIET)


def trainings_in(database):
    """The status and attempt of each, oldest first."""
    with psycopg.connect(database.url) as connection:
        query = "SELECT status, attempt FROM surveys_job WHERE queue = 'gpu' ORDER BY id"
        return connection.execute(query).fetchall()


def wait_until_first_is_restarted(database):
    def is_restarted():
        time.sleep(0.2)
        ((status, attempt),) = trainings_in(database)
        return status == "queued" or attempt == 2

    wait_for(is_restarted, LONGEST_WAIT)


@needs_servers
def test_workers_on_other_machines_outlast_a_broker_outage_and_a_kill(tmp_path, patients):
    """They share nothing but Redis, PostgreSQL and S3."""
    with postgresql() as database, s3_bucket() as storage:
        broker = redis_server()
        settings = storage | {
            "DATABASE_URL": database.url,
            "BROKER_URL": f"redis://127.0.0.1:{broker.port}",
            "JOB_SILENCE": "5",
            "OMP_NUM_THREADS": "1",
        }
        web = Installation(tmp_path / "web", **settings)
        first = Installation(tmp_path / "first", **settings)
        second = Installation(tmp_path / "second", **settings)
        with web.serve("--workers", 2) as server, first.worker() as doomed:
            researcher = Researcher(new_api_client(web, server), patients)
            long = researcher.train(vae={"steps": 250}, bnn={"thin": 120})  # outlasts JOB_SILENCE
            researcher.wait_until(long, lambda job: "broker can't be reached" in job["stage"])

            with broker:
                researcher.wait_until(long, lambda job: job["progress"] > 0)
                doomed.kill()
                assert researcher.api.get("bundles/").json()["count"] == 0

                with first.worker(), second.worker():
                    wait_until_first_is_restarted(database)
                    broker.kill()  # the workers must find it again by themselves
                    broker.start()
                    endless = researcher.train(**ENDLESS)
                    short = researcher.train(seed=1, **TINY)
                    researcher.wait_for_status(endless, "running")
                    researcher.api.post(f"jobs/{endless}/cancel/")
                    researcher.wait_for_status(long, "done")
                    researcher.wait_for_status(short, "done")
                    # While the workers live, so that a repeated message has time to do harm.
                    cards = [researcher.card_of(long), researcher.card_of(short)]

            assert all(card["sections"][0]["rows"] for card in cards)
            assert trainings_in(database) == [("done", 2), ("cancelled", 1), ("done", 1)]
    for machine in (web, first, second):
        assert not (machine.home / "files").exists()
