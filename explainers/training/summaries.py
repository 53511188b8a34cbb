"""What training would make of a file or a folder, for a researcher to confirm."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from explainers.common.errors import InputError, listing
from explainers.common.sheets import Columns, read_columns
from explainers.common.vocabulary import Frozen
from explainers.concepts import cub, labels
from explainers.data import mnist
from explainers.data.columns import infer
from explainers.data.dataset import require_enough
from explainers.data.features import Number
from explainers.data.image_folders import classified
from explainers.data.images import open_image
from explainers.data.inference import habits_of
from explainers.data.inferred import Habits
from explainers.data.options import Column, DataOptions

EXAMPLES = 4
LONGEST_EXAMPLES = 100  # characters


class ColumnSummary(Frozen):
    name: str
    examples: str
    type: str  # as in a recipe; empty where there is a problem
    unit: str = ""
    note: str = ""  # how it is read, or why it is left out
    problem: str = ""  # why it can't be read as it is
    option: str = ""  # of a recipe, if one would settle the problem


@dataclass(frozen=True)
class Summary:
    command: str  # which suits it; empty if either may
    columns: list[ColumnSummary] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def summary_of(path: Path, sheet: str | None) -> Summary:
    """Whatever would stop a training before it has begun is refused here."""
    if path.is_file():
        table = read_columns(path, sheet)
        return Summary("", column_summaries(table), table.notes)
    if cub.root_of(path):
        return Summary("concepts", notes=["This is the CUB-200-2011 folder."])
    if mnist.holds_mnist(path):
        return Summary("explain", notes=["This is MNIST."])
    if file := labels.file_in(path):
        return labelled_photos(path, read_columns(file))
    found = classified(path)
    require_enough(len(found.classes))
    for image in found.classes:
        open_image(image)
    note = f"There are {len(found.classes):,} images, of the classes {listing(found.levels)}."
    return Summary("explain", notes=[note, *found.notes])


def labelled_photos(folder: Path, table: Columns) -> Summary:
    names = labels.image_column(table.head(1))
    for image in labels.image_paths(folder, table[names]):
        open_image(image)
    columns = [column for column in column_summaries(table) if column.name != names]
    note = (
        f"labels.csv names {len(table):,} images in {names!r}. Unless you tick some, every column "
        "but the one to predict is an attribute."
    )
    return Summary("concepts", columns, [note, *table.notes])


def column_summaries(table: Columns) -> list[ColumnSummary]:
    habits = habits_of(table, DataOptions())
    return [column_summary(table[name], habits) for name in table.columns]


def column_summary(cells: pd.Series, habits: Habits) -> ColumnSummary:
    head = cells.head(200)
    examples = " · ".join(head[head != ""].unique()[:EXAMPLES])[:LONGEST_EXAMPLES]
    name = str(cells.name)
    try:
        found = infer(cells, Column(), habits)
    except InputError as error:
        problem = {"problem": str(error), "option": error.option}
        return ColumnSummary(name=name, examples=examples, type="", **problem)
    if isinstance(found, str):
        return ColumnSummary(name=name, examples=examples, type="ignore", note=found)
    feature = found.feature
    note = ". ".join([found.summary, *found.notes]).removesuffix(".")
    if not isinstance(feature, Number):
        return ColumnSummary(name=name, examples=examples, type="category", note=note)
    kind = "date" if feature.date else "number"
    return ColumnSummary(name=name, examples=examples, type=kind, unit=feature.unit, note=note)
