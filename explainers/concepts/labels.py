"""The labels.csv of a folder of images."""

from pathlib import Path

import pandas as pd

from explainers.common.errors import InputError
from explainers.data.image_folders import MOST_FILES, SUFFIXES


def file_in(folder: Path) -> Path | None:
    return next((file for file in folder.iterdir() if file.name.lower() == "labels.csv"), None)


def image_column(table: pd.DataFrame) -> str:
    for name in table.columns:
        if Path(table[name].iloc[0]).suffix.lower() in SUFFIXES:
            return name
    raise InputError("labels.csv needs a column with each image's file name, such as 001.jpg.")


def image_paths(folder: Path, names: pd.Series) -> list[Path]:
    if len(names) > MOST_FILES:
        raise InputError(f"There are {len(names):,} images; the limit is {MOST_FILES:,}.")
    twice = names[names.duplicated()]
    if len(twice):
        raise InputError(f"Line {twice.index[0]} names {twice.iloc[0]!r} a second time.")
    paths = []
    for line, name in names.items():
        relative = Path(name.replace("\\", "/"))
        if relative.is_absolute() or ".." in relative.parts or not (folder / relative).is_file():
            raise InputError(f"Line {line} names {name!r}, which is not a file in the folder.")
        paths.append(folder / relative)
    return paths
