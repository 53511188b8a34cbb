"""Items as points, where there is a distance between them."""

import numpy as np
import pandas as pd

from explainers.bundle.columns import ImageColumn
from explainers.bundle.reader import Bundle
from explainers.bundle.spaces import space_of
from explainers.data.features import Number
from explainers.data.schema import Table
from surveys.display.changes import cells_of


def has_distances(bundle: Bundle) -> bool:
    """Rows of numbers and categories have them, and so do a model's pictures of one size."""
    columns = bundle.manifest.columns
    if bundle.manifest.uncertainty:
        return True
    are_photos = any(isinstance(each, ImageColumn) and not each.same_size for each in columns)
    return space_of(columns) is not None and not are_photos


def points_of(bundle: Bundle, contents: pd.Series, among: pd.Series) -> np.ndarray:
    """(n, dimensions), on the scale of the contents `among`.

    An empty cell counts as its column's median or commonest level.
    """
    space = bundle.manifest.space
    if not isinstance(space, Table):
        pixels = bundle.unpack(contents)
        return space.points(pixels, pixels)
    known = cells_of(space, among)
    usual = {}
    for feature in space.features:
        cells = known[feature.name].dropna()
        if isinstance(feature, Number) and feature.date:
            usual[feature.name] = sorted(cells)[len(cells) // 2] if len(cells) else "1970-01"
        elif isinstance(feature, Number):
            usual[feature.name] = cells.median() if len(cells) else 0
        else:
            usual[feature.name] = cells.mode()[0] if len(cells) else feature.levels[0]
    values = space.values(cells_of(space, contents).fillna(usual))
    return space.points(values, space.values(known.fillna(usual)))
