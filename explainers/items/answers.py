"""The right answers, the AI's answers, and how sure it is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from explainers.common.cells import per_distinct
from explainers.common.errors import listing
from explainers.data.features import Category, Number
from explainers.items.classes import Classes, Options, class_key, classes_of, in_order
from explainers.items.codings import require_one_coding
from explainers.items.confidences import are_percentages, shares
from explainers.items.inference import mostly, sample_of
from explainers.items.nested import parsed, required, scored, unlike
from explainers.items.plain import PlainTable, aid_rows
from explainers.items.shown import exact_texts, number_feature, number_texts, texts

CODES = [str(code) for code in range(-1, 11)]  # a target with no other numbers has classes
FRACTION = r"-?[0-9]*[.,][0-9]+(e-[0-9]+)?"
MOST_WRITTEN_DECIMALS = 4  # a prediction with more was never rounded
MOST_DECIMALS = 12
TOP_FEW = '{"cat": 0.7, "dog": 0.2}'


@dataclass(frozen=True)
class Ranked:
    """A column of answers, by item and best first. Only the top few have confidences."""

    answers: pd.Series
    confidences: pd.Series | None = None


def ranked(table: PlainTable, name: str) -> Ranked:
    cells = table.filled(name)
    if not mostly([parsed(cell) is not None for cell in sample_of(cells)]):
        return Ranked(cells)
    lists = list(table.each(cells, lambda _, cell: top_few(cell)))
    items = cells.index.repeat([len(pairs) for pairs in lists])
    answers = [answer.strip() for pairs in lists for answer, _ in pairs]
    chances = pd.Series([chance for pairs in lists for _, chance in pairs], items, float, name)
    is_percent = are_percentages(chances.groupby(level=0).max())
    return Ranked(pd.Series(answers, items, "str", name), shares(table, chances, is_percent))


def top_few(cell: str) -> list[tuple[str, float]]:
    value = required(cell, TOP_FEW)
    if pairs := scored(value):
        return sorted(pairs, key=lambda pair: -pair[1])
    if value and isinstance(value, list) and all(isinstance(entry, str | int) for entry in value):
        return [(str(entry), np.nan) for entry in value]
    raise unlike(cell, TOP_FEW)


@dataclass(frozen=True)
class Answers:
    """Reads any cell that holds a value of the target."""

    table: PlainTable
    target: Number | Category
    columns: dict[str, Ranked]  # the truth's first
    classes: Classes | None = None
    options: Options | None = None

    def values(self, cells: pd.Series) -> pd.Series:
        if self.options:
            return self.options.chosen(cells, [other.answers for other in self.columns.values()])
        if classes := self.classes:
            levels = per_distinct(cells, lambda cell: classes.level(cell) or "")
            known = listing(classes.target.levels)
            self.table.refuse(cells, levels == "", f"{{}} is none of the classes {known}")
            return levels
        assert isinstance(self.target, Number)  # noqa: S101 (it has no classes and no options)
        return number_texts(self.target, self.numbers(cells))

    def numbers(self, cells: pd.Series) -> pd.Series:
        numbers = self.table.numbers(cells).text
        self.table.refuse(cells, numbers.isna(), "{} is not a number")
        return numbers.astype(float)

    def truths(self, name: str) -> pa.Array:
        """Answers are scored against them, so a number is never rounded."""
        cells = self.columns[name].answers
        if isinstance(self.target, Number):
            return texts(exact_texts(self.target, self.numbers(cells)))
        return texts(self.values(cells))

    def best(self, name: str) -> pd.Series:
        """By item: the first of any top few."""
        return self.values(self.columns[name].answers).groupby(level=0).first()

    def prediction_rows(self, name: str) -> pa.Table:
        column = self.columns[name]
        rows = aid_rows(column.answers.index, prediction=texts(self.values(column.answers)))
        if column.confidences is None:
            return rows
        return rows.append_column("confidence", pa.array(column.confidences))


def read_answers(
    table: PlainTable, truth: str | None, predictions: list[str], options: list[str]
) -> Answers | None:
    columns = {truth: Ranked(table.filled(truth))} if truth else {}
    columns |= {name: ranked(table, name) for name in predictions}
    if not columns:
        return None
    name = next(iter(columns))
    cells = [column.answers for column in columns.values()]
    if options:
        own = Options(table, options)
        levels = in_order(list({option for slots in own.lists() for option in slots}))
        target = Category(name=name, label=table.label(name), levels=levels)
        return Answers(table, target, columns, options=own)
    if is_numeric(table, list(columns.values())):
        return Answers(table, numeric_target(table, name, cells), columns)
    classes = classes_of(table, name, cells)
    require_one_coding(table, classes, cells)
    return Answers(table, classes.target, columns, classes)


def is_numeric(table: PlainTable, columns: list[Ranked]) -> bool:
    first, *others = [column.answers for column in columns]
    setting = table.setting(str(first.name))
    if setting.form in ("number", "category"):
        return setting.form == "number"
    if setting.labels or any(column.confidences is not None for column in columns):
        return False
    if not are_nearly_all_numbers(table, first):
        return False
    keys = per_distinct(first, class_key)
    if not set(keys[keys.str.contains("[0-9]")]) <= set(CODES):
        return not (others and are_many_codes(keys, per_distinct(others[0], class_key)))
    for cells in others:
        is_fraction = per_distinct(cells, class_key).str.fullmatch(FRACTION)
        if keys.nunique() <= 2:
            table.refuse(
                cells,
                is_fraction,
                f"{{}} is no class of {first.name!r}. Give the predicted class here, or set the "
                f"form of {first.name!r} to number",
            )
        if is_fraction.any():
            return True
    return False


def are_nearly_all_numbers(table: PlainTable, cells: pd.Series) -> bool:
    """The few others are then refused with their row."""
    distinct = cells.drop_duplicates()
    numbers = table.read_numbers(distinct)
    return numbers is None or numbers.text.count() > 3 * len(numbers.strays)


def are_many_codes(truths: pd.Series, predictions: pd.Series) -> bool:
    """Small whole numbers that recur, and that the AI mostly gets exactly right."""
    are_small = pd.concat([truths, predictions]).str.fullmatch("[0-9]{1,3}").all()
    recur = 3 * truths.nunique() <= len(truths)
    return bool(are_small and recur and truths.eq(predictions.reindex(truths.index)).mean() > 0.5)


def numeric_target(table: PlainTable, name: str, columns: list[pd.Series]) -> Number:
    """Its decimals are the first column's, or more where the predictions need them."""
    first, *others = [table.numbers(cells) for cells in columns]
    target = number_feature(table, name, first)
    truths = first.text.astype(float).groupby(level=0).first()
    needed = [decimals_needed(other.text.dropna().astype(float), truths) for other in others]
    decimals = max(needed, default=0)
    if decimals <= target.decimals:
        return target
    return target.model_copy(update={"decimals": decimals, "step": 10.0**-decimals})


def decimals_needed(advice: pd.Series, truths: pd.Series) -> int:
    """All that it was written with. Endless ones are cut at a hundredth of its usual error."""
    for decimals in range(MOST_WRITTEN_DECIMALS + 1):
        if advice.round(decimals).equals(advice):
            return decimals
    errors = (advice - truths.reindex(advice.index)).abs()
    usual = errors[errors > 0].median()
    if pd.isna(usual):
        return MOST_WRITTEN_DECIMALS
    return int(np.clip(np.ceil(2 - np.log10(usual)), 0, MOST_DECIMALS))
