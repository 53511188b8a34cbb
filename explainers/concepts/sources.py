"""From what a user names as DATA to a concept dataset."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from explainers.common.cells import decimal_mark
from explainers.common.errors import InputError, listing
from explainers.common.sheets import find_column, matching_columns, read_sheet
from explainers.concepts import cub, strips
from explainers.concepts.dataset import ConceptData, read_attributes, read_target
from explainers.data.dataset import hold_out
from explainers.data.images import MOST_FILES, SUFFIXES, open_image
from explainers.data.options import Column
from explainers.data.schema import Picture, Table
from explainers.data.tables import marked_rows, read_columns
from explainers.training.recipe import ConceptRecipe

LONGEST_SIDE = 320


def read(source: str | Path, recipe: ConceptRecipe) -> ConceptData:
    path = Path(source)
    if source == "digit-strips":
        return strips.dataset()
    if path.is_file():
        return from_labels(path.stem, read_sheet(path, recipe.sheet), None, recipe)
    if not path.is_dir():
        raise InputError(f"{source} is not a file, a folder or 'digit-strips'.")
    if root := cub.root_of(path):
        fixed = {"target": "species", "test_column": "split"}
        return from_labels("cub", cub.labels(root), root, recipe.model_copy(update=fixed))
    found = [file for file in path.iterdir() if file.name.lower() == "labels.csv"]
    if not found:
        raise InputError(f"{path} has no labels.csv, and isn't the CUB-200-2011 folder.")
    return from_labels(path.resolve().name, read_sheet(found[0]), path, recipe)


def from_labels(
    name: str, table: pd.DataFrame, folder: Path | None, recipe: ConceptRecipe
) -> ConceptData:
    """With a folder, one column names the images; without, the remaining columns are the input."""
    said = {
        (matching_columns(table, key) or [key])[0]: column for key, column in recipe.columns.items()
    }
    split = find_column(table, recipe.test_column) if recipe.test_column else None
    files = image_column(table) if folder else None
    rest = [
        c
        for c in table.columns
        if c not in (files, split) and said.get(c, Column()).type != "ignore"
    ]
    target = find_column(table, recipe.target) if recipe.target else obvious_target(rest)
    rest = [column for column in rest if column != target]
    named = [find_column(table, attribute) for attribute in recipe.attributes]
    if target in named:
        raise InputError(f"Column {target!r} can't be both the target and an attribute.")
    named, notes = named or [c for c in rest if folder or "::" in c], list[str]()
    if not named:
        raise InputError(f"Name the attribute columns with --attributes: {listing(rest)}.")
    attributes, levels = read_attributes(table[named], said, notes)
    if unknown := said.keys() - {*table.columns, *(attribute.name for attribute in attributes)}:
        raise InputError(f"There is no column {listing(sorted(unknown))}.")
    outcome, targets = read_target(
        table[target], said.get(target, Column()), recipe.decimal or decimal_mark(table)
    )
    is_test = (
        marked_rows(table[split]) if split else hold_out(len(table), recipe.test_share, recipe.seed)
    )
    space: Table | Picture
    if folder and files:
        space, contents = (
            Picture(height=LONGEST_SIDE, width=LONGEST_SIDE, channels=3),
            photos(folder, table[files]),
        )
    else:
        space, contents = rows(table[[c for c in rest if c not in named]], said, recipe, notes)
    about = recipe.about or f"The AI predicts “{outcome.label}”."
    noun = recipe.noun or ("Picture" if folder else "Case")
    return ConceptData(
        name,
        space,
        contents,
        attributes,
        levels,
        outcome,
        targets,
        is_test,
        about,
        noun,
        same_size=folder is None,
        notes=notes,
    )


def image_column(table: pd.DataFrame) -> str:
    for name in table.columns:
        if Path(table[name].iloc[0]).suffix.lower() in SUFFIXES:
            return name
    raise InputError("labels.csv needs a column with each image's file name, such as 001.jpg.")


def obvious_target(columns: list[str]) -> str:
    plain = [column for column in columns if "::" not in column]
    if len(plain) != 1:
        raise InputError(f"Name the column to predict with --target: {listing(plain or columns)}.")
    return plain[0]


def photos(folder: Path, names: pd.Series) -> list[bytes]:
    """Small JPEGs. The model is given these same files, so it sees no more than participants do."""
    if len(names) > MOST_FILES:
        raise InputError(f"There are {len(names):,} images; the limit is {MOST_FILES:,}.")
    if len(twice := names[names.duplicated()]):
        raise InputError(f"Line {twice.index[0]} names {twice.iloc[0]!r} a second time.")
    contents = []
    for line, name in names.items():
        relative = Path(name.replace("\\", "/"))
        if relative.is_absolute() or ".." in relative.parts or not (folder / relative).is_file():
            raise InputError(f"Line {line} names {name!r}, which is not a file in the folder.")
        image, buffer = open_image(folder / relative), io.BytesIO()
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        image.save(buffer, "JPEG", quality=85)
        contents.append(buffer.getvalue())
    return contents


def rows(
    table: pd.DataFrame, said: dict[str, Column], recipe: ConceptRecipe, notes: list[str]
) -> tuple[Table, list[Any]]:
    columns, left_out = read_columns(table, said, "", None, recipe.decimal)
    notes += left_out
    if not columns:
        raise InputError("No column is left as the input, beside the attributes and the target.")
    cells = pd.DataFrame({name: column.text for name, column in columns.items()})
    if len(gaps := cells.columns[cells.isna().any()]):
        raise InputError(
            f"There are missing numbers in {listing(gaps)}. Fill them in, or use --ignore."
        )
    return Table(
        features=[column.feature for column in columns.values()]
    ), cells.to_numpy().tolist()
