"""Tells which spellings are the same class, and which cell means which of an item's options."""

import re
import string
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from explainers.common.cells import level_key, per_distinct
from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import simplified
from explainers.data.features import Category
from explainers.data.levels import MOST_LEVELS
from explainers.items.nested import quoted, required, unlike
from explainers.items.plain import PlainTable

WHOLE = re.compile(r"^\+?(-?\d+)[.,]0{1,2}$")
TRUTH_VALUES = {"true": "1", "false": "0"}
LETTER = re.compile(r"\(?([a-z])\)?")
MOST_OPTIONS = 26
Way = Callable[[int, str], str | None]  # from an item and its cell to an option
OPTIONS_EXAMPLE = '["first option", "second option"]'


def class_key(cell: str) -> str:
    """What all spellings of a class have in common: Yes and yes, or 1, 1.0 and True."""
    key = WHOLE.sub(r"\1", level_key(cell))
    return TRUTH_VALUES.get(key, key)


@dataclass(frozen=True)
class Classes:
    target: Category
    key: Callable[[str], str]
    by_key: dict[str, str]

    def level(self, cell: str) -> str | None:
        return self.by_key.get(self.key(cell.strip()))


def classes_of(table: PlainTable, name: str, columns: list[pd.Series]) -> Classes:
    """A class is spelled as the first column that has it usually does."""
    letters = {cell for cell in columns[0].unique() if len(cell) == 1}
    case_matters = len({letter.lower() for letter in letters}) < len(letters)

    def key(cell: str) -> str:
        return cell if case_matters and len(cell) == 1 else class_key(cell)

    labels = {
        key(level): label
        for cells in reversed(columns)
        for level, label in table.setting(str(cells.name)).labels.items()
    }
    coded = {key(label): code for code, label in labels.items() if key(label) not in labels}
    by_key: dict[str, str] = {}
    for cells in columns:
        counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        for cell in map(str, counts.index):
            by_key.setdefault(coded.get(key(cell), key(cell)), WHOLE.sub(r"\1", cell))
    if len(by_key) > MOST_LEVELS:
        raise InputError(
            f"The column {name!r} of {table.name} has {len(by_key):,} classes; the limit is "
            f"{MOST_LEVELS}. If the options differ by item, name them with `options`."
        )
    if unknown := sorted(labels.keys() - by_key.keys()):
        raise InputError(
            f"columns.{name}.labels: there is no class {listing(unknown)}, only "
            f"{listing(by_key.values())}."
        )
    target = Category(
        name=name,
        label=table.label(name),
        levels=in_order(list(by_key.values())),
        level_labels={by_key[code]: labels[code] for code in sorted(labels)},
    )
    return Classes(target, key, by_key | {label: by_key[code] for label, code in coded.items()})


def in_order(levels: list[str]) -> list[str]:
    if all(re.fullmatch(r"-?[0-9]+", level) for level in levels):
        return sorted(levels, key=int)
    return sorted(levels, key=lambda level: (level.casefold(), level))


@dataclass(frozen=True)
class Options:
    """Each item's own options: from one column of lists, or from a column for each."""

    table: PlainTable
    columns: list[str]

    @cached_property
    def slots(self) -> list[list[str]]:
        """By item. An empty option keeps its place, so that letters mean the same in each row."""
        first = self.table.cells[self.columns[0]]
        if len(self.columns) == 1:
            return list(self.table.each(first, lambda _, cell: checked(listed(cell))))
        rows = self.table.cells[self.columns].to_numpy().tolist()
        return list(self.table.each(first, lambda item, _: checked(rows[item])))

    def lists(self) -> list[list[str]]:
        return [list(filter(None, slots)) for slots in self.slots]

    def chosen(self, cells: pd.Series, others: list[pd.Series]) -> pd.Series:
        """Each cell as its option's text. The `others` may show how positions are counted."""
        rows = list(zip(cells.index, cells.tolist(), strict=True))
        ways: list[Way] = [self.by_text, self.by_column, self.by_letter]
        hits = [sum(way(item, cell) is not None for item, cell in rows) for way in ways]
        way = ways[hits.index(max(hits))]
        if max(hits) < len(rows) and (first := self.first_position(cells, others, max(hits))):
            way = first

        def read(item: int, cell: str) -> str:
            if option := way(item, cell) or self.by_text(item, cell):
                return option
            options = listing(filter(None, self.slots[item]))
            raise InputError(f"{quoted(cell)} is none of its options, {options}")

        return pd.Series(list(self.table.each(cells, read)), cells.index, "str", cells.name)

    def at(self, item: int, position: int) -> str | None:
        slots = self.slots[item]
        return (slots[position] or None) if 0 <= position < len(slots) else None

    def by_text(self, item: int, cell: str) -> str | None:
        if cell in self.slots[item]:
            return cell
        key = class_key(cell)
        alike = [option for option in self.slots[item] if class_key(option) == key]
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def column_positions(self) -> dict[str, int]:
        return {simplified(column): position for position, column in enumerate(self.columns)}

    def by_column(self, item: int, cell: str) -> str | None:
        return self.at(item, self.column_positions.get(simplified(cell), -1))

    def by_letter(self, item: int, cell: str) -> str | None:
        letter = LETTER.fullmatch(level_key(cell))
        return self.at(item, string.ascii_lowercase.index(letter[1])) if letter else None

    def first_position(self, cells: pd.Series, others: list[pd.Series], hits: int) -> Way | None:
        """Positions count from 0 if one is 0, and from 1 if one is the number of options."""
        own = positions(cells)
        if own is None or 2 * hits > len(cells):
            return None
        counted = [found for found in map(positions, others) if found is not None]
        starts = self.possible_starts(own) or self.possible_starts(pd.concat([own, *counted]))
        if len(starts) != 1:
            raise InputError(
                f"The column {cells.name!r} of {self.table.name} has positions that could count "
                "from 0 or from 1. Give each option's text, or its letter."
            )
        return lambda item, cell: self.at(item, int(class_key(cell)) - starts[0])

    def possible_starts(self, found: pd.Series) -> list[int]:
        sizes = [len(self.slots[item]) for item in found.index]
        shown = {0: (found == 0).any(), 1: (found == sizes).any()}
        return [start for start, is_shown in shown.items() if is_shown]


def positions(cells: pd.Series) -> pd.Series | None:
    keys = per_distinct(cells, class_key)
    return keys.astype(int) if keys.str.fullmatch("[0-9]{1,2}").all() else None


def listed(cell: str) -> list[str]:
    options = required(cell, OPTIONS_EXAMPLE)
    if not isinstance(options, list) or any(isinstance(entry, list | dict) for entry in options):
        raise unlike(cell, OPTIONS_EXAMPLE)
    return ["" if option is None else str(option) for option in options]


def checked(cells: list[str]) -> list[str]:
    slots = [cell.strip() for cell in cells]
    options = list(filter(None, slots))
    if not 2 <= len(options) <= MOST_OPTIONS:
        raise InputError(f"an item needs 2 to {MOST_OPTIONS} options, not {len(options)}")
    if len(set(options)) < len(options):
        raise InputError("two of its options are the same")
    return slots
