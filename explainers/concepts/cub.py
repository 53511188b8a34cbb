"""The CUB-200-2011 folder as distributed, as a table of labels."""

from pathlib import Path

import pandas as pd

from explainers.common.errors import InputError
from explainers.common.sheets import as_text

FEWEST_SPECIES = 0.05  # an attribute that fewer of the species have is left out


def root_of(folder: Path) -> Path | None:
    """The archive unpacks to CUB_200_2011/ with attributes.txt beside it; either may be named."""
    roots = [folder, folder / "CUB_200_2011"]
    return next((root for root in roots if (root / "image_class_labels.txt").is_file()), None)


def numbered(path: Path, columns: int = 2) -> pd.DataFrame:
    if not path.is_file():
        raise InputError(f"The CUB folder has no {path.name}.")
    # A few lines of image_attribute_labels.txt have a stray sixth field.
    return pd.read_csv(path, sep=r"\s+", header=None, usecols=range(columns), index_col=0)


def labels(root: Path) -> pd.DataFrame:
    """Attributes are per species, as is usual: those that it was given at least half the time."""
    places = [root.parent, root, root / "attributes"]
    listed = next(
        (p / "attributes.txt" for p in places if (p / "attributes.txt").is_file()),
        root / "attributes.txt",
    )
    species = numbered(root / "image_class_labels.txt")[1]
    is_train = numbered(root / "train_test_split.txt")[1] == 1
    votes = (
        numbered(root / "attributes/image_attribute_labels.txt", 3)
        .set_index(1, append=True)[2]
        .unstack()
    )
    usual = (votes.loc[is_train.index[is_train]].groupby(species).mean() >= 0.5).astype(int)
    usual = usual.loc[:, usual.mean() >= FEWEST_SPECIES].rename(columns=numbered(listed)[1])
    names = (
        numbered(root / "classes.txt")[1]
        .str.replace(r"^\d+\.", "", regex=True)
        .str.replace("_", " ")
    )
    front = {
        "image": "images/" + numbered(root / "images.txt")[1],
        "species": species.map(names),
        "split": is_train.map({True: "train", False: "test"}),
    }
    return as_text(pd.DataFrame(front).join(usual.reindex(species).set_axis(species.index)))
