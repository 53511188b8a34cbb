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
    """One of the archive's lists, indexed by the number that each line starts with."""
    if not path.is_file():
        raise InputError(f"The CUB folder has no {path.name}.")
    # A few lines of image_attribute_labels.txt have a stray sixth field.
    return pd.read_csv(path, sep=r"\s+", header=None, usecols=range(columns), index_col=0)


def attribute_names(root: Path) -> pd.Series:
    for folder in [root.parent, root, root / "attributes"]:
        if (folder / "attributes.txt").is_file():
            return numbered(folder / "attributes.txt")[1]
    raise InputError("The CUB folder has no attributes.txt.")


def species_attributes(root: Path, species: pd.Series, is_train: pd.Series) -> pd.DataFrame:
    """As is usual, a species has the attributes that it was given at least half the time."""
    votes = numbered(root / "attributes/image_attribute_labels.txt", 3)
    by_image = votes.set_index(1, append=True)[2].unstack()
    shares = by_image.loc[is_train.index[is_train]].groupby(species).mean()
    present = (shares >= 0.5).astype(int)
    return present.loc[:, present.mean() >= FEWEST_SPECIES].rename(columns=attribute_names(root))


def labels(root: Path) -> pd.DataFrame:
    """A row for each image, with its file, species, split and attributes."""
    species = numbered(root / "image_class_labels.txt")[1]
    is_train = numbered(root / "train_test_split.txt")[1] == 1
    attributes = species_attributes(root, species, is_train)
    folder_names = numbered(root / "classes.txt")[1]
    species_names = folder_names.str.replace(r"^\d+\.", "", regex=True).str.replace("_", " ")
    images = pd.DataFrame(
        {
            "image": "images/" + numbered(root / "images.txt")[1],
            "species": species.map(species_names),
            "split": is_train.map({True: "train", False: "test"}),
        }
    )
    return as_text(images.join(attributes.reindex(species).set_axis(species.index)))
