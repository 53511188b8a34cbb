"""The right answers, the AI's answers, and how sure it is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from explainers.common.cells import per_distinct
from explainers.common.errors import InputError, listing
from explainers.data.features import Category, Number
from explainers.items.classes import Classes, Options, class_key, classes_of, in_order
from explainers.items.inference import mostly, sample_of
from explainers.items.nested import parsed, required, scored, unlike
from explainers.items.plain import PlainTable, aid_rows
from explainers.items.shown import number_feature, number_texts, texts

CODES = [str(code) for code in range(-1, 11)]  # a target with no other numbers has classes
FRACTION = r"-?[0-9]*[.,][0-9]+(e-[0-9]+)?"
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
    is_percent = chances.groupby(level=0).max().median() > 1
    return Ranked(pd.Series(answers, items, "str", name), shares(table, chances, is_percent))


def top_few(cell: str) -> list[tuple[str, float]]:
    value = required(cell, TOP_FEW)
    if pairs := scored(value):
        return sorted(pairs, key=lambda pair: -pair[1])
    if value and isinstance(value, list) and all(isinstance(entry, str | int) for entry in value):
        return [(str(entry), np.nan) for entry in value]
    raise unlike(cell, TOP_FEW)


def shares(table: PlainTable, values: pd.Series, is_percent: bool) -> pd.Series:
    most = 100 if is_percent else 1
    table.refuse(
        values, (values < 0) | (values > most), f"the confidence {{}} is not from 0 to {most}"
    )
    return (values / 100).round(12) if is_percent else values


def confidence_rows(table: PlainTable, name: str) -> pa.Table:
    numbers = table.numbers(table.filled(name))
    values = numbers.text.dropna().astype(float)
    # Ratings from 1 to 10 are no percentages, and one faulty cell doesn't make the others so.
    is_percent = numbers.unit == "%" or (values.median() > 1 and values.max() > 10)
    return aid_rows(values.index, confidence=pa.array(shares(table, values, is_percent)))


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
        numbers = self.table.numbers(cells).text
        self.table.refuse(cells, numbers.isna(), "{} is not a number")
        return number_texts(self.target, numbers.astype(float))

    def truths(self, name: str) -> pa.Array:
        return texts(self.values(self.columns[name].answers))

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
    require_common_classes(table, classes, cells)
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
    features = [number_feature(table, name, table.numbers(cells)) for cells in columns]
    if features[0].decimals or len(features) == 1:
        return features[0]
    finest = max(features, key=lambda feature: feature.decimals)
    return features[0].model_copy(update={"decimals": finest.decimals, "step": finest.step})


def require_common_classes(table: PlainTable, classes: Classes, columns: list[pd.Series]) -> None:
    """Otherwise the two are coded differently, and the AI would seem always to be wrong."""
    first, *others = columns
    known = {classes.level(cell) for cell in first.unique()}
    for cells in others:
        if len(cells) and known.isdisjoint(map(classes.level, cells.unique())):
            raise InputError(
                f"In {table.name}, {first.name!r} has {listing(first.unique(), 4)} but "
                f"{cells.name!r} has {listing(cells.unique(), 4)}. Spell the classes alike, or say "
                f"what each means with the `labels` of {first.name!r}."
            )
