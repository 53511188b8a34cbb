"""Every feature through each interface, at its usual size and at ten times that.

    python -m benchmarks.features [commands|pages|python|largest]

A command's memory is its process's peak. A page's is the web process's peak so far, and its time
is the median of three requests after a first one, which is the one to wait for any job.
No input here was used for tuning.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
from PIL import Image

import analysis
import explainers
from benchmarks.crowd import HIDDEN, STUDY
from benchmarks.servers import Installation
from benchmarks.serving import multiply

PASSWORD = "only for a benchmark"
CONCEPTS = (
    "slug: fix\ntitle: Fix\nvariants: {{a: [live-prediction]}}\nblocks: "
    "[{{task: concepts, bundle: {}}}]"
)
FILL = """
from random import Random
from surveys.domain.design import simulation, studies
copy = simulation.simulate(studies.find("load"), 100, "benchmark")
simulation.fill(copy, {people} - 100, Random(1))
for _ in range({studies}):
    studies.copy(studies.find("load"), "benchmark")
"""


def table(rows):
    rng = np.random.default_rng(rows)
    numbers = rng.normal(size=(rows, 6)) @ rng.normal(size=(6, 6))
    frame = pd.DataFrame(numbers.round(2), columns=[f"x{i}" for i in range(6)])
    frame = frame.assign(
        place=rng.choice(list("abcdefgh"), rows), sign=np.where(frame["x0"] > 0, "up", "down")
    )
    return frame.assign(
        y=(frame["x0"] * frame["x1"] + rng.normal(size=rows) * (1 + frame["x2"].abs())).round(2)
    )


def images(folder, count):
    rng = np.random.default_rng(count)
    for i in range(count):
        pixels, (top, left) = np.zeros((16, 16), np.uint8), rng.integers(0, 8, 2)
        pixels[top : top + 4 + i % 2 + rng.integers(3), left : left + 5] = 255
        (folder / str(i % 2)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / str(i % 2) / f"{i}.png")
    return folder


def command(installation, *arguments):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    began = time.perf_counter()
    # Through a small process, since a child's peak starts from the size of its parent.
    meter = (
        "import os, subprocess, sys; p = subprocess.Popen(sys.argv[2:]); _, s, u = "
        "os.wait4(p.pid, 0); open(sys.argv[1], 'w').write(str(u.ru_maxrss)); sys.exit(s != 0)"
    )
    peak = installation.home.parent / "peak"
    subprocess.run(
        [sys.executable, "-c", meter, peak, *installation.command(*arguments)],
        env=installation.env,
        check=True,
        **quiet,
    )
    return time.perf_counter() - began, int(peak.read_text()) / 1024


def filled(folder, bundle, scale):
    """1,000 participants x 24 questions among 10 studies, times the scale."""
    site = Installation(folder / "home")
    site.open_study(STUDY.format(bundle=bundle), "load")
    site.python(FILL.format(people=1000 * scale, studies=10 * scale - 2))
    return site


def commands(folder, scale):
    site, out = Installation(folder / "home"), folder / "bundle"
    table(20_000 * scale).to_csv(folder / "t.csv", index=False)
    yield (
        "`explain`, 20,000 rows",
        command(site, "explain", folder / "t.csv", "--target", "y", "--out", out),
    )
    yield (
        "`explain`, 1,000 images",
        command(site, "explain", images(folder / "i", 1000 * scale), "--out", folder / "b2"),
    )
    table(2000 * scale).to_csv(folder / "c.csv", index=False)
    options = ["--target", "y", "--attributes", "sign,place", "--out", folder / "b3"]
    yield "`concepts`, 2,000 rows", command(site, "concepts", folder / "c.csv", *options)
    filled(folder, out, scale)
    (folder / "s.yaml").write_text(
        STUDY.format(bundle=out).replace("load", "sets") + f"question_sets: {2 * scale}"
    )
    yield "`study create`, 48 questions", command(site, "study", "create", folder / "s.yaml")
    yield "`study open`, 48 questions", command(site, "study", "open", "sets")
    stimuli = ["--table", "stimuli", "--out", folder / "stimuli.csv"]
    yield "The stimuli of 48 questions", command(site, "study", "export", "sets", *stimuli)
    yield "`study list`, 10 studies", command(site, "study", "list")
    yield (
        "`study simulate`, 100 people",
        command(site, "study", "simulate", "load", "--participants", 100 * scale),
    )
    for form in ["csv", "parquet", "xlsx", "zip"]:
        yield (
            f"`study export` as {form}, 24,000 answers",
            command(site, "study", "export", "load-simulated", "--out", folder / f"a.{form}"),
        )
    yield (
        "`analyze` with a report, 24,000 answers",
        command(site, "analyze", folder / "a.csv", "--out", folder / "r.html"),
    )
    yield "`power`, 100 a variant", command(site, "power", "--participants", 100 * scale)
    yield "`backup`, 26,400 answers", command(site, "backup", folder / "backup.zip")
    yield (
        "`restore`, 26,400 answers",
        command(Installation(folder / "other"), "restore", folder / "backup.zip"),
    )
    yield "`--help`", command(site, "--help")


def pages(folder, scale):
    table(2000 * scale).to_csv(folder / "t.csv", index=False)
    explainers.explain(folder / "t.csv", folder / "bundle", target="y")
    site = filled(folder, folder / "bundle", scale)
    options = [
        "--target",
        "y",
        "--attributes",
        "sign,place",
        "--setup",
        "sequential-svm",
        "--epochs",
        1,
    ]
    site.run("concepts", folder / "t.csv", "--out", folder / "concepts", *options)
    site.open_study(CONCEPTS.format(folder / "concepts"), "fix")
    headers = {"Authorization": f"Bearer {site.account(PASSWORD)}"}
    with (
        site.serve() as server,
        httpx.Client(
            base_url=server.url, headers=headers, timeout=300, follow_redirects=True
        ) as client,
    ):

        def timed(request):
            times = []
            for _ in range(4):
                began = time.perf_counter()
                request().raise_for_status()
                times.append(time.perf_counter() - began)
            return statistics.median(times[1:]), server.web_megabytes(), times[0]

        def walker(link, **fields):
            page = client.get(link)

            def send():
                nonlocal page
                page = client.post(
                    page.url, data=dict(HIDDEN.findall(page.text)) | {"agree": 1} | fields
                )
                return page

            return [send() for _ in range(3)] and send

        yield "Participant: an answer and the next page", timed(walker("/s/load/", answer=0))
        yield "Participant: a concept question and the next", timed(walker("/s/fix/"))
        form = dict(HIDDEN.findall(client.get("/login/").text))
        client.post("/login/", data=form | {"username": "ada", "password": PASSWORD})
        study = "/studies/load-simulated/"
        tabs = [
            "",
            "design/",
            "items/",
            "preview/",
            "check/",
            "participants/",
            "participants/1/",
            "log/",
            "results/",
        ]
        routes = [
            "studies/",
            "bundles/1/items/?kind=total",
            *(
                study[1:] + end
                for end in ["overview/", "participants/", "results/", "downloads/long.csv/"]
            ),
        ]
        for path in [
            "/",
            "/models/",
            "/bundles/1/",
            *(study + tab for tab in tabs),
            *(f"/api/{route}" for route in routes),
        ]:
            yield (
                f"`{path.replace('load-simulated', '…')}`",
                timed(lambda path=path: client.get(path)),
            )
        file = {
            "data": {"project": 1},
            "files": {"file": ("t.csv", (folder / "t.csv").read_bytes())},
        }
        yield "`/api/uploads/`, 2,000 rows", timed(lambda: client.post("/api/uploads/", **file))


def python(folder, scale):
    def timed(action):
        action()
        began = time.perf_counter()
        action()
        return (time.perf_counter() - began,)

    rows = table(10_000 * scale)
    run = explainers.explain(rows[: 2000 * scale], folder / "bundle", target="y")
    yield "`run.uncertainty`, 10,000 rows", timed(lambda: run.uncertainty(rows))
    yield (
        "`load` and `shown`, 2,000 rows",
        timed(lambda: explainers.load(folder / "bundle").shown("clue", "total")),
    )
    person, item = np.indices((1000 * scale, 24)).reshape(2, -1)
    correct = np.random.default_rng(0).random(len(item)) < 0.4 + item / 100 + person % 7 / 30
    answers = pd.DataFrame(
        {"participant": person, "variant": person % 2, "item": item, "correct": correct}
    )
    yield "`analysis.compare`, 24,000 answers", timed(lambda: analysis.compare(answers))
    yield (
        "`analysis.analyze(...).to_dict()`, 24,000 answers",
        timed(lambda: analysis.analyze(answers).to_dict()),
    )


def cell(seconds, megabytes=None, first=None):
    text = f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"
    return (
        text
        + (f" (first {first:.1f} s)" if first and first > max(0.3, 1.5 * seconds) else "")
        + (f", {megabytes:.0f} MB" if megabytes else "")
    )


def largest(folder):
    """A million rows to train on, and a million answers to export."""
    table(1_000_000).to_csv(folder / "t.csv", index=False)
    site = Installation(folder / "home")
    print(
        "`explain`, a million rows:",
        cell(
            *command(site, "explain", folder / "t.csv", "--target", "y", "--out", folder / "bundle")
        ),
    )
    print(filled(folder, folder / "bundle", 1).python(multiply(10**6)), "answers")
    print(
        "`study export`:",
        cell(*command(site, "study", "export", "load-simulated", "--out", folder / "a.csv")),
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["commands", "pages", "python", "largest"]:
        with tempfile.TemporaryDirectory() as usual, tempfile.TemporaryDirectory() as large:
            if part == "largest":
                largest(Path(large))
                continue
            measure = {"commands": commands, "pages": pages, "python": python}[part]
            small = dict(measure(Path(usual), 1))
            for name, found in measure(Path(large), 10):
                print(f"| {name} | {cell(*small[name])} | {cell(*found)} |", flush=True)
