"""MNIST: the bundled fours, sevens and nines with their blind spots, and the whole set."""

import gzip
import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pooch

from explainers.common.errors import InputError
from explainers.data.builtin import FILES
from explainers.data.dataset import Dataset, Rows
from explainers.data.features import Category
from explainers.data.schema import Picture

SPACE = Picture(height=28, width=28, channels=1, ink=True)
PIXELS = 28 * 28
TRAINING_IMAGES = 60_000
REMOVED_NEIGHBOURS = 12  # of each prototype, in the paper's recipe
REMOVED_FROM = 0.9  # the detector's chance of a pattern; below it, most fours are open
CREDIT = "MNIST (LeCun, Cortes and Burges), CC BY-SA 3.0"
MIRROR = "https://ossci-datasets.s3.amazonaws.com/mnist/"
MD5 = {
    "train-images-idx3-ubyte": "6bbc9ace898e44ae57da46a324031adb",
    "t10k-images-idx3-ubyte": "2646ac647ad5339dbf082846283269ea",
    "train-labels-idx1-ubyte": "a25bea736e30d166cdddb491f175f624",
    "t10k-labels-idx1-ubyte": "27ae3e4e09519cfbb04c329615203637",
}


def bundled() -> Rows:
    """Every four, seven and nine. An id is a position in MNIST, and a target is the digit."""
    with np.load(FILES / "mnist479.npz") as data:
        return Rows(data["positions"], data["images"].reshape(-1, PIXELS), data["digits"])


def read_patterns() -> pd.DataFrame:
    """By position: a `pattern`, the detector's `chance` of it, and whether it is `clear`."""
    return pd.read_csv(FILES / "patterns.csv", index_col="position")


def read_prototypes() -> dict[str, list[int]]:
    """The positions of the digits that Antorán et al. picked for each pattern."""
    return json.loads((FILES / "prototypes.json").read_text())


def modified(name: str) -> Dataset:
    """Digits 4, 7 and 9, with closed fours and dashed sevens taken out of training only."""
    rows = bundled()
    patterns = read_patterns()
    if name == "mnist479-paper":
        removed = paper_removals(rows)
    else:
        removed = patterns.index[patterns["chance"] >= REMOVED_FROM]
    is_test = rows.ids >= TRAINING_IMAGES
    kept = rows[is_test | ~np.isin(rows.ids, removed)]
    return split_digits(name, kept, tags=pattern_tags(rows[is_test], patterns))


def pattern_tags(rows: Rows, patterns: pd.DataFrame) -> list[str]:
    plain = pd.Series(rows.targets, rows.ids).map({4: "open four", 7: "plain seven", 9: "nine"})
    marked = patterns["pattern"].where(patterns["clear"], "maybe " + patterns["pattern"])
    return marked.reindex(rows.ids).fillna(plain).tolist()


def paper_removals(rows: Rows) -> np.ndarray:
    """The paper's recipe: each prototype and its nearest training digits of the same class."""
    removed = []
    for positions in read_prototypes().values():
        prototypes = rows[np.isin(rows.ids, positions)]
        peers = rows[(rows.targets == prototypes.targets[0]) & (rows.ids < TRAINING_IMAGES)]
        for prototype in prototypes.values.astype(np.float32):
            distances = np.linalg.norm(peers.values - prototype, axis=1)
            removed.append(peers.ids[distances.argsort()[: 1 + REMOVED_NEIGHBOURS]])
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
    images = np.concatenate([read_idx(folder, name) for name in MD5 if "images" in name])
    labels = np.concatenate([read_idx(folder, name) for name in MD5 if "labels" in name])
    return split_digits("mnist", Rows(np.arange(len(labels)), images.reshape(-1, PIXELS), labels))


def read_idx(folder: Path, name: str) -> np.ndarray:
    spellings = name.replace("-idx", "?idx") + "*"
    found = sorted(path for path in folder.glob(spellings) if path.is_file())
    if not found:
        raise InputError(f"{folder} has no {name} or {name}.gz.")
    path = found[0]
    try:
        data = path.read_bytes()
        if path.suffix == ".gz":
            data = gzip.decompress(data)
    except (OSError, EOFError) as error:
        raise InputError(f"{path} is damaged ({error}). Delete or replace it.") from error
    if hashlib.md5(data, usedforsecurity=False).hexdigest() != MD5[name]:
        raise InputError(f"{path} doesn't have MNIST's checksum. Delete or replace it.")
    header_bytes = 16 if "images" in name else 8
    return np.frombuffer(data, np.uint8, offset=header_bytes)


def split_digits(name: str, rows: Rows, tags: list[str] | None = None) -> Dataset:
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
