"""A heatmap as small translucent pictures, which the page stretches over the photo."""

import numpy as np
import pandas as pd
from PIL import Image

from explainers.bundle.columns import ImageColumn
from surveys.display import photos
from surveys.display.contents import image_in
from surveys.display.forms import Heatmap, Missing
from surveys.display.meanings import Telling
from surveys.display.parts import Key
from surveys.display.scores import score_text
from surveys.display.wording import fill

MOST_CELLS = 96  # on a side; a finer map is averaged down
FEWEST_CELLS = 48  # a coarser one is interpolated, which browsers do less smoothly
SHADES = 15
# survey.css has these colours too, in the legend.
ABOVE = (240, 20, 60)
BELOW = (0, 105, 240)
WHITE = (255, 255, 255)
OPACITY = 0.85  # at full strength
FULL_COLOUR = 0.995  # the quantile from which cells have it, lest a few outliers bleach the rest


def heatmap(telling: Telling, row: pd.Series, plane: np.ndarray) -> Heatmap | Missing:
    """`plane` (height, width) is stretched over the item's image."""
    bundle = telling.bundle
    words = telling.words
    column = bundle.manifest.column(telling.aid.of or bundle.manifest.columns[0].name)
    image = image_in(bundle.cells(bundle.items["content"][row["item"]])[column.name])
    ink = isinstance(column, ImageColumn) and column.ink
    photo = photos.photo(image, words.term(column.label), ink)
    cells = upright_cells(plane, image)
    if not cells.any():
        return Missing(form="missing")

    sizes = np.abs(cells)
    full = float(np.quantile(sizes[sizes > 0], FULL_COLOUR, method="higher"))
    shares = cells / full if photo.enlarged else smoothed(cells / full)
    shades = np.rint(SHADES * shares.clip(-1, 1)).astype(int)
    is_unsigned = telling.are_unsigned(cells)
    key = Key(words.matters_more, "") if is_unsigned else telling.key(shades)
    sentences = [
        fill(words.strongest_region, meaning=meaning, region=words.regions[peak(sign * cells)])
        for sign, meaning in [(1, key.above), (-1, key.below)]
        if meaning
    ]
    return Heatmap(
        form="heatmap",
        heading=telling.heading(words.own_heatmap),
        caption=telling.caption,
        photo=photo,
        colours=layer(shades, ABOVE, BELOW),
        stripes=layer(np.minimum(2 * shades, 0).clip(-SHADES), WHITE, WHITE) if key.below else "",
        ticks=ticks(cells, full, bool(key.above), bool(key.below)),
        key=key,
        least=words.matters_less if is_unsigned else "",
        description=" ".join(sentences),
    )


def upright_cells(plane: np.ndarray, image: bytes) -> np.ndarray:
    cells = photos.upright_over(Image.fromarray(plane.astype(np.float32)), image)
    cells.thumbnail((MOST_CELLS, MOST_CELLS), Image.Resampling.BOX, reducing_gap=None)
    return np.asarray(cells)


def smoothed(shares: np.ndarray) -> np.ndarray:
    height, width = shares.shape
    factor = max(FEWEST_CELLS // max(height, width), 1)
    size = (factor * width, factor * height)
    smooth = np.asarray(Image.fromarray(shares).resize(size, Image.Resampling.BICUBIC))
    return smooth.clip(shares.min(), shares.max())  # it overshoots, perhaps into the other sign


def layer(shades: np.ndarray, above: tuple[int, ...], below: tuple[int, ...]) -> str:
    """A PNG in which each cell is as opaque as its shade is strong."""
    palette: list[int] = []
    for shade in range(-SHADES, SHADES + 1):
        palette += [*(below if shade < 0 else above), round(255 * OPACITY * abs(shade) / SHADES)]
    image = Image.fromarray((shades + SHADES).astype(np.uint8))
    image.putpalette(palette, "RGBA")
    return photos.embedded(photos.encoded(image, "PNG", optimize=True))


def ticks(cells: np.ndarray, full: float, has_above: bool, has_below: bool) -> list[str]:
    found = ["0"]
    if has_below:
        found.insert(0, ("≤ " if cells.min() < -full else "") + score_text(-full, True))
    if has_above:
        found.append(("≥ " if cells.max() > full else "") + score_text(full, has_below))
    return found


def peak(cells: np.ndarray) -> int:
    """The ninth of the picture, row by row, in which the values above zero add up to most."""
    ninths = Image.fromarray(cells.clip(0)).resize((3, 3), Image.Resampling.BOX)
    return int(np.asarray(ninths).argmax())
