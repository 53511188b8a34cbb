"""Finds each image's class, and any split into training and test images, from the folders."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from explainers.common.errors import InputError, listing
from explainers.data.dataset import FEWEST_MARKED

MOST_FILES = 200_000
SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff"}
SPLITS = {  # as in train, Training_set or seg_test
    "train": r"train(ing)?",
    "test": r"test(ing)?",
    "validation": r"val(id(ation)?)?|dev|eval",
}


@dataclass(frozen=True)
class Classified:
    classes: dict[Path, str]  # of each file
    is_test: np.ndarray | None = None  # (files,) if the folders say so
    notes: list[str] = field(default_factory=list)

    @property
    def levels(self) -> list[str]:
        return sorted(set(self.classes.values()))


def image_files(folder: Path) -> list[Path]:
    """Leaves out what operating systems add, such as Thumbs.db and ._copies."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
    )


def classified(folder: Path) -> Classified:
    files = image_files(folder)
    if len(files) > MOST_FILES:
        raise InputError(f"{folder.name} has {len(files):,} images; the limit is {MOST_FILES:,}.")
    subfolders = by_subfolder(files, folder)
    splits = {name: split_named(name.name) for name in subfolders}
    is_split = "train" in splits.values() and len(set(splits.values()) - {None}) > 1
    found = with_split(subfolders, splits) if is_split else Classified(classes_in(subfolders))
    if len(found.levels) < 2:
        where = "Its training folder" if is_split else folder.name
        raise InputError(f"{where} needs a subfolder of images for each of two or more classes.")
    if left_out := len(files) - len(found.classes):
        found.notes.append(f"Images that are in no class's folder are left out: {left_out:,}.")
    return found


def by_subfolder(files: list[Path], folder: Path) -> dict[Path, list[Path]]:
    """A folder that only wraps another is looked through."""
    found: dict[Path, list[Path]] = {}
    for path in files:
        if path.parent != folder:
            found.setdefault(folder / path.relative_to(folder).parts[0], []).append(path)
    if len(found) == 1:
        ((only, inside),) = found.items()
        return by_subfolder(inside, only) or found
    return found


def classes_in(subfolders: dict[Path, list[Path]]) -> dict[Path, str]:
    return {path: folder.name for folder, files in subfolders.items() for path in files}


def split_named(name: str) -> str | None:
    words = re.findall("[a-z]+", name.lower())
    fitting = (split for split in SPLITS if any(re.fullmatch(SPLITS[split], w) for w in words))
    return next(fitting, None)


def with_split(subfolders: dict[Path, list[Path]], splits: dict[Path, str | None]) -> Classified:
    """Validation images are the test images if there are no others, and else training images."""
    parts: dict[str, dict[Path, str]] = {split: {} for split in SPLITS}
    for folder, split in splits.items():
        if split:
            parts[split] |= classes_in(by_subfolder(subfolders[folder], folder))
    if not parts["train"]:
        return Classified({})
    known = {name.casefold(): name for name in parts["train"].values()}
    for split in ["test", "validation"]:
        if len(set(parts[split].values())) == 1:  # such as test/images, which have no labels
            parts[split] = {}
        unknown = {name for name in parts[split].values() if name.casefold() not in known}
        if unknown:
            raise InputError(f"The class {listing(sorted(unknown))} has no training images.")
        parts[split] = {path: known[name.casefold()] for path, name in parts[split].items()}

    classes = parts["train"] | parts["validation"] | parts["test"]
    test = parts["test"] or parts["validation"]
    if len(test) < FEWEST_MARKED:
        note = "The folders give too few labelled test images, so those are drawn at random."
        return Classified(classes, notes=[note])
    note = (
        f"The {len(test):,} {'test' if parts['test'] else 'validation'} images are the test items."
    )
    return Classified(classes, np.array([path in test for path in classes]), [note])
