"""Whether the epistemic CLUEs of `mnist479` are the right digit, with the cause taken away.

    python -m benchmarks.digits MNIST SHEET.png BUNDLE ...

MNIST is `mnist`, or a folder with its four IDX files: the reader learns all ten digits from it.
Each BUNDLE is the output of `explain mnist479`. The sheet is drawn at random from the first.
"""

import sys

import numpy as np
from PIL import Image

import explainers
from benchmarks.judges import Judges, judged

METHODS = ["clue", "clue-clear"]
SIDE = 10  # pairs in each row and column of the sheet


def contact_sheet(run):
    """Each digit with its CLUE to the right of it, as dark ink on white."""
    clues = run.shown("clue", "epistemic").dropna().sample(SIDE**2, random_state=0)
    items = run.rejected("epistemic").loc[clues.index]
    pairs = np.concatenate([frame.to_numpy().reshape(-1, 28, 28) for frame in (items, clues)], 2)
    framed = np.pad(pairs, [(0, 0), (1, 1), (1, 1)], constant_values=50)
    pixels = np.vstack([np.hstack(row) for row in framed.reshape(SIDE, SIDE, 30, 58)])
    return Image.fromarray(255 - pixels.astype(np.uint8).repeat(2, 0).repeat(2, 1))


def print_rows(judges, run):
    rejected = run.rejected("epistemic")
    shown = {"The items": rejected}
    shown |= {method: run.shown(method, "epistemic").dropna() for method in METHODS}
    for name, pictures in shown.items():
        found = judged(judges, run, pictures)
        gone_by_pattern = found.groupby("pattern")["gone"].mean()
        shares = [found["read"].mean(), found["gone"].mean(), *gone_by_pattern]
        distance = (pictures - rejected).dropna().abs().sum(axis=1).mean() / 255
        cells = [
            str(run.bundle.manifest.recipe["seed"]),
            name,
            *(f"{share:.1%}" for share in shares),
            f"{distance:.0f}",
        ]
        print("|", " | ".join(cells), "|")


def main(source, sheet, *bundles):
    mnist = explainers.read_data(source)
    judges = Judges.trained(mnist.train.values, mnist.train.targets)
    accuracy = np.mean(judges.read(mnist.test.values) == mnist.test.targets)
    print(f"The reader's accuracy on MNIST's test set is {accuracy:.2%}.")
    runs = [explainers.load(bundle) for bundle in bundles]
    contact_sheet(runs[0]).save(sheet, optimize=True)
    print("| Seed | Shown | Read as the true digit | Pattern gone | Fours | Sevens | L1 |")
    for run in runs:
        print_rows(judges, run)


if __name__ == "__main__":
    main(*sys.argv[1:])
