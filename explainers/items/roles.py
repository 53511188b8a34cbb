"""Which column is what, for one block: from its settings, and by inference."""

from dataclasses import dataclass
from typing import cast, get_args

from explainers.bundle.reader import Bundle
from explainers.common.errors import InputError
from explainers.common.vocabulary import simplified
from explainers.items.answers import ranked
from explainers.items.classes import class_key
from explainers.items.confidences import are_probabilities
from explainers.items.inference import CONFIDENCE, form_of
from explainers.items.plain import PlainTable
from explainers.items.reading import ADVICE_NAMES, ColumnForm, ColumnSetting, ItemForm, Reading

ITEM_FORMS = get_args(ItemForm)


@dataclass(frozen=True)
class Roles:
    """Columns are named as the table spells them. A family of columns counts as one."""

    table: PlainTable
    truth: str | None
    advice: str | None
    options: list[str]
    shown: dict[str, ItemForm]
    aids: dict[str, str]  # each one's column, by its name in the study file; the advice is first
    forms: dict[str, ColumnForm]  # of those columns

    @property
    def spare(self) -> list[str]:
        used = {self.truth, *self.options, *self.shown, *self.forms}
        for name in self.forms.keys() - set(self.table.cells.columns):
            used.update(self.table.family(name).values())
        return [column for column in self.table.cells.columns if column not in used]


def column_or_family(table: PlainTable, name: str) -> str | None:
    return table.find(name) or (name.casefold() if table.family(name) else None)


def with_settings(bundle: Bundle, settings: dict[str, ColumnSetting]) -> PlainTable:
    table = PlainTable(bundle)
    for name, setting in sorted(settings.items()):
        column = column_or_family(table, name) or table.require(name, "columns")
        if column in table.settings:
            raise InputError(f"columns: {column!r} is there twice.")
        table.settings[column] = setting
    return table


def inferred_advice(table: PlainTable, truth: str | None) -> str | None:
    columns = [table.find(name) for name in ADVICE_NAMES]
    return next((column for column in columns if column and column != truth), None)


def class_keys(table: PlainTable, truth: str | None, advice: str | None) -> set[str]:
    columns = [table.filled(truth)] if truth else []
    if advice:
        columns.append(ranked(table, advice).answers)
    return {class_key(cell) for cells in columns for cell in cells.unique()}


def assign(bundle: Bundle, reading: Reading) -> Roles:
    table = with_settings(bundle, reading.columns)
    truth = table.require(reading.truth, "truth") if reading.truth else None
    options = [table.require(name, "options") for name in reading.options]
    advice = table.require(reading.advice, "advice") if reading.advice else None
    advice = advice or inferred_advice(table, truth)

    named = {
        name: column_or_family(table, name) or table.require(name, "show") for name in reading.show
    }
    in_show = set(named.values())
    for name in reading.listed:
        column = column_or_family(table, name)
        if column and column not in options and (column in table.cells or is_scores(table, column)):
            named[name] = column
    if advice:
        named.setdefault(reading.advice or advice, advice)
    refuse_truth(table, truth, named)
    for column in confidence_columns(table):
        if column not in (truth, *named.values()):
            named[column] = column

    classes = class_keys(table, truth, advice)
    forms: dict[str, ColumnForm] = {
        column: "prediction"
        if column == advice
        else form_of(table, column, classes, column in in_show)
        for column in named.values()
    }
    shown = {
        column: cast(ItemForm, form)
        for column, form in forms.items()
        if column in in_show and form in ITEM_FORMS
    }
    if not shown:
        raise InputError(
            f"show: name the columns of {table.name} that everyone sees. {table.offer}"
        )
    forms = {column: form for column, form in forms.items() if column not in shown}
    aids = {name: column for name, column in named.items() if column in forms}
    aids = dict(sorted(aids.items(), key=lambda entry: entry[1] != advice))
    return Roles(table, truth, advice, options, under_spans(table, shown, forms), aids, forms)


def is_scores(table: PlainTable, family: str) -> bool:
    """A name that merely starts some columns' names may be meant for another block."""
    members = table.family(family).values()
    return any(table.are_numbers(table.filled(column).head(20)) for column in members)


def refuse_truth(table: PlainTable, truth: str | None, named: dict[str, str]) -> None:
    for name, column in named.items():
        members = [column] if column in table.cells else table.family(column).values()
        if truth in members:
            raise InputError(
                f"truth: {truth!r} has the right answers, so it can't be shown, listed by a "
                f"variant or given as advice, as {name!r} is."
            )


def confidence_columns(table: PlainTable) -> list[str]:
    """The one that is read though nothing lists it. A name alone is no reason to refuse a table."""
    columns = list(table.cells.columns)
    stated = [column for column in columns if table.setting(column).form == "confidence"]
    inferred = [
        column
        for column in columns
        if CONFIDENCE.fullmatch(simplified(column))
        and form_of(table, column) == "confidence"
        and are_probabilities(table, table.filled(column))
    ]
    return (stated + inferred)[:1]


def under_spans(
    table: PlainTable, shown: dict[str, ItemForm], aids: dict[str, ColumnForm]
) -> dict[str, ItemForm]:
    """A column with spans is plain text, however short it is or like Markdown it looks."""
    shown = dict(shown)
    for name in (name for name, form in aids.items() if form == "spans"):
        if of := table.setting(name).of:
            candidates = [table.find(of)]
        else:
            prose = [column for column, form in shown.items() if form in ("text", "markdown")]
            candidates = [*(prose or (column for column in shown if shown[column] == "category"))]
        match candidates:
            case [str(column)] if column in shown and table.setting(column).form is None:
                shown[column] = "text"
    return shown
