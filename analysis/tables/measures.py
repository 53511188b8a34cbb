"""Finds a measure in a table: as a column, a questionnaire's question, or a scale of those."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.decisions import MEASURES
from analysis.protocol import Scale
from analysis.tables.columns import optional_column, read_labels, read_outcomes
from analysis.tables.decision_columns import OBSERVED
from analysis.tables.design import check_one_per_participant
from analysis.tables.ids import read_ids
from analysis.tables.multiple_choice import holds_choices
from analysis.tables.source import Source
from explainers.common.cells import read_numbers
from explainers.common.sheets import find_column, matching_columns


@dataclass(frozen=True)
class Measured:
    table: pd.DataFrame  # from `Source.rows`
    has_items: bool


@dataclass(frozen=True)
class Measures:
    source: Source
    scales: Sequence[Scale] = ()
    ratings: Sequence[str] = ()  # as in `Protocol`

    def read(self, name: str, wanted: pd.Series) -> Measured:
        """`wanted` marks the lines to look at. If none has the measure, the table is empty."""
        source = self.source
        if source.derives(name) and name not in self.ratings:
            return self.of_trials(name, source.decisions[name][wanted])
        trials = source.text[wanted & (source.roles == "question")]
        columns = [] if name in self.ratings else matching_columns(trials, name)
        if columns and (trials[columns[0]] != "").any():
            outcomes = read_outcomes(trials[find_column(trials, name)], source.decimal)
            return self.of_trials(name, outcomes)

        scores = [self.scores(scale, wanted) for scale in self.scales if scale.name == name]
        outcomes = pd.concat(scores) if scores else self.numbers([name], wanted)
        table = source.rows(outcomes).assign(item=name, question=name)
        return Measured(table, has_items=bool(columns) and table.empty)

    def of_trials(self, name: str, outcomes: pd.Series) -> Measured:
        table = self.source.rows(outcomes)
        if name in (*MEASURES, *OBSERVED):
            table["chance"] = np.nan  # that is the chance of being right
        return Measured(table, has_items=self.source.item is not None)

    def knows(self, name: str) -> bool:
        is_scale = any(scale.name == name for scale in self.scales)
        return is_scale or self.source.derives(name) or bool(self.asking([name]).any())

    def asking(self, questions: list[str]) -> pd.Series:
        """Marks the lines that answer these questions of a questionnaire."""
        items = optional_column(self.source.text, self.source.item or "item")
        return (self.source.roles == "questionnaire") & items.isin(questions)

    def entries(self, questions: list[str], wanted: pd.Series) -> pd.Series:
        return optional_column(self.source.text, "answer")[wanted & self.asking(questions)]

    def numbers(self, questions: list[str], wanted: pd.Series) -> pd.Series:
        return read_outcomes(self.entries(questions, wanted), self.source.decimal)

    def responses(self, scale: Scale, wanted: pd.Series) -> pd.DataFrame:
        """A column for each question, with reversed ones turned round.

        There is a row for each time that someone answered all of them, named by its first line.
        """
        in_block = wanted & self.source.in_block(scale.block)
        table = self.source.rows(self.numbers(scale.questions, in_block))
        is_reversed = table["question"].isin(scale.reverse)
        table["y"] = table["y"].mask(is_reversed, scale.low + scale.high - table["y"])
        lines = table.index.to_series()
        table["line"] = lines.groupby([table["participant"], table["variant"]]).transform("min")
        responses = table.pivot_table("y", index="line", columns="question")
        return responses.reindex(columns=scale.questions).dropna()

    def scores(self, scale: Scale, wanted: pd.Series) -> pd.Series:
        return self.responses(scale, wanted).mean(axis=1).astype(float)

    def numbers_or_labels(self, column: pd.Series) -> pd.Series:
        """In one spelling, and empty where a value is missing."""
        numbers = read_numbers(column, self.source.decimal)
        if numbers.strays.empty and not holds_choices(column, self.source.decimal):
            return read_labels(numbers.text.fillna("").astype("str"))
        return read_labels(column.mask(column.str.lower().isin(["na", "n/a", "nan"]), ""))

    def of_people(self, name: str) -> pd.Series:
        """Each participant's first answer or score, as text."""
        text = self.source.text
        people = read_ids(text[self.source.participant])
        everywhere = pd.Series(True, text.index)
        scores = [self.scores(scale, everywhere) for scale in self.scales if scale.name == name]
        if scores:
            values = pd.concat(scores).sort_index().astype("str")
        elif self.asking([name]).any() or not matching_columns(text, name):
            values = self.entries([name], everywhere)
        else:
            values = self.numbers_or_labels(text[find_column(text, name)])
            given = pd.DataFrame({"participant": people, name: values})[values != ""]
            check_one_per_participant(given, given[name], name, f"values for {name!r}")
        values = values[values != ""]
        return values.groupby(people[values.index]).first()
