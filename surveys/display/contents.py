"""An item's cells as participants see them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from explainers.bundle.columns import (
    AnyColumn,
    CategoryColumn,
    ImageColumn,
    NumberColumn,
    TextColumn,
)
from explainers.bundle.reader import Bundle
from explainers.bundle.spaces import space_of
from explainers.common.errors import InputError
from explainers.data.schema import Picture
from surveys.display import photos
from surveys.display.forms import Content
from surveys.display.parts import Facts, Part, Passage, Photo, Row
from surveys.display.wording import Wording

SMALL_PICTURE = 64  # pixels wide
MOST_EMBEDDED = 48_000  # bytes of a model's own picture

Cell = str | bytes | None


@contextmanager
def naming_item(item: int | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"item {item}: {error}") from error


def picture_space(bundle: Bundle) -> Picture | None:
    """If each item is one picture, as a model takes it."""
    space = space_of(bundle.manifest.columns)
    return space if isinstance(space, Picture) else None


def content(bundle: Bundle, stored: Any, words: Wording) -> Content:
    """`stored` is a cell of the bundle's `content` column."""
    cells = bundle.cells(stored)
    columns = bundle.manifest.columns
    space = picture_space(bundle)
    if space and is_served_as_it_is(bundle):
        image = photos.source(image_in(cells[columns[0].name]), MOST_EMBEDDED)
        return Content(image=image, ink=space.ink, large=space.width > SMALL_PICTURE)
    shown = [shown_cell(column, cells[column.name], words) for column in columns]
    rows = [cell for cell in shown if isinstance(cell, Row)]
    if len(rows) == len(shown):
        return Content(rows=rows)
    return Content(parts=gathered(shown))


def is_served_as_it_is(bundle: Bundle) -> bool:
    """The pictures of a trained model were written here, with no metadata, pixel for pixel."""
    return bool(bundle.manifest.uncertainty or bundle.manifest.concepts)


def image_in(cell: Cell) -> bytes:
    if not isinstance(cell, bytes):
        raise InputError("its image is missing")
    return cell


def shown_cell(column: AnyColumn, cell: Cell, words: Wording) -> Row | Passage | Photo:
    label = words.term(column.label)
    if cell is None:
        return Row(label, words.not_known)
    if isinstance(column, ImageColumn):
        return photos.photo(image_in(cell), label, column.ink)
    if isinstance(column, TextColumn):
        return Passage(form=column.form, column=column.name, label=label, text=str(cell))
    return fact(column, cell, words)


def fact(column: NumberColumn | CategoryColumn, cell: Cell, words: Wording) -> Row:
    is_missing_level = isinstance(column, CategoryColumn) and cell == column.missing
    is_unknown = cell is None or (is_missing_level and cell not in column.level_labels)
    text = words.not_known if is_unknown else column.readable(str(cell), words.term)
    return Row(words.term(column.label), text)


def gathered(cells: list[Row | Passage | Photo]) -> list[Part]:
    """Neighbouring rows share a table."""
    parts: list[Any] = []
    for are_rows, run in groupby(cells, lambda cell: isinstance(cell, Row)):
        neighbours = list(run)
        parts += [Facts(form="facts", rows=neighbours)] if are_rows else neighbours
    return parts
