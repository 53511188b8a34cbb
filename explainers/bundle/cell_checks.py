"""Checks the types of a table's columns, and the cells that hold items."""

import io
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from PIL import Image

from explainers.bundle.columns import AnyColumn, CategoryColumn, ImageColumn, NumberColumn
from explainers.bundle.layout import text_column, value_column
from explainers.bundle.tables import COLUMN_TYPES
from explainers.bundle.views import column_or_nulls
from explainers.common.errors import InputError, listing

MOST_CHARACTERS = 100_000
MOST_PIXELS = 20_000_000
IMAGE_FORMATS = ["PNG", "JPEG"]


@dataclass(frozen=True)
class Rows:
    """Rows of one of the tables, which can say which of them is at fault."""

    table: pa.Table

    def __len__(self) -> int:
        return len(self.table)

    def where(self, marked: np.ndarray | pa.ChunkedArray) -> "Rows":
        return Rows(self.table.filter(marked))

    def fault_at(self, position: int, fault: str) -> InputError:
        item = self.table["item"][position].as_py()
        place = "no item" if item is None else f"item {item}"
        if "aid" in self.table.column_names:
            place = f"the aid {self.table['aid'][position].as_py()!r}, {place}"
        return InputError(f"The bundle has {fault} ({place}).")

    def refuse(self, faulty: np.ndarray | pa.ChunkedArray, fault: str) -> None:
        """Raises for the first row that `faulty` marks. A null marks none."""
        positions = pc.indices_nonzero(pa.array(faulty, pa.bool_()))
        if len(positions):
            raise self.fault_at(positions[0].as_py(), fault)


class ImageShape(NamedTuple):
    channels: int
    height: int
    width: int


def with_types(table: pa.Table, file: str, types: dict[str, pa.DataType]) -> pa.Table:
    """The table with exactly these types, of which any width or encoding may be stored."""
    if len(set(table.column_names)) < table.num_columns:
        raise InputError(f"The bundle's {file} has two columns of the same name.")
    unknown = [name for name in table.column_names if name not in types]
    if unknown:
        raise InputError(f"The bundle's {file} has the unknown column {listing(unknown)}.")
    arrays = {}
    for name in table.column_names:
        stored = table[name]
        wrong_type = InputError(
            f"The column {name!r} of the bundle's {file} holds {stored.type}, not {types[name]}."
        )
        if not fits(stored.type, types[name]):
            raise wrong_type
        try:
            arrays[name] = stored.cast(narrowest(stored.type, types[name]))
        except pa.ArrowException as error:
            raise wrong_type from error
    return pa.table(arrays)


def narrowest(stored: pa.DataType, wanted: pa.DataType) -> pa.DataType:
    """Single precision stays as it is: widening would add false digits, and double a heatmap."""
    if stored == pa.float32():
        return stored
    if is_list(stored):
        return pa.list_(narrowest(stored.value_type, wanted.value_type))
    return wanted


def is_list(arrow_type: pa.DataType) -> bool:
    return isinstance(arrow_type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def fits(stored: pa.DataType, wanted: pa.DataType) -> bool:
    if pa.types.is_null(stored):
        return True
    if pa.types.is_dictionary(stored):
        return fits(stored.value_type, wanted)
    if is_list(wanted):
        return is_list(stored) and fits(stored.value_type, wanted.value_type)
    if pa.types.is_struct(wanted):
        if not pa.types.is_struct(stored) or sorted(stored.names) != sorted(wanted.names):
            return False
        return all(fits(stored.field(field.name).type, field.type) for field in wanted)
    if pa.types.is_floating(wanted):
        return pa.types.is_floating(stored) or pa.types.is_integer(stored)
    if pa.types.is_integer(wanted):
        return pa.types.is_integer(stored)
    if wanted == pa.string():
        return stored in (pa.string(), pa.large_string())
    return stored in (pa.binary(), pa.large_binary())


def content_types(columns: list[AnyColumn]) -> dict[str, pa.DataType]:
    types = {value_column(column.name): COLUMN_TYPES[column.form] for column in columns}
    numbers = [column for column in columns if isinstance(column, NumberColumn)]
    return types | {text_column(column.name): pa.string() for column in numbers}


def check_contents(rows: Rows, columns: list[AnyColumn], complete: bool) -> None:
    """`complete` is for a model's inputs, in which a cell is empty only if its column says so."""
    for column in columns:
        cells = rows.table[value_column(column.name)]
        if isinstance(column, ImageColumn):
            rows.refuse(cells.is_null(), f"a missing image in {column.name!r}")
            check_images(rows, cells, column)
            continue
        if complete and not (isinstance(column, NumberColumn) and column.may_be_missing):
            rows.refuse(cells.is_null(), f"an empty cell in {column.name!r}")
        if isinstance(column, NumberColumn):
            check_numbers(rows, column)
        elif isinstance(column, CategoryColumn):
            known = pc.is_in(cells, pa.array([*column.levels, None], pa.string()))
            rows.refuse(pc.invert(known), f"a level of {column.name!r} that isn't in the manifest")
        else:
            check_length(rows, cells, column.name)


def check_length(rows: Rows, texts: pa.ChunkedArray, name: str) -> None:
    too_long = pc.greater(pc.utf8_length(texts), MOST_CHARACTERS)
    rows.refuse(too_long, f"over {MOST_CHARACTERS:,} characters in {name!r}")


def check_numbers(rows: Rows, column: NumberColumn) -> None:
    numbers = rows.table[value_column(column.name)]
    rows.refuse(pc.invert(pc.is_finite(numbers)), f"a number in {column.name!r} that isn't finite")
    texts = column_or_nulls(rows.table, text_column(column.name), pa.string()).to_pandas()
    written = pd.to_numeric(texts, errors="coerce").to_numpy(float)
    agree = np.isclose(written, numbers.to_numpy(), rtol=1e-6, atol=0)
    rows.refuse(texts.notna().to_numpy() & ~agree, f"a text in {column.name!r} unlike its number")


def check_images(rows: Rows, images: pa.ChunkedArray, column: ImageColumn) -> None:
    for position, cell in enumerate(images):
        shape = image_shape(cell.as_py())
        if shape is None:
            raise rows.fault_at(position, f"an image in {column.name!r} that is no PNG or JPEG")
        if shape.height * shape.width > MOST_PIXELS:
            raise rows.fault_at(position, f"an image of over 20 megapixels in {column.name!r}")
        if column.size and column.same_size:
            wanted = ImageShape(column.size.channels, column.size.height, column.size.width)
            if shape != wanted:
                fault = f"an image in {column.name!r} of {in_words(shape)}, not {in_words(wanted)}"
                raise rows.fault_at(position, fault)


def in_words(shape: ImageShape) -> str:
    return f"{shape.width} x {shape.height} pixels x {shape.channels} channels"


def image_shape(data: bytes) -> ImageShape | None:
    """Read from the file's header, without decoding its pixels. None if that can't be read."""
    try:
        with Image.open(io.BytesIO(data), formats=IMAGE_FORMATS) as image:
            return ImageShape(len(image.getbands()), image.height, image.width)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
