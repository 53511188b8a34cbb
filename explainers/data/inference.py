"""Infers a table's columns one at a time, and keeps an account of what became of each."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from explainers.common.cells import PLAIN, decimal_mark
from explainers.common.errors import InputError
from explainers.common.sheets import Columns
from explainers.data.columns import infer
from explainers.data.features import Number
from explainers.data.inferred import Habits, Inferred
from explainers.data.options import Column, DataOptions
from explainers.data.provenance import Role, SourceColumn
from explainers.data.schema import Table

HEAD = 2000  # rows in which a file's habits are looked for


def habits_of(table: Columns | pd.DataFrame, options: DataOptions) -> Habits:
    head = table.head(HEAD)
    decimal = options.decimal or decimal_mark(head)
    return Habits(decimal, options.day_first, any(says_na(cells) for _, cells in head.items()))


def says_na(cells: pd.Series) -> bool:
    """Whether NA stands among numbers."""
    others = cells[cells != "NA"]
    return 0 < len(others) < len(cells) and bool(others.str.fullmatch(PLAIN).all())


@dataclass(frozen=True)
class Inference:
    table: Columns | pd.DataFrame
    given: dict[str, Column]  # by the table's own names
    habits: Habits
    account: dict[str, SourceColumn] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # on what it chose by itself

    def target(self, name: str) -> Inferred:
        given = self.given.get(name, Column())
        if given.type == "ignore":
            given = given.model_copy(update={"type": None})
        found = infer(self.table[name], given, self.habits)
        if isinstance(found, str):
            raise InputError(f"Column {name!r} can't be the target: {found}.")
        if isinstance(found.feature, Number) and found.feature.date:
            raise InputError(f"Column {name!r} can't be the target: it holds dates.")
        found = found.without_gaps()
        if found.shown.nunique() < 2:
            raise InputError(f"Column {name!r} can't be the target: it never varies.")
        self.record(name, "target", found.summary)
        self.notes.extend(found.notes)
        return found

    def features(self, rows: np.ndarray | slice = slice(None)) -> Iterator[Inferred]:
        """Of all the columns that have no other use yet, in these rows."""
        for name in self.table.columns:
            given = self.given.get(name, Column())
            if name in self.account:
                continue
            if given.type == "ignore":
                self.record(name, "unused", "it was left out on request")
                continue
            found = infer(self.table[name].iloc[rows], given, self.habits)
            if isinstance(found, str):
                self.record(name, "unused", found)
                self.notes.append(f"Column {name!r} is left out: {found}.")
            else:
                self.record(name, "feature", "; ".join([found.summary, *given.limits]))
                self.notes.extend(found.notes)
                yield found

    def record(self, name: str, role: Role, reading: str) -> None:
        self.account[name] = SourceColumn(name=name, role=role, reading=reading)

    @property
    def source_columns(self) -> list[SourceColumn]:
        return [self.account[name] for name in self.table.columns]

    def items(self) -> tuple[Table, list[list[str | None]]]:
        """The features, and every row's content."""
        columns = list(self.features())
        contents = [list(row) for row in zip(*(column.text() for column in columns), strict=True)]
        return Table(features=[column.feature for column in columns]), contents
