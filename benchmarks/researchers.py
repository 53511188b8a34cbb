"""What participants wait while researchers fetch the heaviest things, and the server's memory.

    python -m benchmarks.researchers BUNDLE [STORED_PARTICIPANTS]

BUNDLE comes from `explain lsat`. A hundred people answer, each once a second. Beside them four
researchers ask for one thing after another with no pause. The answers keep changing, so no result
can be reused. Each round lasts a minute.
"""

import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import pandas as pd

from benchmarks.crowd import HIDDEN, Crowd
from benchmarks.servers import postgresql
from benchmarks.serving import installed, multiply

PASSWORD = "only for a benchmark"
ANSWERING = 100
WALK = 27  # seconds that one person takes
WALKS = 2
STUDY = "/api/studies/load"


def large_table(path):
    """About 100 MB."""
    numbers = np.random.default_rng(0).normal(size=(500_000, 25)).round(4)
    pd.DataFrame(numbers).add_prefix("x").to_csv(path, index=False)
    return path


def upload(client, table):
    with table.open("rb") as file:
        return client.post("/api/uploads/", data={"project": 1}, files={"file": file})


def power(client, table):
    assumptions = {"questions": 200, "participants": 400, "treated": random.uniform(0.62, 0.7)}
    return client.post("/api/power/", json=assumptions)


def simulate(client, table):
    return client.post(f"{STUDY}/simulate/", json={"participants": 2000})


def getting(address):
    return lambda client, table: client.get(address)


REQUESTS = {
    "results page": getting("/studies/load/results/"),
    "package.zip": getting(f"{STUDY}/downloads/package.zip/"),
    "long.xlsx": getting(f"{STUDY}/downloads/long.xlsx/"),
    "events.csv": getting(f"{STUDY}/downloads/events.csv/"),
    "power, 200 questions": power,
    "upload, 100 MB": upload,
    "simulate 2,000": simulate,
    "overview": getting("/studies/load/"),
    "participants": getting("/studies/load/participants/?q=nobody"),
    "wording form": getting("/studies/load/design/part/wording/"),
    "API reference": getting("/api/"),
}
ROUNDS = {
    "Nobody": [],
    "Results, power and two downloads": [
        "results page",
        "power, 200 questions",
        "package.zip",
        "long.xlsx",
    ],
    "An upload, a simulation, an export and results": [
        "upload, 100 MB",
        "simulate 2,000",
        "events.csv",
        "results page",
    ],
    "The heaviest pages that are no job": [
        "overview",
        "participants",
        "wording form",
        "API reference",
    ],
}


def research(url, token, name, table, until):
    """One researcher, in a process of their own. Returns how long each request took."""
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=url, headers=headers, timeout=900) as client:
        form = dict(HIDDEN.findall(client.get("/login/").text))
        client.post("/login/", data=form | {"username": "ada", "password": PASSWORD})
        times = []
        while time.time() < until:
            began = time.perf_counter()
            REQUESTS[name](client, table).raise_for_status()
            times.append(time.perf_counter() - began)
    return times


def one_round(server, token, names, table):
    until = time.time() + WALKS * (WALK + 3)
    with ProcessPoolExecutor(4) as pool:
        researchers = {
            name: pool.submit(research, server.url, token, name, table, until) for name in names
        }
        crowd = Crowd(server.port, pause=1)
        for _ in range(WALKS):
            crowd.run(["/s/load/"] * ANSWERING, over=3)
    return crowd, {name: future.result() for name, future in researchers.items()}


def measure(bundle, stored, database_url, table):
    with installed(bundle, DATABASE_URL=database_url) as ours, ours.serve() as server:
        token = ours.account(PASSWORD)
        Crowd(server.port).run(["/s/load/"] * 50)
        ours.python(multiply(24 * stored))
        for title, names in ROUNDS.items():
            crowd, times = one_round(server, token, names, table)
            print(
                f"{title}: p99 {crowd.p99:.0f} ms, slowest {1000 * max(crowd.latencies):.0f} ms, "
                f"{crowd.errors} errors; the web process's peak is {server.web_megabytes():.0f} MB"
            )
            for name, seconds in times.items():
                print(f"  {name}: {len(seconds)} in {statistics.median(seconds):.2f} s each")
            sys.stdout.flush()


if __name__ == "__main__":
    stored = int(sys.argv[2]) if len(sys.argv) > 2 else 10_000
    with tempfile.TemporaryDirectory() as folder, postgresql() as database:
        table = large_table(Path(folder) / "large.csv")
        for name, url in {"SQLite": "", "PostgreSQL": database.url}.items():
            print(name)
            measure(sys.argv[1], stored, url, table)
