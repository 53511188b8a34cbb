"""The decisions of those who count, by block and variant."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis.tables.source import Source

Key = tuple[str, str]  # a block and a variant


@dataclass(frozen=True)
class Decided:
    table: pd.DataFrame  # from `Source.rows`, with the columns of `Source.decisions`
    problem: str = ""  # why columns that seem to hold decisions can't be read as such

    @classmethod
    def of(cls, source: Source, variants: list[str]) -> "Decided":
        """A trial with only a first answer is no decision, and one whose time ran out is."""
        decisions = source.decisions
        if decisions.empty or source.item is None:
            return cls(pd.DataFrame(), source.why_no_decisions)
        decisions = decisions[decisions["has_answer"] | decisions["correct"].notna()]
        table = source.rows(pd.Series(0.0, decisions.index)).join(decisions)
        table = table[table["excluded"] == ""]
        places = {variant: place for place, variant in enumerate(variants)}
        return cls(table.sort_values("variant", key=lambda names: names.map(places), kind="stable"))

    @cached_property
    def groups(self) -> dict[Key, pd.DataFrame]:
        if self.table.empty:
            return {}
        blocks = self.table.sort_index()["block"].unique()
        by_key = dict(iter(self.table.groupby(["block", "variant"], sort=False)))
        return {key: rows for block in blocks for key, rows in by_key.items() if key[0] == block}

    @cached_property
    def unadvised(self) -> list[Key]:
        """The groups to whom no advice was offered."""
        return [key for key, rows in self.groups.items() if is_unadvised(rows)]


def is_unadvised(rows: pd.DataFrame) -> bool:
    never_shown = (rows["advised"] == 0).all() and rows["opened"].isna().all()
    is_one_stage = not rows["has_both_answers"].any()
    return bool(not rows["has_advice"].any() or (never_shown and is_one_stage))
