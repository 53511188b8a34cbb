"""Heatmaps over an image: written out as rows of numbers, or in a file."""

import numpy as np
import pyarrow as pa

from explainers.bundle.attachments import Attached, as_grid
from explainers.bundle.tables import AID_TYPES
from explainers.common.errors import InputError
from explainers.items.attaching import names_a_file
from explainers.items.nested import quoted, required, unlike
from explainers.items.plain import PlainTable, aid_rows

EXAMPLE = "[[0.1, 0.5], [0.0, 0.9]], with rows of one length"


def heatmap_rows(table: PlainTable, name: str, of: str) -> pa.Table:
    """A file stays where it is, and its row refers to it."""
    cells = table.filled(name)
    images = table.cells[of].tolist()

    def in_a_file(item: int, cell: str) -> bytes | None:
        if not names_a_file(cell):
            return None
        file = table.file(cell)
        if file.kind == "colour":
            raise InputError(
                f"{quoted(cell)} is in colour, but a heatmap is a grey image or an array. To show "
                "it as it is, set the column's form to image"
            )
        require_fit(file.height, file.width, table.image(images[item]))
        return file.reference

    def written_out(item: int, cell: str) -> list[np.ndarray] | None:
        if names_a_file(cell):
            return None
        grid = grid_of(cell)
        require_fit(len(grid), grid.shape[1], table.image(images[item]))
        return list(grid)

    return aid_rows(
        cells.index,
        image=table.array(cells, in_a_file, pa.binary()),
        heatmap=table.array(cells, written_out, AID_TYPES["heatmap"]),
    )


def grid_of(cell: str) -> np.ndarray:
    try:
        numbers = np.array(required(cell, EXAMPLE), float)
    except (ValueError, TypeError, OverflowError) as error:
        raise unlike(cell, EXAMPLE) from error
    try:
        return as_grid(numbers)
    except InputError as error:
        raise InputError(f"the heatmap {error}") from error


def require_fit(height: int, width: int, image: Attached) -> None:
    """It has the image's size, or is a coarser grid: in its proportions, or square.

    A square one comes from a model that stretches each image to a square.
    """
    is_square = height == width <= max(image.height, image.width)
    is_no_finer = height <= image.height and width <= image.width
    # Some cell size must give both counts, each rounded up or down.
    is_in_proportion = image.height * (width - 1) < image.width * (height + 1) and image.width * (
        height - 1
    ) < image.height * (width + 1)
    shares_a_side = height == image.height or width == image.width
    as_stored = (image.width, image.height) if image.sideways else None
    is_exact = (height, width) in [(image.height, image.width), as_stored]
    if not (is_exact or is_square or (is_no_finer and is_in_proportion and not shares_a_side)):
        raise InputError(
            f"a heatmap of {width} x {height} cells (width x height) doesn't fit its image of "
            f"{image.width} x {image.height} pixels. Give it the image's size, or a coarser grid "
            "that is square or in the image's proportions"
        )
