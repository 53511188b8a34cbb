"""Items in any form, read as a plain table's are: with texts, photos and empty cells."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from explainers.bundle import views
from explainers.bundle.columns import AnyColumn, NumberColumn
from explainers.bundle.tables import content_arrays
from explainers.common.errors import InputError
from explainers.data.features import Number
from explainers.external.material import ColumnOption, Material, Options, OtherRows, with_classes
from explainers.external.outputs import Outputs
from explainers.items.answers import read_answers
from explainers.items.converting import with_levels_in
from explainers.items.importing import imported
from explainers.items.inference import item_form
from explainers.items.plain import PlainTable
from explainers.items.reading import ColumnSetting
from explainers.items.shown import shown_column, stored_cells

PREDICTIONS = "the predictions"  # their column, while the target is read


@dataclass(frozen=True)
class AnyItems(Material):
    options: Options
    images: Path | None

    @classmethod
    def read(
        cls,
        items: pd.DataFrame,
        target: str,
        options: Options,
        outputs: Outputs | None,
        images: Path | None,
    ) -> Self:
        features = items.drop(columns=target)
        hidden = [name for name, option in options.columns.items() if option.type == "ignore"]
        frame = features.drop(columns=hidden, errors="ignore")
        if frame.columns.empty:
            raise InputError("The items have no column to show.")
        with as_table(frame, "items", options, images) as table:
            columns = [column_of(table, name, options) for name in frame.columns]
            contents = pd.Series(contents_of(table, columns), items.index)

        answers = items[[target]]
        predicted = [PREDICTIONS] if outputs and not outputs.classes else []
        if outputs and predicted:
            answers = answers.assign(**{PREDICTIONS: outputs.predictions})
        with as_table(answers, "items", options, None) as table:
            truths = table.cells[target]
            table.refuse(truths, truths.str.strip() == "", "the right answer is missing")
            read = read_answers(table, target, predicted, [])
            assert read is not None  # noqa: S101 (it has a truth)
            outcome = with_classes(read.target, outputs)
            if isinstance(outcome, Number):
                outcome = outcome.model_copy(update=decimals_in(options, target))
            texts = read.truths(target).to_pylist()
        return cls(features, columns, contents, outcome, texts, options, images)

    def others(self, method: str, frame: pd.DataFrame) -> OtherRows:
        own = self.features.loc[frame.index, self.names].reset_index(drop=True)
        rows = frame[self.names].reset_index(drop=True)
        numbers = [column for column in self.columns if isinstance(column, NumberColumn)]
        for column in numbers:
            values = rows[column.name]
            if pd.api.types.is_float_dtype(values):
                is_same = values.eq(own[column.name]).fillna(False)
                rows[column.name] = values.where(is_same, values.round(column.decimals))
        with as_table(rows, method, self.options, self.images) as table:
            contents = contents_of(table, self.columns)
        cells = pd.DataFrame(cells_of(contents), columns=self.names)
        originals = cells_of(self.contents[frame.index].tolist())
        shown = cells[[column.name for column in numbers]].astype(float)
        pairs = zip(cells_of(contents), originals, strict=True)
        return OtherRows(contents, shown, np.array([new != old for new, old in pairs]))

    def columns_for(self, contents: pd.Series) -> list[AnyColumn]:
        others = pa.table(content_arrays(contents, self.columns))
        return [with_levels_in(others, column) for column in self.columns]


def cells_of(contents: list[object]) -> list[list[object]]:
    return [list(each) if isinstance(each, np.ndarray) else [each] for each in contents]


@contextmanager
def as_table(
    frame: pd.DataFrame, name: str, options: Options, images: Path | None
) -> Iterator[PlainTable]:
    """Whole numbers stay whole where some are missing."""
    rows = frame.reset_index(drop=True)
    for column in rows.select_dtypes("floating"):
        rows[column] = rows[column].convert_dtypes()
    given = {column: options.columns.get(column, ColumnOption()) for column in frame.columns}
    settings = {column: setting_of(option) for column, option in given.items()}
    with imported(rows, name, images=images) as bundle:
        yield PlainTable(bundle, settings)


def setting_of(option: ColumnOption) -> ColumnSetting:
    return ColumnSetting(
        form=None if option.type == "ignore" else option.type,
        label=option.label,
        labels=option.levels,
        unit=option.unit or None,
        decimal=".",
    )


def column_of(table: PlainTable, name: str, options: Options) -> AnyColumn:
    form = options.columns.get(name, ColumnOption()).type
    if form is None or form == "ignore":
        form = item_form(table, name)
    column = shown_column(table, name, form)
    if isinstance(column, NumberColumn):
        return column.model_copy(update=decimals_in(options, name))
    return column


def decimals_in(options: Options, name: str) -> dict[str, float]:
    decimals = options.columns.get(name, ColumnOption()).decimals
    return {} if decimals is None else {"decimals": decimals, "step": 10.0**-decimals}


def contents_of(table: PlainTable, columns: list[AnyColumn]) -> list[object]:
    """With each photo's own bytes, since the bundle has no attached files."""
    arrays: dict[str, pa.Array] = {}
    for column in columns:
        arrays |= stored_cells(table, column, table.cells[column.name])
    return list(map(table.bundle.attached.read_in, views.contents(pa.table(arrays), columns)))
