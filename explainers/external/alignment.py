"""Matches weights with the items' features, words and pixels, and checks that they belong there."""

import io
import re

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from explainers.bundle.attachments import as_grid, examined
from explainers.common.errors import InputError, listing
from explainers.external.outputs import Model
from explainers.external.weights import Weights
from explainers.items.heatmaps import require_fit

SAME_ORDER = "Explain the very rows of the items, in their order"
THUMBNAIL = (16, 16)
LEAST_LIKENESS = 0.8  # a correlation between two thumbnails


def by_feature(
    scores: np.ndarray, weights: Weights, features: pd.DataFrame, model: Model | None
) -> pd.DataFrame:
    """The scores (rows, inputs) under the features' names. A category's codes are added up."""
    inputs = explained_inputs(scores.shape[1], weights, features, model)
    if weights.data is not None:
        require_same_values(inputs, weights.data, weights.rounding)
    frame = pd.DataFrame(scores, features.index, inputs.columns)
    origins = [origin_of(name, features) for name in frame.columns]
    return frame.T.groupby(origins, sort=False).sum(skipna=False).T


def explained_inputs(
    count: int, weights: Weights, features: pd.DataFrame, model: Model | None
) -> pd.DataFrame:
    """What the explained function took: the items' columns, or a pipeline's last step's."""
    names = weights.names
    if names and set(names) <= set(features.columns):
        return features[names]
    own = features[model.input_names] if model and model.input_names else features
    transformed = model.transformed(features) if model else None
    if transformed is not None and names and set(names) <= set(transformed.columns):
        return transformed[names]
    if names:
        unknown = [name for name in names if name not in features]
        raise InputError(f"it scores {listing(unknown)}, which the items have no column for")

    fitting = [each for each in [own, transformed] if each is not None and each.shape[1] == count]
    if not fitting:
        raise InputError(f"it has {count:,} scores a row, but there are {own.shape[1]:,} features")
    if weights.data is not None:
        data = weights.data
        return min(fitting, key=lambda inputs: len(mismatches(inputs, data, weights.rounding)))
    if len({tuple(origin_of(name, features) for name in each) for each in fitting}) > 1:
        raise InputError(
            "its columns could be in the order of the items or of the pipeline's last step. "
            "Pass a DataFrame that names them"
        )
    return fitting[0]


def origin_of(name: str, features: pd.DataFrame) -> str:
    """The feature behind a name such as `scaled__age` or `onehot__sex_Male`."""
    bare = name.partition("__")[2] or name
    for candidate in (name, bare):
        if candidate in features:
            return candidate
    sources = [column for column in features if bare.startswith(f"{column}_")]
    if len(sources) > 1:
        levels = {column: features[column].astype(str).unique() for column in sources}
        sources = [column for column in sources if bare[len(column) + 1 :] in levels[column]]
    if len(sources) != 1:
        raise InputError(
            f"it scores {name!r}, which comes from no single column of the items. Explain the "
            "whole pipeline, or pass a DataFrame with a score for each column"
        )
    return sources[0]


def mismatches(inputs: pd.DataFrame, data: pd.DataFrame, rounding: float) -> list[str]:
    pairs = zip(inputs.items(), data.items(), strict=True)
    return [
        str(name)
        for (name, cells), (_, kept) in pairs
        if not is_recoding(cells.reset_index(drop=True), kept, rounding)
    ]


def require_same_values(inputs: pd.DataFrame, data: pd.DataFrame, rounding: float) -> None:
    if faulty := mismatches(inputs, data, rounding):
        raise InputError(f"it explains other values of {listing(faulty)}. {SAME_ORDER}")


def is_recoding(cells: pd.Series, kept: pd.Series, rounding: float) -> bool:
    """Whether `kept` is the same column, perhaps scaled, coded, or with its gaps filled."""
    known = cells.notna()
    cells, kept = cells[known].astype(object), kept[known]
    if cells.astype(str).eq(kept.astype(str)).all():
        return True
    own = pd.to_numeric(cells, errors="coerce").astype(float)
    theirs = pd.to_numeric(kept, errors="coerce").astype(float)
    if np.allclose(own, theirs, atol=rounding + 1e-9):
        return True
    is_constant = kept.nunique() == 1 < cells.nunique()
    if is_constant or kept.groupby(cells.astype(str)).nunique(dropna=False).max() > 1:
        return False
    if theirs.isna().any():  # words can name codes, but not other words
        return bool(own.notna().all())
    return bool(own.isna().any() or theirs[own.sort_values().index].is_monotonic_increasing)


def letters(text: object) -> str:
    """Tokenizers lose spaces, marks and capitals."""
    return re.sub(r"[\W_]", "", str(text)).lower()


def text_column(tokens: list[list[str]], features: pd.DataFrame) -> str:
    texts = pd.Series([letters("".join(row)) for row in tokens], features.index)
    agreement = features.map(letters).eq(texts, axis=0)
    name = str(agreement.sum().idxmax())
    if not agreement[name].all():
        raise InputError(
            f"its text for item {agreement[name].idxmin()} isn't that item's. {SAME_ORDER}"
        )
    return name


def spans(text: str, tokens: list[str], weights: np.ndarray) -> list[dict[str, float]]:
    found = []
    end = 0
    for token, weight in zip(tokens, weights.tolist(), strict=True):
        match = re.compile(re.escape(token.strip()), re.IGNORECASE).search(text, end)
        if match is None:
            raise InputError(f"its token {token!r} is not in the text {text[:40]!r}")
        end = match.end()
        if weight and match.start() < end:
            found.append({"start": match.start(), "end": end, "weight": weight})
    return found


def require_same_images(photos: pd.Series, maps: list[np.ndarray], weights: Weights) -> None:
    for position, (item, photo) in enumerate(photos.items()):
        height, width = maps[position].shape
        try:
            require_fit(height, width, examined(photo))
        except InputError as error:
            raise InputError(f"for item {item}, {error}") from error
        if weights.images and not looks_alike(photo, weights.images[position]):
            raise InputError(
                f"its image for item {item} isn't that item's, or is cropped. {SAME_ORDER}"
            )


def looks_alike(photo: bytes, explained: np.ndarray) -> bool:
    """The explained one may be resized, normalised or inverted."""
    with Image.open(io.BytesIO(photo)) as image:
        own = np.asarray(
            ImageOps.exif_transpose(image).convert("RGB").resize(THUMBNAIL, Image.Resampling.BOX)
        )
    grey = Image.fromarray(as_grid(np.asarray(explained)).astype(np.float32))
    theirs = np.asarray(grey.resize(THUMBNAIL, Image.Resampling.BOX))
    pair = np.array([as_grid(own).ravel(), theirs.ravel()])
    if not pair.std(axis=1).all():  # a blank image says nothing
        return True
    return bool(abs(np.corrcoef(pair)[0, 1]) >= LEAST_LIKENESS)
