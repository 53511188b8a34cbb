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
from dataclasses import dataclass
from functools import partial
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
CONCEPTS = """
slug: fix
title: Fix
variants: {{a: [live-prediction]}}
blocks: [{{task: concepts, bundle: {bundle}}}]
"""
FILL = """
from random import Random
from surveys.domain.design import simulation, studies
copy = simulation.simulate(studies.find("load"), 100, "benchmark")
simulation.fill(copy, {people} - 100, Random(1))
for _ in range({studies}):
    studies.copy(studies.find("load"), "benchmark")
"""
# A command runs under this small process, since a child's peak starts from the size of its parent.
METER = """
import os, pathlib, subprocess, sys
peak_file, *command = sys.argv[1:]
_, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
pathlib.Path(peak_file).write_text(str(usage.ru_maxrss))
sys.exit(1 if status else 0)
"""
STUDY_PAGE = "/studies/load-simulated/"
RESEARCHER_PATHS = [
    "/",
    "/models/",
    "/bundles/1/",
    STUDY_PAGE,
    f"{STUDY_PAGE}design/",
    f"{STUDY_PAGE}items/",
    f"{STUDY_PAGE}preview/",
    f"{STUDY_PAGE}check/",
    f"{STUDY_PAGE}participants/",
    f"{STUDY_PAGE}participants/1/",
    f"{STUDY_PAGE}log/",
    f"{STUDY_PAGE}results/",
    "/api/studies/",
    "/api/bundles/1/items/?kind=total",
    f"/api{STUDY_PAGE}overview/",
    f"/api{STUDY_PAGE}participants/",
    f"/api{STUDY_PAGE}results/",
    f"/api{STUDY_PAGE}downloads/long.csv/",
]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None = None
    first_seconds: float | None = None  # of a page's first request

    def __str__(self):
        text = f"{self.seconds:.1f} s" if self.seconds >= 1 else f"{1000 * self.seconds:.0f} ms"
        if self.first_seconds and self.first_seconds > max(0.3, 1.5 * self.seconds):
            text += f" (first {self.first_seconds:.1f} s)"
        if self.megabytes:
            text += f", {self.megabytes:.0f} MB"
        return text


def seconds_for(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def random_table(rows):
    """Six correlated numbers, two categories, and a target whose noise varies."""
    rng = np.random.default_rng(rows)
    numbers = rng.normal(size=(rows, 6)) @ rng.normal(size=(6, 6))
    table = pd.DataFrame(numbers.round(2), columns=[f"x{index}" for index in range(6)])
    table["place"] = rng.choice(list("abcdefgh"), rows)
    table["sign"] = np.where(table["x0"] > 0, "up", "down")
    noise = rng.normal(size=rows) * (1 + table["x2"].abs())
    table["y"] = (table["x0"] * table["x1"] + noise).round(2)
    return table


def write_table(path, rows):
    random_table(rows).to_csv(path, index=False)
    return path


def write_images(folder, count):
    """Rectangles in two classes, of which one is a little taller."""
    rng = np.random.default_rng(count)
    for index in range(count):
        label = index % 2
        top, left = rng.integers(0, 8, 2)
        height = 4 + label + rng.integers(3)
        pixels = np.zeros((16, 16), np.uint8)
        pixels[top : top + height, left : left + 5] = 255
        class_folder = folder / str(label)
        class_folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(class_folder / f"{index}.png")
    return folder


def fill(site, bundle, scale):
    """1,000 participants x 24 questions among 10 studies, times the scale."""
    site.open_study(STUDY.format(bundle=bundle), "load")
    site.python(FILL.format(people=1000 * scale, studies=10 * scale - 2))


def command_cost(site, *arguments):
    peak_file = site.home.parent / "peak"
    run = partial(
        subprocess.run,
        [sys.executable, "-c", METER, peak_file, *site.command(*arguments)],
        env=site.env,
        check=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    seconds = seconds_for(run)
    peak_kilobytes = int(peak_file.read_text())
    return Cost(seconds, peak_kilobytes / 1024)


def training_commands(site, folder, scale):
    cost = partial(command_cost, site)
    table = write_table(folder / "t.csv", 20_000 * scale)
    options = ["--target", "y", "--out", folder / "bundle"]
    yield "`explain`, 20,000 rows", cost("explain", table, *options)

    images = write_images(folder / "images", 1000 * scale)
    yield "`explain`, 1,000 images", cost("explain", images, "--out", folder / "image-bundle")

    table = write_table(folder / "c.csv", 2000 * scale)
    options = ["--target", "y", "--attributes", "sign,place", "--out", folder / "concept-bundle"]
    yield "`concepts`, 2,000 rows", cost("concepts", table, *options)


def study_commands(site, folder, scale):
    cost = partial(command_cost, site, "study")
    study_file = folder / "sets.yaml"
    text = STUDY.format(bundle=folder / "bundle").replace("load", "sets")
    study_file.write_text(f"{text}question_sets: {2 * scale}")
    yield "`study create`, 48 questions", cost("create", study_file)
    yield "`study open`, 48 questions", cost("open", "sets")

    options = ["--table", "stimuli", "--out", folder / "stimuli.csv"]
    yield "The stimuli of 48 questions", cost("export", "sets", *options)
    yield "`study list`, 10 studies", cost("list")
    yield "`study simulate`, 100 people", cost("simulate", "load", "--participants", 100 * scale)
    for form in ["csv", "parquet", "xlsx", "zip"]:
        export = cost("export", "load-simulated", "--out", folder / f"answers.{form}")
        yield f"`study export` as {form}, 24,000 answers", export


def commands(folder, scale):
    site = Installation(folder / "home")
    yield from training_commands(site, folder, scale)
    fill(site, folder / "bundle", scale)
    yield from study_commands(site, folder, scale)

    cost = partial(command_cost, site)
    report = cost("analyze", folder / "answers.csv", "--out", folder / "report.html")
    yield "`analyze` with a report, 24,000 answers", report
    yield "`power`, 100 a variant", cost("power", "--participants", 100 * scale)

    backup = folder / "backup.zip"
    empty_site = Installation(folder / "other")
    yield "`backup`, 26,400 answers", cost("backup", backup)
    yield "`restore`, 26,400 answers", command_cost(empty_site, "restore", backup)
    yield "`--help`", cost("--help")


def request_cost(server, request):
    times = [seconds_for(lambda: request().raise_for_status()) for _ in range(4)]
    first, *later = times
    return Cost(statistics.median(later), server.web_megabytes(), first)


class Participant:
    """Has got past consent and instructions, and sends the same fields with every form."""

    def __init__(self, client, link, **fields):
        self.client = client
        self.fields = {"agree": 1} | fields
        self.page = client.get(link)
        for _ in range(3):
            self.send()

    def send(self):
        form = dict(HIDDEN.findall(self.page.text)) | self.fields
        self.page = self.client.post(self.page.url, data=form)
        return self.page


def log_in(client):
    form = dict(HIDDEN.findall(client.get("/login/").text))
    client.post("/login/", data=form | {"username": "ada", "password": PASSWORD})


def open_concept_study(site, table, bundle):
    columns = ["--target", "y", "--attributes", "sign,place"]
    training = ["--setup", "sequential-svm", "--epochs", 1]
    site.run("concepts", table, "--out", bundle, *columns, *training)
    site.open_study(CONCEPTS.format(bundle=bundle), "fix")


def pages(folder, scale):
    table = write_table(folder / "t.csv", 2000 * scale)
    explainers.explain(table, folder / "bundle", target="y")
    site = Installation(folder / "home")
    fill(site, folder / "bundle", scale)
    open_concept_study(site, table, folder / "concepts")
    headers = {"Authorization": f"Bearer {site.account(PASSWORD)}"}
    with (
        site.serve() as server,
        httpx.Client(
            base_url=server.url, headers=headers, timeout=300, follow_redirects=True
        ) as client,
    ):
        cost = partial(request_cost, server)
        answering = Participant(client, "/s/load/", answer=0)
        yield "Participant: an answer and the next page", cost(answering.send)
        correcting = Participant(client, "/s/fix/")
        yield "Participant: a concept question and the next", cost(correcting.send)

        log_in(client)
        for path in RESEARCHER_PATHS:
            label = path.replace("load-simulated", "…")
            yield f"`{label}`", cost(partial(client.get, path))
        files = {"file": (table.name, table.read_bytes())}
        upload = partial(client.post, "/api/uploads/", data={"project": 1}, files=files)
        yield "`/api/uploads/`, 2,000 rows", cost(upload)


def call_cost(action):
    """Of a second call, once the first has loaded what it needs."""
    action()
    return Cost(seconds_for(action))


def random_answers(participants):
    """To 24 questions each. Both people and items differ in their chance of a right answer."""
    person, item = np.indices((participants, 24)).reshape(2, -1)
    chance = 0.4 + item / 100 + person % 7 / 30
    correct = np.random.default_rng(0).random(len(item)) < chance
    return pd.DataFrame(
        {"participant": person, "variant": person % 2, "item": item, "correct": correct}
    )


def python(folder, scale):
    rows = random_table(10_000 * scale)
    bundle = folder / "bundle"
    run = explainers.explain(rows[: 2000 * scale], bundle, target="y")
    yield "`run.uncertainty`, 10,000 rows", call_cost(lambda: run.uncertainty(rows))
    loading = call_cost(lambda: explainers.load(bundle).shown("clue", "total"))
    yield "`load` and `shown`, 2,000 rows", loading

    answers = random_answers(1000 * scale)
    yield "`analysis.compare`, 24,000 answers", call_cost(lambda: analysis.compare(answers))
    analyzing = call_cost(lambda: analysis.analyze(answers).to_dict())
    yield "`analysis.analyze(...).to_dict()`, 24,000 answers", analyzing


def print_rows(measure):
    """`measure` takes a folder and a scale, and yields each feature's label and cost."""
    with tempfile.TemporaryDirectory() as usual, tempfile.TemporaryDirectory() as large:
        usual_costs = dict(measure(Path(usual), 1))
        for label, cost in measure(Path(large), 10):
            print(f"| {label} | {usual_costs[label]} | {cost} |", flush=True)


def print_largest():
    """A million rows to train on, and a million answers to export."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        site = Installation(folder / "home")
        table = write_table(folder / "t.csv", 1_000_000)
        bundle = folder / "bundle"
        training = command_cost(site, "explain", table, "--target", "y", "--out", bundle)
        print("`explain`, a million rows:", training)

        fill(site, bundle, 1)
        print(site.python(multiply(10**6)), "answers")
        out = folder / "answers.csv"
        export = command_cost(site, "study", "export", "load-simulated", "--out", out)
        print("`study export`:", export)


PARTS = {
    "commands": partial(print_rows, commands),
    "pages": partial(print_rows, pages),
    "python": partial(print_rows, python),
    "largest": print_largest,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
