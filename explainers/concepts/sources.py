"""From what a user names as DATA to a concept dataset."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from explainers.common.errors import InputError, listing
from explainers.common.sheets import find_column, matching_columns, read_sheet
from explainers.concepts import cub, labels, strips
from explainers.concepts.dataset import Attributes, ConceptData, read_attributes
from explainers.concepts.recipe import ConceptRecipe
from explainers.data.dataset import hold_out, marked_rows
from explainers.data.images import open_image
from explainers.data.inference import Inference, habits_of
from explainers.data.options import Column
from explainers.data.schema import Picture, Table

LONGEST_SIDE = 320


@dataclass(frozen=True)
class Roles:
    """What each column of a table of labels is for."""

    target: str
    attributes: list[str]
    image: str | None  # names each item's file
    split: str | None  # marks the test items


@dataclass(frozen=True)
class Inputs:
    space: Table | Picture
    contents: list[Any]


def read(source: str | Path, recipe: ConceptRecipe) -> ConceptData:
    path = Path(source)
    if source == "digit-strips":
        return strips.dataset()
    if path.is_file():
        return from_labels(path.stem, read_sheet(path, recipe.sheet), None, recipe)
    if not path.is_dir():
        raise InputError(f"{source} is not a file, a folder or 'digit-strips'.")
    root = cub.root_of(path)
    if root:
        fixed = {"target": "species", "test_column": "split"}
        return from_labels("cub", cub.labels(root), root, recipe.model_copy(update=fixed))
    found = labels.file_in(path)
    if not found:
        raise InputError(f"{path} has no labels.csv, and isn't the CUB-200-2011 folder.")
    return from_labels(path.resolve().name, read_sheet(found), path, recipe)


def from_labels(
    name: str, table: pd.DataFrame, folder: Path | None, recipe: ConceptRecipe
) -> ConceptData:
    """With a folder, one column names the images; without, the remaining columns are the input."""
    options = column_options(table, recipe)
    roles = assign_roles(table, options, recipe, has_images=folder is not None)
    attributes = read_attributes(table[roles.attributes], options)
    merged_names = {attribute.name for attribute in attributes.categories}
    unknown = options.keys() - set(table.columns) - merged_names
    if unknown:
        raise InputError(f"There is no column {listing(sorted(unknown))}.")
    inference = Inference(table, options, habits_of(table, recipe))
    target = inference.target(roles.target)
    if not target.is_known.all():
        line = table.index[~target.is_known][0]
        raise InputError(f"The target {roles.target!r} has no value on line {line}.")
    record_roles(inference, roles, attributes)
    if roles.split:
        is_test = marked_rows(table[roles.split])
    else:
        is_test = hold_out(len(table), recipe.test_share, recipe.seed)
    inputs = photo_inputs(folder, table[roles.image]) if folder else table_inputs(inference)
    return ConceptData(
        name=name,
        space=inputs.space,
        contents=inputs.contents,
        attributes=attributes.categories,
        levels=attributes.levels,
        target=target.feature,
        targets=target.values(),
        is_test=is_test,
        about=recipe.about or f"The AI predicts “{target.feature.label}”.",
        noun=recipe.noun or ("Picture" if folder else "Case"),
        same_size=folder is None,
        notes=[*table.attrs.get("notes", []), *attributes.notes, *inference.notes],
        source_columns=inference.source_columns,
    )


def column_options(table: pd.DataFrame, recipe: ConceptRecipe) -> dict[str, Column]:
    """Under the table's own spelling. A name that it lacks may be that of a merged attribute."""
    options = {}
    for name, column in recipe.columns.items():
        matches = matching_columns(table, name)
        options[matches[0] if matches else name] = column
    return options


def assign_roles(
    table: pd.DataFrame, options: dict[str, Column], recipe: ConceptRecipe, has_images: bool
) -> Roles:
    split = find_column(table, recipe.test_column) if recipe.test_column else None
    image = labels.image_column(table) if has_images else None
    ignored = [name for name, column in options.items() if column.type == "ignore"]
    unassigned = [name for name in table.columns if name not in (image, split, *ignored)]
    target = find_column(table, recipe.target) if recipe.target else obvious_target(unassigned)
    unassigned = [name for name in unassigned if name != target]
    attributes = [find_column(table, name) for name in recipe.attributes]
    if target in attributes:
        raise InputError(f"Column {target!r} can't be both the target and an attribute.")
    if not attributes:
        attributes = [name for name in unassigned if has_images or "::" in name]
    if not attributes:
        raise InputError(
            f"The columns are {listing(unassigned)}. Name those that are attributes.",
            option="attributes",
        )
    return Roles(target, attributes, image, split)


def record_roles(inference: Inference, roles: Roles, attributes: Attributes) -> None:
    """All that is left for `inference` is then a table's inputs."""
    by_name = {attribute.name: attribute for attribute in attributes.categories}
    for name in roles.attributes:
        group = name.partition("::")[0]
        if name in by_name:
            inference.record(name, "attribute", by_name[name].summary)
        elif group in by_name:
            inference.record(name, "attribute", f"a level of {group!r}")
        else:
            inference.record(name, "unused", "it is the same in every row")
    if roles.split:
        inference.record(roles.split, "unused", "it marks the test rows")
    if roles.image:
        inference.record(roles.image, "feature", "each item's image file")
        for name in set(inference.table.columns) - set(inference.account):
            inference.record(name, "unused", "it is no attribute")


def obvious_target(columns: list[str]) -> str:
    plain = [column for column in columns if "::" not in column]
    if len(plain) != 1:
        raise InputError(
            f"The columns are {listing(plain or columns)}. Name the one to predict.",
            option="target",
        )
    return plain[0]


def photo_inputs(folder: Path, names: pd.Series) -> Inputs:
    """Small JPEGs. The model is given these same files, so it sees no more than participants do."""
    contents = []
    for path in labels.image_paths(folder, names):
        image = open_image(path)
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        buffer = io.BytesIO()
        image.save(buffer, "JPEG", quality=85)
        contents.append(buffer.getvalue())
    return Inputs(Picture(height=LONGEST_SIDE, width=LONGEST_SIDE, channels=3), contents)


def table_inputs(inference: Inference) -> Inputs:
    space, contents = inference.items()
    if not space.features:
        raise InputError("No column is left as the input, beside the attributes and the target.")
    return Inputs(space, contents)
