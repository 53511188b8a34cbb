"""From a large table of items to an open study, and from many decisions to their report.

    python -m benchmarks.tables

Each runs at a tenth of its size too. A command's memory is its process's peak.
"""

import json
import shutil
import tempfile
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import yaml
from PIL import Image

from benchmarks.features import PASSWORD, command_cost, seconds_for
from benchmarks.servers import Installation

STUDY = """
slug: large
title: Large
variants: {{alone: [], advice: [prediction], explained: [prediction, confidence, why]}}
blocks:
  - {{task: decision, items: {items}, show: [item], truth: truth, stages: [alone, advised]}}
"""
WORDS = np.array(["hazy", "amber", "crisp", "flat", "malty", "sour", "thin", "rich", "bitter"])


def outputs(count, rng):
    truth = rng.integers(2, size=count)
    prediction = truth ^ (rng.random(count) < 0.2)
    classes = np.array(["bad", "good"])
    confidence = rng.uniform(0.5, 1, count).round(3)
    columns = {"truth": classes[truth], "prediction": classes[prediction], "confidence": confidence}
    return pd.DataFrame(columns)


def write_texts(folder, count, rng):
    """Of 80 words each, with a weight on every eighth."""
    texts = []
    spans = []
    for words in rng.choice(WORDS, (count, 80)):
        ends = np.cumsum(np.char.str_len(words) + 1) - 1
        marked = zip(words[::8], ends[::8].tolist(), rng.normal(size=10).round(3), strict=True)
        texts.append(" ".join(words))
        spans.append(json.dumps([[end - len(word), end, weight] for word, end, weight in marked]))
    outputs(count, rng).assign(item=texts, why=spans).to_csv(folder / "texts.csv", index=False)
    return folder / "texts.csv"


def write_photos(folder, count, rng):
    """JPEGs of 800 x 600 pixels and about 150 kB, each with a heatmap of 14 x 14."""
    inside = folder / "photos"
    inside.mkdir()
    for number in range(count):
        blotches = Image.fromarray(rng.integers(256, size=(90, 120, 3), dtype=np.uint8))
        blotches.resize((800, 600)).save(inside / f"{number}.jpg")
        np.save(inside / f"{number}.npy", rng.random((14, 14), np.float32))
    names = pd.Series(range(count)).astype(str)
    table = outputs(count, rng).assign(item=names + ".jpg", why=names + ".npy")
    table.to_csv(inside / "photos.csv", index=False)
    return Path(shutil.make_archive(inside, "zip", inside))


def by_command(folder, path):
    site = Installation(folder / "command")
    site.account(PASSWORD)  # sets the home up
    (folder / "study.yaml").write_text(STUDY.format(items=path))
    creating = command_cost(site, "study", "create", folder / "study.yaml")
    return f"`study create` {creating}, `study open` {command_cost(site, 'study', 'open', 'large')}"


def by_api(folder, path):
    site = Installation(folder / "api")
    headers = {"Authorization": f"Bearer {site.account(PASSWORD)}"}
    with (
        site.serve() as server,
        httpx.Client(base_url=server.url, headers=headers, timeout=600) as client,
    ):
        project = client.post("/api/projects/", json={"name": "Large"}).json()["id"]

        def upload_and_open():
            with path.open("rb") as file:
                sent = {"data": {"project": project}, "files": {"file": file}}
                table = client.post("/api/bundles/tables/", **sent).raise_for_status().json()
            spec = yaml.safe_load(STUDY.format(items=table["reference"]))
            client.post("/api/studies/", json={"project": project, "spec": spec}).raise_for_status()
            client.post("/api/studies/large/open/").raise_for_status()

        seconds = seconds_for(upload_and_open)
        return f"API {seconds:.0f} s, {server.most_megabytes():.0f} MB"


def reporting(folder, people):
    site = Installation(folder / "command")
    site.run("study", "simulate", "large", "--participants", people)
    answers = folder / "answers.csv"
    export = command_cost(site, "study", "export", "large-simulated", "--out", answers)
    report = command_cost(site, "analyze", answers, "--out", folder / "report.html")
    return f"{20 * people:,} decisions: `study export` {export}, `analyze` {report}"


if __name__ == "__main__":
    for write, full in [(write_texts, 100_000), (write_photos, 5000)]:
        for count in [full // 10, full]:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                path = write(folder, count, np.random.default_rng(0))
                size = f"{path.name}, {count:,} items, {path.stat().st_size / 1e6:.0f} MB"
                print(f"{size}: {by_command(folder, path)}; {by_api(folder, path)}", flush=True)
                if write is write_texts:
                    print(reporting(folder, count // 50), flush=True)
