"""The columns and names that a study's design gives its tables."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis.protocol import Protocol
from analysis.tables.source import PROTOCOL_COLUMN
from surveys.domain.design.protocol import is_plain, protocol_of
from surveys.domain.results.codebook import CODEBOOK, DESIGN, OF_WIDE, STIMULI
from surveys.domain.taking.survey import (
    Survey,
    variant_labels,
)
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import Block, ItemBlock
from surveys.tasktypes.base.shared_out import JUDGEMENT_COLUMNS, SharedOutBlock

FACTOR_PREFIX = "factor."  # no question's name has a dot


def type_of(column: str, block: Block) -> str:
    return "float64" if column in block.numeric_exports else "str"


@dataclass(frozen=True)
class Columns:
    spec: StudyFile  # the live one
    surveys: dict[int, Survey]  # every opened version, by its number

    @cached_property
    def blocks(self) -> list[Block]:
        return [block for survey in self.surveys.values() for block in survey.spec.blocks]

    @cached_property
    def labels(self) -> dict[tuple[int, str], str]:
        return variant_labels(self.surveys)

    @cached_property
    def variants(self) -> list[str]:
        """And after them any arms, which stand for the trials outside a within-subject level."""
        if self.protocol:
            return list(self.protocol.layout.variants | self.protocol.layout.arms)
        return list(dict.fromkeys(self.labels.values() or self.spec.shown))

    @cached_property
    def protocol(self) -> Protocol | None:
        surveys = list(self.surveys.values())
        return None if is_plain(surveys) else protocol_of(surveys)

    @cached_property
    def follow_ups(self) -> dict[str, str]:
        """The type of the column for each thing that is asked after a trial."""
        types: dict[str, str] = {}
        for block in self.blocks:
            for name, query in block.follow_ups.items() if isinstance(block, ItemBlock) else []:
                is_numeric = query.is_numeric and types.get(name) != "str"
                types[name] = "float64" if is_numeric else "str"
        return types

    @cached_property
    def factor_columns(self) -> dict[str, dict[str, str]]:
        """Where the study file has `factors`: by column and variant, the level."""
        if not (self.protocol and self.spec.factors):
            return {}
        layout = self.protocol.layout
        arms = {arm: layout.arm_levels(first) for arm, (first, *_) in layout.arms.items()}
        return {
            f"{FACTOR_PREFIX}{factor}": {
                name: levels[factor] for name, levels in (layout.variants | arms).items()
            }
            for factor in layout.factors
        }

    @cached_property
    def task_columns(self) -> dict[str, str]:
        """Those that the study's task types add, with their meanings."""
        columns: dict[str, str] = {}
        for block in self.blocks:
            columns |= block.further_measures | block.exports
        return self.judging | columns | self.derived

    @cached_property
    def judging(self) -> dict[str, str]:
        """Likewise, the columns that every judgement has."""
        is_judged = any(isinstance(block, SharedOutBlock) for block in self.blocks)
        return JUDGEMENT_COLUMNS if is_judged else {}

    @cached_property
    def derived(self) -> dict[str, str]:
        """Likewise, the measures that follow from a trial's row, and that some block yields."""
        return {
            name: meaning
            for survey in self.surveys.values()
            for block in survey.blocks
            for name, meaning in block.settings.derived.items()
            if name in block.measures
        }

    @cached_property
    def measures(self) -> dict[str, str]:
        """The type of the column for each value that is stored beside a trial's answer."""
        own = {
            name: type_of(name, block) for block in self.blocks for name in block.further_measures
        }
        return own | self.follow_ups

    @cached_property
    def details(self) -> dict[str, str]:
        """The type of the column for each field of an answer's detail."""
        return {name: type_of(name, block) for block in self.blocks for name in block.exports}

    def with_variant_labels(self, table: pd.DataFrame) -> pd.DataFrame:
        """For a table with each row's `version` and `variant`."""
        keys = zip(table["version"].tolist(), table["variant"].tolist(), strict=True)
        labels = pd.Series([self.labels[key] for key in keys], table.index, "str")
        orders = {variant: order for order, variant in enumerate(self.variants, 1)}
        return table.assign(variant=labels, variant_order=labels.map(orders).astype("int64"))

    def design_columns(self, table: pd.DataFrame, protocol: Protocol) -> dict[str, object]:
        columns: dict[str, object] = {"planned_outcome": protocol.outcomes[0].measure}
        for name, levels in self.factor_columns.items():
            columns[name] = table["variant"].map(levels).astype("str")
        if self.spec.within:
            periods = [
                order.split().index(variant) + 1 if variant in order.split() else None
                for order, variant in zip(table["order"], table["variant"], strict=True)
            ]
            columns["period"] = pd.Series(periods, table.index, "Int64")
        stated = pd.Series(protocol.model_dump_json(exclude_defaults=True), table.index, "str")
        return columns | {PROTOCOL_COLUMN: stated.where(table["position"] == 1, "")}

    def wide_column(self, block: str, item: str, variant: str) -> str:
        """Within subjects, a question is asked in several variants."""
        if self.spec.within and self.protocol and variant in self.protocol.layout.variants:
            return f"{block} ({variant}): {item}"
        return f"{block}: {item}"

    def codebook(self) -> pd.DataFrame:
        questions = {
            f"{block.name}: {item}": text
            for survey in self.surveys.values()
            for block in survey.blocks
            for item, text in block.settings.meanings().items()
        }
        stimuli = {f"stimuli: {column}": meaning for column, meaning in STIMULI.items()}
        factors = dict.fromkeys(self.factor_columns, "The variant's level of this factor.")
        design = DESIGN | factors if self.protocol else {}
        meanings = CODEBOOK | OF_WIDE | design | self.task_columns | questions | stimuli
        return pd.DataFrame(meanings.items(), columns=["column", "meaning"])
