"""A table of answers as text, and which of its columns mean what."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from pydantic import ValidationError

from analysis.decisions import MEASURES
from analysis.protocol import Protocol
from analysis.stopping import Stopping
from analysis.tables.answers import CORRECTION_COUNTS, CORRECTION_TEXTS, LABELS, NUMBERS, Status
from analysis.tables.columns import (
    optional_column,
    read_exclusions,
    read_labels,
    read_optional_numbers,
    read_outcomes,
    required_cells,
)
from analysis.tables.decision_columns import decisions_in
from analysis.tables.ids import check_no_slips, read_ids
from explainers.common.errors import InputError
from explainers.common.sheets import find_column, matching_columns

PROTOCOL_COLUMN = "planned_design"


@dataclass(frozen=True)
class Source:
    text: pd.DataFrame
    decimal: str | None
    participant: str
    factors: Sequence[str]  # the columns that make a variant; often just one
    item: str | None
    cohort: str | None

    @property
    def key_columns(self) -> list[str]:
        return [self.participant, *self.factors, *filter(None, [self.item])]

    @cached_property
    def roles(self) -> pd.Series:
        """In a table from elsewhere every row is a question, whatever its `role` may mean."""
        is_export = matching_columns(self.text, "planned_outcome")
        if is_export and matching_columns(self.text, "role"):
            return optional_column(self.text, "role")
        return pd.Series("question", self.text.index, dtype="str")

    @cached_property
    def blocks(self) -> pd.Series:
        return self.labels("block", self.text)

    @cached_property
    def deciding(self) -> pd.DataFrame | InputError:
        """A table may have an `advice` of another kind, which mustn't stop the rest."""
        try:
            return decisions_in(self.text, self.decimal, self.factors)
        except InputError as error:
            return error

    @property
    def decisions(self) -> pd.DataFrame:
        """By line, the measures of decisions made with advice. Most tables have none."""
        return pd.DataFrame() if isinstance(self.deciding, InputError) else self.deciding

    @property
    def why_no_decisions(self) -> str:
        return str(self.deciding) if isinstance(self.deciding, InputError) else ""

    def check_ids(self) -> None:
        for name in filter(None, [self.participant, self.item]):
            others = self.text[[column for column in self.key_columns if column != name]]
            check_no_slips(self.text[name], others.assign(block=self.blocks))

    def derives(self, measure: str) -> bool:
        """Whether it follows from the decisions, and has no column of its own."""
        is_known = measure in ("correct", "error", *MEASURES)
        if not is_known or matching_columns(self.text, measure) or self.decisions.empty:
            return False
        return bool(self.decisions[measure].notna().any())

    def in_block(self, name: str | None) -> pd.Series:
        """Marks its lines, whether or not an export put an apostrophe before the name."""
        if name is None:
            return pd.Series(False, self.text.index)
        wanted = read_labels(pd.Series([name.strip()], dtype="str")).item().casefold()
        found = [each for each in self.blocks.unique() if each.casefold() in (wanted, f"'{wanted}")]
        return self.blocks.isin(found)

    def rows(self, outcomes: pd.Series) -> pd.DataFrame:
        """The lines for which `outcomes` has a value, with that value as y."""
        outcomes = outcomes.dropna()
        text = self.text.loc[outcomes.index]
        levels = [required_labels(text[factor]) for factor in self.factors]
        columns = {
            "y": outcomes,
            "participant": read_ids(required_cells(text[self.participant])),
            "variant": levels[0].str.cat(levels[1:], sep="/") if levels[1:] else levels[0],
            "question": read_ids(required_cells(text[self.item])) if self.item else "",
        }
        columns |= {name: self.labels(name, text) for name in LABELS}
        if self.cohort:
            columns["cohort"] = read_labels(text[find_column(text, self.cohort)])
        for name in NUMBERS:
            columns[name] = read_optional_numbers(optional_column(text, name), self.decimal)

        table = pd.DataFrame(columns | correction_columns(text))
        table["excluded"] = read_exclusions(table["excluded"])
        table["item"] = distinct_items(table)
        table["cohort"] = cohorts_by_version(table["cohort"], optional_column(text, "version"))
        return table

    def labels(self, name: str, text: pd.DataFrame) -> pd.Series:
        """A column that is the participant, a factor or the item is not read a second time."""
        column = optional_column(text, name)
        if column.name in self.key_columns:
            return pd.Series("", text.index, dtype="str")
        return read_labels(column)


def status_of(text: pd.DataFrame, participant: str, recruiting: bool) -> Status:
    """`recruiting` overrules the table."""

    def flags(name: str) -> pd.Series:
        if not matching_columns(text, name):
            return pd.Series([0])
        column = optional_column(text, name)[text[participant] != ""]
        return read_outcomes(column, decimal=".").fillna(0)

    simulated = flags("simulated")
    if simulated.nunique() > 1:
        raise InputError("The table mixes simulated participants with people. Analyse them apart.")
    recruiting = recruiting or bool(flags("recruiting").any())
    return Status(bool(simulated.any()), recruiting, stopping_of(text))


def required_labels(column: pd.Series) -> pd.Series:
    return read_labels(required_cells(column))


def correction_columns(text: pd.DataFrame) -> dict[str, pd.Series]:
    """There is always a `curve`. It is empty for an answer that involved no corrections."""
    if not {*CORRECTION_TEXTS, *CORRECTION_COUNTS} <= set(text.columns):
        return {"curve": pd.Series("", text.index, dtype="str")}
    texts = {name: text[name] for name in CORRECTION_TEXTS}
    counts = {name: read_outcomes(text[name], decimal=".") for name in CORRECTION_COUNTS}
    return texts | counts


def distinct_items(table: pd.DataFrame) -> pd.Series:
    """Where blocks reuse ids, the block becomes part of each item's id."""
    blocks_per_item = table.groupby("question")["block"].nunique()
    if (blocks_per_item > 1).any():
        return table["block"] + ": " + table["question"]
    return table["question"]


def cohorts_by_version(cohorts: pd.Series, versions: pd.Series) -> pd.Series:
    """People are compared within one design, so each version has cohorts of its own."""
    if versions.nunique() > 1:
        return cohorts + ", version " + versions
    return cohorts


def stopping_of(text: pd.DataFrame) -> Stopping | None:
    """Of several exports joined together, the one that allows the least."""
    stated = set(optional_column(text, "stopping").str.lower().unique())
    for stopping in reversed(Stopping):
        if stopping in stated:
            return stopping
    return None


def protocol_in(text: pd.DataFrame) -> Protocol | None:
    """Each participant's first row has it, if their study has more than a plain design."""
    if text.empty or PROTOCOL_COLUMN not in text:
        return None
    stated = set(text[PROTOCOL_COLUMN].unique()) - {""}
    if len(stated) != 1:
        cause = "holds several designs" if stated else "has lost the rows that held the design"
        raise InputError(
            f"The column {PROTOCOL_COLUMN!r} {cause}. Use a whole export, or remove the column."
        )
    try:
        return Protocol.model_validate_json(stated.pop())
    except ValidationError as error:
        raise InputError(
            f"The column {PROTOCOL_COLUMN!r} has been changed. Export again, or remove it."
        ) from error
