"""Aids that show another item: a similar example, or the item with a change."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa

from explainers.bundle.columns import AnyColumn
from explainers.common.errors import InputError, listing
from explainers.items.answers import Answers
from explainers.items.attaching import names_a_file
from explainers.items.classes import class_key
from explainers.items.nested import parsed, unlike
from explainers.items.plain import PlainTable, aid_rows
from explainers.items.shown import partner, stored_cells, texts

MOST_OTHERS = 20  # for one item
EXAMPLE = '{"column": "value", ...}'
ANSWER_KEYS = {"prediction": "prediction", "advice": "prediction", "truth": "target"}


@dataclass(frozen=True)
class Others:
    table: PlainTable
    name: str
    is_change: bool
    shown: list[AnyColumn]
    answers: Answers | None
    roles: dict[str, str]  # `prediction` and `target`, by the names of their columns

    @cached_property
    def shown_names(self) -> list[str]:
        return [column.name for column in self.shown]

    def rows(self) -> pa.Table:
        cells = self.table.filled(self.name)
        lists = list(self.table.each(cells, self.entries))
        items = cells.index.repeat([len(entries) for entries in lists])
        entries = [entry for entries in lists for entry in entries]

        def given(key: tuple[str, str]) -> pd.Series:
            return pd.Series([entry.get(key) for entry in entries], items, "str", self.name)

        rows = aid_rows(items)
        for column in self.shown:
            own = self.table.cells[column.name][items].to_numpy() if self.is_change else ""
            filled = given(("shown", column.name))
            filled = filled.where(filled.notna().to_numpy(), own)
            for key, array in stored_cells(self.table, column, filled).items():
                rows = rows.append_column(key, array)
        for role in ["prediction", "target"]:
            rows = rows.append_column(role, self.answer_cells(given(("answer", role))))
        return rows

    def answer_cells(self, cells: pd.Series) -> pa.Array:
        """An example's answer is not among this item's own options, so it stays as it is."""
        is_given = (cells.fillna("") != "").to_numpy()
        values = cells.where(is_given).to_numpy(object, copy=True)
        answers = self.answers
        if answers and is_given.any() and (self.is_change or not answers.options):
            values[is_given] = answers.values(cells[is_given])
        return texts(pd.Series(values, dtype="str"))

    def entries(self, item: int, cell: str) -> list[dict[tuple[str, str], str]]:
        value = parsed(cell)
        if value is None and cell.startswith(('{"', "{'", "[{")):
            raise unlike(cell, EXAMPLE)
        if value is None:
            value = [self.table.cells[self.name][item]]  # with any indentation
        entries = value if isinstance(value, list) else [value]
        if len(entries) > MOST_OTHERS:
            raise InputError(f"it has {len(entries)} entries; the limit is {MOST_OTHERS}")
        return [self.fields(item, entry) for entry in entries]

    def fields(self, item: int, entry: Any) -> dict[tuple[str, str], str]:
        if isinstance(entry, str):
            of = self.image_partner if names_a_file(entry.strip()) else self.text_partner
            return {("shown", of): entry}
        if not isinstance(entry, dict):
            raise unlike(entry, EXAMPLE)
        fields = {}
        for key, value in entry.items():
            if value is None:
                continue
            column = self.table.find(key)
            if column in self.shown_names:
                fields["shown", str(column)] = str(value)
            elif role := self.roles.get(str(column)) or ANSWER_KEYS.get(key):
                fields["answer", role] = str(value).strip()
            elif self.is_change:
                self.require_unchanged(item, key, str(value))
        if not any(kind == "shown" for kind, _ in fields):
            raise InputError(f"it has none of the shown columns, {listing(self.shown_names)}")
        return fields

    def require_unchanged(self, item: int, key: str, value: str) -> None:
        """Or the changes that are shown would seem to be all that it takes."""
        column = self.table.find(key)
        if column and self.roles.get(column) is None and key.lower() == "confidence":
            return
        if column is None or class_key(self.table.cells[column][item]) != class_key(value):
            raise InputError(f"it changes {key!r}, which is not among the shown columns")

    @cached_property
    def image_partner(self) -> str:
        return partner(self.table, self.name, self.shown, "image").name

    @cached_property
    def text_partner(self) -> str:
        is_named = self.table.setting(self.name).of is not None
        forms = ["text", "markdown", "category", "number"] if is_named else ["text", "markdown"]
        return partner(self.table, self.name, self.shown, *forms).name
