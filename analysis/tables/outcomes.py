"""Reads one outcome from a table: its rows, its baseline, and what can be compared on it."""

from dataclasses import dataclass

import pandas as pd

from analysis.decisions import MEASURES
from analysis.layout import Layout
from analysis.plan import COHORT, Outcome
from analysis.tables import design
from analysis.tables.answers import Answers, Status
from analysis.tables.measures import Measured, Measures
from analysis.tables.source import Source
from explainers.common.errors import InputError, listing, validated
from explainers.common.sheets import find_column, matching_columns

NO_BLOCKS = "The table has no blocks: call the column that names them 'block'."


@dataclass(frozen=True)
class OutcomeReader:
    measures: Measures
    status: Status
    planned: list[Outcome]
    only: dict[str, list[str]]  # as in `Protocol`

    @property
    def source(self) -> Source:
        return self.measures.source

    @property
    def may_hold_decisions(self) -> bool:
        return bool(len(self.source.decisions) or self.source.why_no_decisions)

    def require(self, name: str) -> None:
        if name != COHORT and not self.measures.knows(name):
            find_column(self.source.text, name)

    def located(self, outcome: Outcome) -> Outcome:
        """Spelled as the table has it. What a plan names may have no answers yet."""
        if outcome in self.planned:
            return outcome
        measure = outcome.measure
        may_derive = measure in MEASURES or (outcome.is_accuracy and self.may_hold_decisions)
        if may_derive and not self.measures.knows(measure):
            require_derivable(self.source, measure)
        if not self.measures.knows(measure):
            measure = find_column(self.source.text, measure)
        blocks = {name.casefold(): name for name in self.source.blocks.unique() if name}
        known = f"The blocks are {listing(blocks.values())}." if blocks else NO_BLOCKS
        block = outcome.block and blocks.get(outcome.block.casefold())
        if outcome.block and not block:
            raise InputError(f"There is no block {outcome.block!r}. {known}")
        baseline = outcome.baseline and blocks.get(outcome.baseline.casefold(), outcome.baseline)
        is_block = baseline in blocks.values()
        if baseline and not is_block and not matching_columns(self.source.text, baseline):
            raise InputError(f"There is no block or column {baseline!r}. {known}")
        if baseline and not is_block and find_column(self.source.text, baseline) == measure:
            raise InputError(f"The baseline {baseline!r} is the outcome itself. Name another.")
        fields = {"measure": measure, "block": block, "baseline": baseline}
        return validated(Outcome, outcome.model_dump() | fields)

    def measured(self, outcome: Outcome) -> Measured:
        source = self.source
        wanted = (
            source.in_block(outcome.block) if outcome.block else ~source.in_block(outcome.baseline)
        )
        return self.measures.read(outcome.measure, wanted)

    def before(self, outcome: Outcome, after: pd.DataFrame) -> pd.DataFrame:
        """The baseline is a block or, in a table with a row for each person, a column."""
        in_block = self.source.in_block(outcome.baseline)
        if in_block.any() or outcome in self.planned:
            return self.measures.read(outcome.measure, in_block).table
        same_lines = pd.Series(self.source.text.index.isin(after.index), self.source.text.index)
        return self.measures.read(str(outcome.baseline), same_lines).table

    def answers(self, outcome: Outcome, measured: Measured, layout: Layout) -> Answers:
        table = measured.table
        if outcome in self.planned and outcome.name in self.only:
            layout = design.restricted(layout, self.only[outcome.name])
        is_outside_levels = table["variant"].isin(list(layout.arms)) & bool(layout.within)
        stored_as = {variant: variant for variant in layout.variants}
        if not table.empty and is_outside_levels.all():
            names = design.between_names(layout)
            stored_as = {variant: arm for arm, variant in names.items()}
            table = table.assign(variant=table["variant"].map(names))
            layout = design.between_only(layout)
        else:
            table = table[~is_outside_levels]
        design.check_design(table, layout)
        design.check_no_repeats(table, measured.has_items)

        before = self.before(outcome, table) if outcome.baseline else None
        if before is not None:
            table = table.assign(baseline=table["participant"].map(baselines(before)).astype(float))
        return Answers(
            table=table,
            outcome=outcome,
            layout=layout,
            stored_as=stored_as,
            status=self.status,
            planned=outcome in self.planned,
            has_items=measured.has_items,
            before=before,
        )


def require_derivable(source: Source, measure: str) -> None:
    if matching_columns(source.text, measure):
        return
    raise InputError(
        source.why_no_decisions
        or f"There is no column {measure!r}, and no row to work it out from. For that, decisions "
        "need the columns 'initial', 'advice', 'answer' and 'truth', and a stated chance needs "
        f"'probability'. The columns are {listing(source.text.columns)}."
    )


def baselines(before: pd.DataFrame) -> pd.Series:
    """Each participant's mean, with the ease of the questions that they got taken out."""
    counted = before[before["excluded"] == ""]
    ease = before["question"].map(counted.groupby("question")["y"].mean()).astype(float)
    return (before["y"] - ease + counted["y"].mean()).groupby(before["participant"]).mean()
