"""The real bundles that tests share. `python -m tests.bundles FOLDER NAME...` trains them ahead."""

import sys
from pathlib import Path

from filelock import FileLock

import explainers
from studyplatform.cli import main


def train_strips(out):
    main(["concepts", "digit-strips", "--out", str(out), "--epochs", "1"], standalone_mode=False)


TRAININGS = {
    "lsat": lambda out: explainers.explain("lsat", out, clues=2),
    "compas": lambda out: explainers.explain("compas", out),
    "mnist479": lambda out: explainers.explain("mnist479", out),
    "strips": train_strips,
}


def trained(folder, name):
    with FileLock(folder / f".{name}.lock"):  # tests run in several processes
        if not (folder / name).exists():
            TRAININGS[name](folder / name)
    return folder / name


if __name__ == "__main__":
    for name in sys.argv[2:]:
        trained(Path(sys.argv[1]), name)
