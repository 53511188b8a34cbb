"""A bundle from a model and explanations that were computed elsewhere."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from explainers.bundle.manifest import Manifest
from explainers.bundle.reader import Bundle
from explainers.bundle.rejection import threshold
from explainers.bundle.writer import assemble, check_destination, save
from explainers.common.errors import InputError, validated
from explainers.data.schema import require_columns
from explainers.external.alignment import text_column
from explainers.external.any_items import AnyItems
from explainers.external.explanations import Explanations
from explainers.external.material import ColumnOption, Material, Options, target_type
from explainers.external.model_inputs import ModelInputs
from explainers.external.outputs import Model, Outputs, given_outputs
from explainers.external.parts import Ask, Part, Subject, ask
from explainers.external.weights import Weights
from explainers.items.reading import ItemForm


def write_bundle(
    out: str | Path,
    items: pd.DataFrame,
    *,
    target: str,
    about: str,
    model: Any = None,
    predictions: pd.Series | pd.DataFrame | None = None,
    uncertainty: Ask | None = None,
    explanations: Mapping[str, Any] | Sequence[Explanations] = (),
    noun: str = "Case",
    columns: dict[str, Any] | None = None,
    picture: tuple[int, int, int] | None = None,
    images: str | Path | None = None,
    overwrite: bool = False,
) -> Bundle:
    """Writes `items` (features and target) and their explanations to the folder `out`.

    `model` has scikit-learn's methods. In its place, `predictions` are its answers, or a column of
    probabilities for each class. `uncertainty` takes rows of features and returns a column for each
    kind that it has. It and the model are asked about every changed row as that row will be shown,
    so no label can be false. `explanations` maps names to what SHAP, LIME or Captum returned.

    With `picture` as (channels, height, width), the features are `pixel0`, `pixel1`, ... Otherwise
    a cell may hold an image, or name a file in the folder `images`.
    """
    check_destination(Path(out), overwrite)
    items = checked_items(items, target)
    features = items.drop(columns=target)
    if model is not None and predictions is not None:
        raise InputError("Pass `model` or `predictions`, not both.")
    asked = None if model is None else Model(model)
    outputs = None if predictions is None else given_outputs(predictions, items.index)
    outputs = asked.outputs(features) if asked else outputs
    methods = listed(explanations)
    options = validated(Options, {"columns": columns or {}})
    options = with_type(options, target, target_type(outputs, items[target]))

    material: Material
    if uncertainty or picture:
        material = ModelInputs.read(items, target, options, outputs, picture)
    else:
        folder = Path(images) if images else None
        material = AnyItems.read(items, target, options, outputs, folder)
    weights = [library_weights(given, material) for given in methods]
    if texts := explained_texts(methods, weights, features):
        if not isinstance(material, AnyItems):
            raise InputError("Items with `uncertainty` or `picture` can't have texts.")
        for name in texts:
            options = with_type(options, name, "text")
        material = AnyItems.read(items, target, options, outputs, material.images)

    uncertainties = ask(uncertainty, features) if uncertainty else pd.DataFrame()
    subject = Subject(material, asked, outputs, uncertainty, list(uncertainties.columns))
    parts = []  # a method may be there once for each kind
    for given, found in zip(methods, weights, strict=True):
        with naming(given):
            parts.append((given.method, subject.part(given, found)))
    described = {"name": Path(out).resolve().name, "about": about, "noun": noun}
    bundle = assembled(described, material, outputs, uncertainties, parts)
    save(bundle, Path(out), overwrite)
    return bundle


def checked_items(items: pd.DataFrame, target: str) -> pd.DataFrame:
    require_columns(items, [target])
    if not (pd.api.types.is_integer_dtype(items.index) and items.index.is_unique):
        raise InputError("Index the items by distinct whole numbers: they become the items' ids.")
    if items.empty:
        raise InputError("There are no items.")
    return items.rename(columns=str)


def listed(explanations: Mapping[str, Any] | Sequence[Explanations]) -> list[Explanations]:
    if isinstance(explanations, Mapping):
        return [
            replace(values, method=name)
            if isinstance(values, Explanations)
            else Explanations(name, frame=values)
            for name, values in explanations.items()
        ]
    if not isinstance(explanations, Sequence) or not all(
        isinstance(given, Explanations) for given in explanations
    ):
        raise InputError('Name each method, as in explanations={"shap": values}.')
    return list(explanations)


def with_type(options: Options, name: str, form: ItemForm | None) -> Options:
    """Unless the researcher has set one."""
    option = options.columns.get(name, ColumnOption())
    if form is None or option.type:
        return options
    return Options(columns=options.columns | {name: option.model_copy(update={"type": form})})


@contextmanager
def naming(given: Explanations) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{given.method!r}: {str(error).removesuffix('.')}.") from error


def library_weights(given: Explanations, material: Material) -> Weights | None:
    if given.form != "attribution" or isinstance(given.frame, pd.DataFrame):
        return None
    of_images = any(column.form == "image" for column in material.columns)
    with naming(given):
        return given.weights(len(given.explained(material.features.index)), of_images)


def explained_texts(
    methods: list[Explanations], weights: list[Weights | None], features: pd.DataFrame
) -> set[str]:
    """The columns with weighted words. They are plain text, however short they are."""
    names = set()
    for given, found in zip(methods, weights, strict=True):
        if found and found.tokens:
            with naming(given):
                names.add(text_column(found.tokens, features.loc[given.explained(features.index)]))
    return names


def assembled(
    described: dict[str, Any],
    material: Material,
    outputs: Outputs | None,
    uncertainties: pd.DataFrame,
    parts: list[tuple[str, Part]],
) -> Bundle:
    table = pd.DataFrame(
        {
            "item": material.features.index,
            "content": material.contents.to_numpy(),
            "target": material.truths,
        }
    ).join(uncertainties)
    if outputs:
        table = table.assign(**outputs.stored(material.target))
    rows = [part.rows for _, part in parts]
    others = [part["content"] for part in rows if "content" in part]
    thresholds = {kind: threshold(column.to_numpy()) for kind, column in uncertainties.items()}
    manifest = described | {
        "columns": material.columns_for(pd.concat(others)) if others else material.columns,
        "target": material.target,
        "aids": {name: part.aid for name, part in parts},
        "uncertainty": {"thresholds": thresholds} if thresholds else None,
    }
    return assemble(validated(Manifest, manifest), table, rows)
