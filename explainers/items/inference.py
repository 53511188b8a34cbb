"""Infers a column's form from its cells and, where they leave it open, from its name."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

import pandas as pd

from explainers.common.vocabulary import simplified
from explainers.data.levels import MOST_LEVELS
from explainers.items.attaching import names_a_file
from explainers.items.classes import class_key
from explainers.items.confidences import look_like_probabilities
from explainers.items.nested import Nested, is_number, parsed, scored, texts_in
from explainers.items.plain import PlainTable
from explainers.items.reading import ColumnForm, ItemForm

SAMPLE = 200  # cells, spread over the column
FEW = 9  # of those, whose lists are looked into
LONGEST_LEVEL = 60  # characters
CONFIDENCE = re.compile(r"(ai|model|pred(icted|iction)?)?(conf(idence)?|certainty)")
PREDICTION = re.compile(r"^pred|predict|advice|^top(\d|k|few)")
HEATMAP = re.compile(r"heat|salien|cam$|attention|attribution|relevance|occlusion|mask")
CHANGE = re.compile(r"counterfactual|change|recourse|whatif|^cf")
EXAMPLE = re.compile(r"example|similar|neighbo|nearest|prototype")
SURELY_MARKDOWN = r"(?m)^ {0,3}```|^ *\|? *:?-{3,}:? *\|[ :|-]*\r?$"  # code, or a table's rule
LIKE_MARKDOWN = r"(?m)^#{1,6} \S|\*\*\w[^*\n]*\*\*|`[^`\n]+`|^[-*] \S.*\n[-*] \S"


def sample_of(cells: pd.Series) -> list[str]:
    return cells.iloc[:: max(1, len(cells) // SAMPLE)].tolist()


def mostly(marks: list[bool]) -> bool:
    """A few faulty cells don't change a column's form. They are refused with their row."""
    return bool(marks) and 2 * sum(marks) >= len(marks)


def item_form(table: PlainTable, name: str) -> ItemForm:
    cells = table.filled(name)
    if cells.empty:
        return "text"
    if mostly([names_a_file(cell) for cell in sample_of(cells)]):
        return "image"
    if are_plain_numbers(table, cells) and not table.setting(name).labels:
        return "number"
    if cells.str.contains(SURELY_MARKDOWN).any() or cells.str.contains(LIKE_MARKDOWN).mean() >= 0.2:
        return "markdown"
    if cells.str.len().max() > LONGEST_LEVEL or cells.str.contains("\n").any():
        return "text"
    are_sentences = cells.str.count(" ").mean() >= 2.5
    return "text" if are_sentences or cells.nunique() > MOST_LEVELS else "category"


def are_plain_numbers(table: PlainTable, cells: pd.Series) -> bool:
    """Anything else, such as 007, $5 or 3rd, is best shown just as it was typed."""
    if not table.are_numbers(cells) or cells.str.contains(r"^0\d|^\d{16}|[()]|\d-$").any():
        return False
    numbers = table.read_numbers(cells.drop_duplicates())
    return numbers is not None and not numbers.unit


def form_of(
    table: PlainTable, name: str, classes: Collection[str] = (), is_shown: bool = False
) -> ColumnForm:
    """`classes` are the keys of the target's. What everyone sees is less likely to be an aid."""
    setting = table.setting(name)
    if setting.form:
        return setting.form
    if name not in table.cells:
        return "attribution"  # a family
    cells = table.filled(name)
    sample = sample_of(cells)
    hint = simplified(name)
    values = [parsed(cell) for cell in sample]
    if mostly([value is not None for value in values]):
        filled = [value for value in values if value][:FEW]
        forms = Counter(nested_form(table, value, hint, classes) for value in filled)
        if not forms and not is_shown:
            return "spans"
        if form := max(forms, key=forms.__getitem__, default=None):
            return form
    may_be_confidence = CONFIDENCE.fullmatch(hint) or setting.towards
    are_numeric = mostly([cell[0] in "0123456789.-" and not names_a_file(cell) for cell in sample])
    if may_be_confidence and are_numeric and look_like_probabilities(table, cells):
        return "confidence"
    are_classes = bool(sample) and all(class_key(cell) in classes for cell in sample)
    if are_classes and PREDICTION.search(hint) and not is_shown:
        return "prediction"
    form = item_form(table, name)
    if form == "image" and is_heatmap(table, name, sample, is_shown):
        return "heatmap"
    if setting.of:
        return "change" if CHANGE.search(hint) else "example"
    return form


def is_heatmap(table: PlainTable, name: str, sample: list[str], is_shown: bool) -> bool:
    if mostly([cell.lower().endswith(".npy") for cell in sample]):
        return True
    files = table.bundle.attached.files
    are_grey = mostly([files[cell].kind == "grey" for cell in sample if cell in files])
    setting = table.setting(name)
    hint = simplified(name)
    if CHANGE.search(hint) or EXAMPLE.search(hint):
        return False
    return are_grey and bool(
        setting.of or setting.towards or (HEATMAP.search(hint) and not is_shown)
    )


def nested_form(
    table: PlainTable, value: Nested, hint: str, classes: Collection[str]
) -> ColumnForm | None:
    entries: list[Any] = value if isinstance(value, list) else [value]
    if all(map(is_number, entries)):
        return "attribution"
    if all(isinstance(entry, str) for entry in entries):
        if all(class_key(entry) in classes for entry in entries):
            return "prediction"
        return "example" if EXAMPLE.search(hint) or all(map(names_a_file, entries)) else None
    if all(isinstance(entry, dict) and "start" in entry and "end" in entry for entry in entries):
        return "spans"
    pairs = scored(value)
    if pairs and all(class_key(key) in classes for key, _ in pairs) and not is_span_list(value):
        return "prediction"
    if isinstance(value, list) and not any(texts_in(value)) and isinstance(value[0], list):
        has_images = bool(table.bundle.attached.files)
        is_narrow = len(value[0]) in (2, 3)
        return "spans" if is_span_list(value) or (is_narrow and not has_images) else "heatmap"
    if CHANGE.search(hint):
        return "change"
    if EXAMPLE.search(hint) or pairs is None:
        return "example" if all(isinstance(entry, dict) for entry in entries) else None
    return "spans" if are_words(table, [key for key, _ in pairs]) else "attribution"


def is_span_list(value: Any) -> bool:
    return isinstance(value, list) and mostly([is_span(entry) for entry in value])


def is_span(entry: Any) -> bool:
    match entry:
        case [int(start), int(end)] | [int(start), int(end), _]:
            return start < end
    return False


def are_words(table: PlainTable, keys: list[str]) -> bool:
    """Whether they are found in one of the table's texts, and are not the names of its columns."""
    if mostly([table.find(key) is not None for key in keys]):
        return False
    return any(mostly([key.strip().lower() in text for key in keys]) for text in table.prose)
