"""MNIST: the bundled fours, sevens and nines with their blind spots, and the whole set."""

import gzip
import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pooch

from explainers.common.errors import InputError
from explainers.data.dataset import Dataset, Rows
from explainers.data.schema import Category, Picture

FILES = Path(__file__).parent / "files"
SPACE = Picture(height=28, width=28, channels=1, ink=True)
TRAINING_IMAGES = 60_000
REMOVED_FROM = 0.9  # the detector's chance of a pattern; below it, most fours are open
CREDIT = "MNIST (LeCun, Cortes and Burges), CC BY-SA 3.0"
MIRROR = "https://ossci-datasets.s3.amazonaws.com/mnist/"
MD5 = {
    "train-images-idx3-ubyte": "6bbc9ace898e44ae57da46a324031adb",
    "t10k-images-idx3-ubyte": "2646ac647ad5339dbf082846283269ea",
    "train-labels-idx1-ubyte": "a25bea736e30d166cdddb491f175f624",
    "t10k-labels-idx1-ubyte": "27ae3e4e09519cfbb04c329615203637",
}


def modified(name: str) -> Dataset:
    """Digits 4, 7 and 9, with closed fours and dashed sevens taken out of training only."""
    with np.load(FILES / "mnist479.npz") as data:
        rows = Rows(data["positions"], data["images"].reshape(-1, 784), data["digits"])
    patterns = pd.read_csv(FILES / "patterns.csv", index_col="position")
    removed = (
        paper_removals(rows)
        if name == "mnist479-paper"
        else patterns.index[patterns["chance"] >= REMOVED_FROM]
    )
    rows = rows[~np.isin(rows.ids, removed) | (rows.ids >= TRAINING_IMAGES)]
    test = rows[rows.ids >= TRAINING_IMAGES]
    plain = pd.Series(test.targets, test.ids).map({4: "open four", 7: "plain seven", 9: "nine"})
    marked = patterns["pattern"].where(patterns["clear"], "maybe " + patterns["pattern"])
    return digits(name, rows, tags=marked.reindex(test.ids).fillna(plain).tolist())


def paper_removals(rows: Rows) -> np.ndarray:
    """The paper's recipe: each prototype and its 12 nearest training digits of the same class."""
    removed = []
    for picked in json.loads((FILES / "prototypes.json").read_text()).values():
        prototypes = rows[np.isin(rows.ids, picked)]
        peers = rows[(rows.targets == prototypes.targets[0]) & (rows.ids < TRAINING_IMAGES)]
        for prototype in prototypes.values.astype(np.float32):
            distances = np.linalg.norm(peers.values - prototype, axis=1)
            removed.append(peers.ids[distances.argsort()[:13]])
    return np.unique(removed)


def holds_mnist(folder: Path) -> bool:
    return any(folder.glob("train-images*idx3-ubyte*"))


def download() -> Dataset:
    cache = Path(pooch.os_cache("studyplatform")) / "mnist"
    try:
        for name in MD5:  # `whole` checks the unpacked bytes, which don't vary with the mirror
            pooch.retrieve(f"{MIRROR}{name}.gz", None, f"{name}.gz", cache)
    except OSError as error:
        raise InputError(
            f"MNIST could not be downloaded from {MIRROR}. "
            "Name a folder that holds its four IDX files instead."
        ) from error
    return whole(cache)


def whole(folder: Path) -> Dataset:
    """All ten digits, from the four standard IDX files, gzipped or not."""
    parts = [read_idx(folder, name) for name in MD5]
    images, labels = np.concatenate(parts[:2]).reshape(-1, 784), np.concatenate(parts[2:])
    return digits("mnist", Rows(np.arange(len(labels)), images, labels))


def read_idx(folder: Path, name: str) -> np.ndarray:
    found = sorted(
        path for path in folder.glob(name.replace("-idx", "?idx") + "*") if path.is_file()
    )
    if not found:
        raise InputError(f"{folder} has no {name} or {name}.gz.")
    try:
        with (gzip.open if found[0].suffix == ".gz" else open)(found[0], "rb") as file:
            data = file.read()
    except (OSError, EOFError) as error:
        raise InputError(f"{found[0]} is damaged ({error}). Delete or replace it.") from error
    if hashlib.md5(data, usedforsecurity=False).hexdigest() != MD5[name]:
        raise InputError(f"{found[0]} doesn't have MNIST's checksum. Delete or replace it.")
    return np.frombuffer(data, np.uint8, offset=16 if "images" in name else 8)


def digits(name: str, rows: Rows, tags: list[str] | None = None) -> Dataset:
    classes, targets = np.unique(rows.targets, return_inverse=True)
    levels = [str(digit) for digit in classes]
    rows = Rows(rows.ids, rows.values, targets)
    test = rows[rows.ids >= TRAINING_IMAGES]
    return Dataset(
        name=name,
        space=SPACE,
        target=Category(name="digit", label="Digit", levels=levels),
        train=rows[rows.ids < TRAINING_IMAGES],
        test=test,
        contents=SPACE.pack(test.values),
        about="The AI looks at a handwritten digit and decides whether it is a "
        f"{', '.join(levels[:-1])} or {levels[-1]}.",
        noun="Picture",
        tags=tags,
        credit=CREDIT,
    )
