"""A stored plain table, with what a block says of its columns. It names the row of any fault."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from explainers.bundle.attachments import Attached
from explainers.bundle.layout import value_column
from explainers.bundle.reader import Bundle
from explainers.bundle.tables import AID_TYPES
from explainers.common.cells import Numbers, read_numbers
from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import simplified
from explainers.items.nested import quoted
from explainers.items.reading import ColumnSetting

Value = TypeVar("Value")
LONGEST_NUMBER = 40  # characters
BATCH = 2000  # cells that are held as Python objects at once
FAMILY_MEMBER = re.compile(r"[\s_.:-]+")  # between a family's name and a feature's


def fault_in(table: str, column: str, row: int, line: int, fault: str) -> InputError:
    place = f"row {row}" if row == line else f"row {row} (line {line})"
    return InputError(f"{table}, {place}, column {column!r}: {fault}.")


def readable(name: str) -> str:
    """`prior_arrests` becomes "Prior arrests". A name with capitals is taken to be as meant."""
    words = name.replace("_", " ").strip() or name
    return words.capitalize() if name.islower() else words


@dataclass(frozen=True)
class PlainTable:
    """Its cells are series of text, by item and named for their column."""

    bundle: Bundle
    settings: dict[str, ColumnSetting] = field(default_factory=dict)  # by column or family

    @property
    def name(self) -> str:
        return self.bundle.manifest.name

    @cached_property
    def cells(self) -> pd.DataFrame:
        items = self.bundle.tables.items
        names = [column.name for column in self.bundle.manifest.columns]
        return pd.DataFrame({name: items[value_column(name)].to_pandas() for name in names})

    @cached_property
    def by_simple_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for column in self.cells.columns:
            found.setdefault(simplified(column), []).append(column)
        return found

    @cached_property
    def prose(self) -> list[str]:
        """The first cells of each column that holds no lists, run together."""
        heads = [self.cells[name].head(BATCH) for name in self.cells.columns]
        return [" ".join(head[~head.str.match(r"\s*[\[{]")]).lower() for head in heads]

    def find(self, name: str) -> str | None:
        """The column with this very name, or the one that differs only in case and spacing."""
        if name in self.cells:
            return name
        alike = self.by_simple_name.get(simplified(name), [])
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str, role: str) -> str:
        if column := self.find(name):
            return column
        raise InputError(f"{role}: {self.name} has no column {name!r}. {self.offer}")

    @property
    def offer(self) -> str:
        return f"Its columns are {listing(self.cells.columns, most=40)}."

    def family(self, name: str) -> dict[str, str]:
        """For `shap`, the columns `shap_age` and `shap_sex` by `age` and `sex`."""
        members = {}
        for column in self.cells.columns:
            mark = FAMILY_MEMBER.match(column, len(name))
            if mark and column.casefold().startswith(name.casefold()):
                members[column[mark.end() :]] = column
        return members if len(members) > 1 else {}

    def setting(self, column: str) -> ColumnSetting:
        return self.settings.get(column) or ColumnSetting()

    def label(self, column: str) -> str:
        return self.setting(column).label or readable(column)

    def filled(self, column: str) -> pd.Series:
        """The cells that aren't empty, stripped."""
        cells = self.cells[column].str.strip()
        return cells[cells != ""]

    def fault(self, column: object, item: int, fault: str) -> InputError:
        items = self.bundle.tables.items
        row = items["row"][item].as_py()
        return fault_in(self.name, str(column), row, items["line"][item].as_py(), fault)

    def refuse(self, cells: pd.Series, is_faulty: pd.Series, fault: str) -> None:
        """For the first such cell, which takes the place of {} in `fault`."""
        for item, cell in cells[is_faulty.to_numpy()].head(1).items():
            raise self.fault(cells.name, int(str(item)), fault.replace("{}", quoted(cell)))

    def each(self, cells: pd.Series, read: Callable[[int, str], Value]) -> Iterator[Value]:
        """`read` gets an item and its cell. What it refuses is given its row."""
        for start in range(0, len(cells), BATCH):
            batch = cells.iloc[start : start + BATCH]
            for item, cell in zip(batch.index.tolist(), batch.tolist(), strict=True):
                try:
                    yield read(item, cell)
                except InputError as error:
                    raise self.fault(cells.name, item, str(error)) from error

    def array(
        self, cells: pd.Series, read: Callable[[int, str], object], kind: pa.DataType
    ) -> pa.ChunkedArray:
        batches = (cells.iloc[start : start + BATCH] for start in range(0, len(cells), BATCH))
        return pa.chunked_array(
            (pa.array(list(self.each(some, read)), kind) for some in batches), kind
        )

    def read_numbers(self, cells: pd.Series, column: str | None = None) -> Numbers | None:
        """By position. None if they could be read in two ways."""
        plain = self.bundle.manifest.table
        own = self.setting(column or str(cells.name)).decimal
        decimal = own or (plain.decimal if plain else None)
        try:
            return read_numbers(cells.str.strip().reset_index(drop=True), decimal)
        except InputError:
            return None

    def are_numbers(self, cells: pd.Series) -> bool:
        if cells.empty or cells.str.len().max() > LONGEST_NUMBER:
            return False
        numbers = self.read_numbers(cells.drop_duplicates())
        return numbers is None or (numbers.strays.empty and numbers.text.notna().any())

    def numbers(self, cells: pd.Series, column: str | None = None) -> Numbers:
        """`column` is the one whose settings hold, if it isn't the cells' own."""
        numbers = self.read_numbers(cells, column)
        if numbers is None:
            fault = "{} could have decimals or thousands. Set the column's `decimal` to . or ,"
            self.refuse(cells, cells.str.contains("[.,]"), f"{fault} to say which")
            raise InputError(f"Set the `decimal` of the column {cells.name!r} to . or ,")
        is_stray = pd.Series(numbers.text.index.isin(numbers.strays.index))
        self.refuse(cells, is_stray, "{} is not a number")
        return Numbers(numbers.text.set_axis(cells.index), numbers.unit, numbers.strays)

    def file(self, name: str) -> Attached:
        file = self.bundle.attached.files.get(name.strip())
        if file is None:
            raise InputError(
                f"the file {quoted(name)} is missing. It must lie beside the table or in a folder "
                "there, and be uploaded with it in one zip"
            )
        if file.fault:
            raise InputError(f"the file {quoted(name)} {file.fault}")
        return file

    def image(self, name: str) -> Attached:
        if not name.strip():
            raise InputError("its image is missing")
        file = self.file(name)
        if file.kind == "array":
            raise InputError(f"the file {quoted(name)} is an array, not an image")
        return file

    def images(self, cells: pd.Series) -> pa.ChunkedArray:
        return self.array(cells, lambda _, name: self.image(name).reference, pa.binary())


def aid_rows(items: pd.Index, **columns: object) -> pa.Table:
    """Rows of the aids, but for the aid's name. An item's rows stand best first."""
    ranks = items.to_series().groupby(level=0).cumcount()
    arrays = {"item": items.to_numpy(), "rank": ranks.to_numpy()} | columns
    table = pa.table(arrays)
    return table.cast(pa.schema({name: AID_TYPES[name] for name in table.column_names}))
