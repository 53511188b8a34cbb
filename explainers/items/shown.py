"""The columns of the items that everyone sees, in their forms."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from explainers.bundle.columns import (
    AnyColumn,
    CategoryColumn,
    ImageColumn,
    NumberColumn,
    TextColumn,
)
from explainers.bundle.layout import text_column, value_column
from explainers.common.cells import Numbers
from explainers.common.errors import InputError, listing
from explainers.data.features import Number
from explainers.data.measurements import number_of
from explainers.data.options import Column
from explainers.items.classes import class_key
from explainers.items.plain import PlainTable
from explainers.items.reading import ItemForm

LARGEST_ROUNDING = 0.005  # of its value; a number that would lose more gets its own digits


def shown_column(table: PlainTable, name: str, form: ItemForm) -> AnyColumn:
    label = table.label(name)
    match form:
        case "image":
            return ImageColumn(name=name, label=label)
        case "text" | "markdown":
            return TextColumn(form=form, name=name, label=label)
        case "category":
            levels = sorted(table.filled(name).unique())
            labels = level_labels(table, name)
            return CategoryColumn(name=name, label=label, levels=levels, level_labels=labels)
        case "number":
            feature = number_feature(table, name, table.numbers(table.cells[name]))
            return NumberColumn(**feature.model_dump())


def level_labels(table: PlainTable, name: str) -> dict[str, str]:
    """By each level as the table spells it."""
    labels = {class_key(level): label for level, label in table.setting(name).labels.items()}
    levels = table.filled(name).unique()
    return {level: labels[class_key(level)] for level in levels if class_key(level) in labels}


def number_feature(table: PlainTable, name: str, numbers: Numbers) -> Number:
    if numbers.text.isna().all():
        raise InputError(f"The column {name!r} of {table.name} has no numbers.")
    feature = number_of(replace(numbers, text=numbers.text.rename(name)), Column())
    unit = table.setting(name).unit or numbers.unit
    return Number(**feature.model_dump() | {"label": table.label(name), "unit": unit})


def number_texts(feature: Number, values: pd.Series) -> pd.Series:
    """At the feature's decimals, unless that would misstate a small value."""
    distinct = values.dropna().unique()
    texts = dict(zip(distinct, feature.text(distinct), strict=True))
    lost = np.abs(distinct.round(feature.decimals) - distinct)
    for value in distinct[lost > LARGEST_ROUNDING * np.abs(distinct)]:
        texts[value] = np.format_float_positional(value, 3, fractional=False, trim="-")
    return values.map(texts).astype("str")


def exact_texts(feature: Number, values: pd.Series) -> pd.Series:
    """At the feature's decimals, or with as many more as a value has."""
    distinct = values.unique()
    texts = {
        value: text if float(text) == value else np.format_float_positional(value, trim="-")
        for value, text in zip(distinct, feature.text(distinct), strict=True)
    }
    return values.map(texts).astype("str")


def stored_cells(table: PlainTable, column: AnyColumn, cells: pd.Series) -> dict[str, pa.Array]:
    """The column as a bundle's tables hold it. The cells may be those of examples."""
    key = value_column(column.name)
    if isinstance(column, ImageColumn):
        return {key: table.images(cells)}
    if isinstance(column, NumberColumn):
        values = table.numbers(cells, column.name).text.astype(float)
        return {
            key: pa.array(values),
            text_column(column.name): texts(number_texts(column, values)),
        }
    if isinstance(column, CategoryColumn):
        cells = cells.str.strip()
    return {key: texts(cells.mask(cells == "") if (cells == "").any() else cells)}


def texts(cells: pd.Series) -> pa.Array:
    return pa.array(cells).cast(pa.string())


def partner(table: PlainTable, aid: str, shown: list[AnyColumn], *forms: str) -> AnyColumn:
    """The shown column that an aid is `of`."""
    candidates = {column.name: column for column in shown if column.form in forms}
    named = table.setting(aid).of
    if named is None and len(candidates) == 1:
        return next(iter(candidates.values()))
    if named and (name := table.require(named, f"columns.{aid}.of")) in candidates:
        return candidates[name]
    kind = " or ".join(forms)
    if not candidates:
        raise InputError(
            f"show: {aid!r} belongs to a column of the form {kind}, but none is shown."
        )
    raise InputError(
        f"columns.{aid}.of: name the shown {kind} column that it belongs to: {listing(candidates)}."
    )
