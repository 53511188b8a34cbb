"""Which columns of a table hold judgements of systems' outputs, if any do."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from analysis.tables.multiple_choice import decimal_beside_choices
from analysis.tables.options import Options
from explainers.common.errors import InputError, listing
from explainers.common.sheets import find_column, matching_columns

Kind = Literal["comparisons", "ratings"]

NEEDED: dict[Kind, list[str]] = {
    "comparisons": ["a", "b", "winner"],
    "ratings": ["system", "rating"],
}
USUAL_NAMES = {
    "participant": ["rater", "annotator", "worker", "worker_id"],
    "item": ["prompt_id", "question_id", "prompt"],
    "a": ["model_a", "system_a", "left"],
    "b": ["model_b", "system_b", "right"],
}


@dataclass(frozen=True)
class JudgementColumns:
    text: pd.DataFrame
    options: Options

    @property
    def is_export(self) -> bool:
        return bool(matching_columns(self.text, "planned_outcome"))

    @cached_property
    def decimal(self) -> str | None:
        return self.options.decimal or decimal_beside_choices(self.text)

    @cached_property
    def kinds(self) -> list[Kind]:
        """Those that the table has the columns for, or that the caller names a column of."""
        return [
            kind
            for kind, roles in NEEDED.items()
            if all(map(self.name_of, roles)) or any(role in self.stated for role in roles)
        ]

    @property
    def are_meant(self) -> bool:
        """A table from elsewhere may have such columns beside the outcome that it is about."""
        is_named = any(role in self.stated for roles in NEEDED.values() for role in roles)
        if is_named:
            return True
        if self.is_export:
            return bool(self.kinds and matching_columns(self.text, "role"))
        has_outcome = self.options.outcome or matching_columns(self.text, "correct")
        return bool(self.kinds) and not has_outcome

    @cached_property
    def rows(self) -> pd.Series:
        """Marks the lines that are judgements. In a table from elsewhere, all are."""
        if self.is_export and matching_columns(self.text, "role"):
            return self.text[find_column(self.text, "role")] == "judgement"
        return pd.Series(True, self.text.index)

    @property
    def participant(self) -> str:
        return self.required("participant")

    @cached_property
    def stated(self) -> dict[str, Any]:
        """The names that the caller gave, by role."""
        return self.options.model_dump(exclude_defaults=True)

    def name_of(self, role: str) -> str | None:
        """A column that the caller names for one role is not taken for another."""
        if stated := self.stated.get(role):
            return find_column(self.text, stated)
        taken = [self.stated.get(other) for other in ["participant", "item"]]
        if own := matching_columns(self.text, role):
            is_taken = any(own == matching_columns(self.text, name) for name in taken if name)
            return None if is_taken else find_column(self.text, role)
        usual = USUAL_NAMES.get(role, [])
        found = [column for name in usual for column in matching_columns(self.text, name)]
        return found[0] if found else None

    def required(self, role: str) -> str:
        name = self.name_of(role)
        if name is None:
            raise InputError(
                f"There is no column {role!r}. The columns are {listing(self.text.columns)}. "
                f"Name the one that stands for {role!r}.",
                option=role,
            )
        return name

    def require_some(self) -> None:
        """Says which column of a comparison is missing, unless there are ratings."""
        if not self.kinds:
            for role in NEEDED["comparisons"]:
                self.required(role)

    def optional(self, role: str) -> pd.Series:
        name = self.name_of(role)
        return self.text[name] if name else pd.Series("", self.text.index, "str", name=role)
