"""A wide table, with a row for each person, as Qualtrics and Google Forms export it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis.tables.columns import FALSE_WORDS, TRUE_WORDS, without_zero_decimals
from explainers.common.errors import InputError
from explainers.common.sheets import find_column, matching_columns
from explainers.common.vocabulary import simplified

LEGACY_NAMES = {"ResponseId": "V1", "Status": "V7", "Finished": "V10"}
PREVIEW_STATUSES = ["1", "2", "survey preview", "survey test"]
PREVIEW_CHANNELS = ["preview", "test"]
REPEAT_NUMBER = re.compile(r" \([0-9]+\)$")


@dataclass(frozen=True)
class Responses:
    table: pd.DataFrame
    texts: dict[str, str]  # of each column's question
    source: str  # the file's name, without its ending

    @cached_property
    def by_text(self) -> dict[str, list[str]]:
        columns = defaultdict(list)
        for name, text in self.texts.items():
            for spelling in {text, REPEAT_NUMBER.sub("", name)}:
                columns[spelling].append(name)
        return dict(columns)

    def columns_called(self, name: str) -> list[str]:
        """By name or by text. Many questions may have the same text."""
        if name in self.table:
            return [name]
        if name in self.by_text:
            return self.by_text[name]
        wanted = simplified(name)
        alike = [column for column, text in self.texts.items() if simplified(text) == wanted]
        return matching_columns(self.table, name) or alike

    def column(self, name: str) -> pd.Series:
        matches = self.columns_called(name)
        return self.table[matches[0] if len(matches) == 1 else find_column(self.table, name)]

    def optional(self, name: str) -> pd.Series:
        """One of Qualtrics' own columns, or empty cells."""
        matches = self.columns_called(name)
        if not matches and self.is_legacy and LEGACY_NAMES.get(name) in self.table:
            matches = [LEGACY_NAMES[name]]
        if not matches:
            return pd.Series("", self.table.index, dtype="str", name=name)
        return self.table[matches[0]]

    @cached_property
    def is_legacy(self) -> bool:
        """Older exports number Qualtrics' own columns, and name them only in the second row."""
        return "V1" in self.table and bool(self.table["V1"].str.startswith("R_").all())

    @cached_property
    def is_from_qualtrics(self) -> bool:
        return bool(self.optional("ResponseId").str.startswith("R_").any())

    def ids(self, participant: str) -> pd.Series:
        """A column that the user named must exist. Otherwise Qualtrics' ids or lines will do."""
        if participant != "participant" or matching_columns(self.table, participant):
            return self.column(participant)
        ids = self.optional("ResponseId")
        if (ids != "").any():
            return ids
        return f"{self.source} line " + self.table.index.to_series().astype("str")

    def exclusions(self) -> pd.Series:
        is_preview = self.optional("DistributionChannel").str.lower().isin(PREVIEW_CHANNELS)
        if self.is_from_qualtrics:
            statuses = without_zero_decimals(self.optional("Status")).str.lower()
            is_preview |= statuses.isin(PREVIEW_STATUSES)
        stated = self.optional("excluded")
        return stated.mask(self.are_unfinished(), "not finished").mask(is_preview, "preview")

    def are_unfinished(self) -> pd.Series:
        """In an unknown language, Qualtrics' `Progress` tells: it is 100 at the end."""
        column = self.optional("Finished")
        words = without_zero_decimals(column).str.lower().str.rstrip(".")
        says_no = words.isin(["0", *FALSE_WORDS])
        is_unknown = ~(says_no | words.isin(["1", *TRUE_WORDS]))
        if (words == "").all() or not is_unknown.any():
            return says_no
        progress = pd.to_numeric(self.optional("Progress"), errors="coerce")
        unexplained = column[is_unknown & ~progress.between(0, 100)]
        if len(unexplained) or not self.is_from_qualtrics:
            strays = unexplained if len(unexplained) else column[is_unknown]
            raise InputError(
                f"Column {column.name!r} must say whether each person finished, but line "
                f"{strays.index[0]} has {strays.iloc[0]!r}. Write 1 or 0 in every row, or "
                "rename the column if it means something else."
            )
        return says_no | (is_unknown & (progress < 100))
