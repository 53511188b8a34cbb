"""A bundle from a model and explanations that were computed elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from explainers.bundle.manifest import Aid, Form, Manifest
from explainers.bundle.reader import Bundle
from explainers.bundle.rejection import threshold
from explainers.bundle.spaces import columns_of
from explainers.bundle.writer import assemble, save
from explainers.common.errors import InputError, listing, validated
from explainers.common.sheets import as_text
from explainers.common.vocabulary import KINDS, Kind
from explainers.data.columns import infer_table
from explainers.data.features import Category, Number
from explainers.data.options import DataOptions
from explainers.data.schema import Picture, Table, parse_column, require_columns

Ask = Callable[[pd.DataFrame], pd.DataFrame]
Attributed = Literal["uncertainty", "prediction", "predicted class"]
WRITABLE_FORMS = ["attribution", "change", "example"]


@dataclass(frozen=True)
class Explanations:
    """One method's results for one kind of uncertainty, indexed like the items they explain."""

    method: str
    kind: Kind
    form: Form
    frame: pd.DataFrame  # a score for each feature, or the changed rows in the data's own units
    caption: str = ""  # tells participants what the scores mean, in place of one made from `of`
    of: Attributed | None = None  # what the scores attribute
    towards: object = None  # for scores of a class's prediction, such as SHAP's: that class

    def described(self, target: Number | Category) -> Aid:
        if self.form not in WRITABLE_FORMS:
            raise InputError(f"{self.method!r}: `form` is one of {listing(WRITABLE_FORMS)}.")
        if self.of not in (None, *get_args(Attributed)):
            raise InputError(f"{self.method!r}: `of` is one of {listing(get_args(Attributed))}.")
        for_a_class = self.of == "prediction" and isinstance(target, Category)
        if self.towards is not None and not for_a_class:
            raise InputError(f"{self.method!r}: `towards` goes with of='prediction' of a class.")
        return Aid(form=self.form, caption=self.caption or self.meaning(target))

    def meaning(self, target: Number | Category) -> str:
        if self.of is None:
            return ""
        if self.of == "uncertainty":
            return "A score above zero makes the AI less sure. One below zero makes it more sure."
        if isinstance(target, Number):
            return (
                f"A score above zero raises the AI's prediction of “{target.label}”. "
                "One below zero lowers it."
            )
        if self.of == "predicted class":
            answer = "the answer that the AI gives"
        elif str(self.towards) in target.levels:
            answer = f"“{target.label}: {target.readable(str(self.towards))}”"
        else:
            raise InputError(
                f"{self.method!r}: set `towards` to the class that its scores speak for, one of "
                f"{listing(target.levels)}. If that is each item's own, set of='predicted class'."
            )
        return f"A score above zero speaks for {answer}. One below zero speaks against it."


def write_bundle(
    out: str | Path,
    items: pd.DataFrame,
    *,
    target: str,
    uncertainty: Ask,
    explanations: list[Explanations],
    about: str,
    noun: str = "Case",
    predictions: pd.Series | None = None,
    columns: dict[str, Any] | None = None,
    picture: tuple[int, int, int] | None = None,
    overwrite: bool = False,
) -> Bundle:
    """Writes `items` (features and target) and their explanations to the folder `out`.

    `uncertainty` is your model: it takes rows of features and returns a column for each kind that
    it has. It is asked about every changed row as that row will be shown, so no label can be false.
    For images, `picture` is (channels, height, width) and the features are `pixel0`, `pixel1`, ...
    """
    require_columns(items, [target])
    if not (pd.api.types.is_integer_dtype(items.index) and items.index.is_unique):
        raise InputError("Index the items by distinct whole numbers: they become the items' ids.")
    options = validated(DataOptions, {"columns": columns or {}})
    read = read_items(items, target, options, picture)
    features = items.drop(columns=target)
    uncertainties = ask(uncertainty, features)
    table = uncertainties.assign(item=items.index, content=read.contents, target=read.targets)
    if predictions is not None:
        predicted = parse_column(read.target, predictions.reindex(items.index))
        table["prediction"] = read.target.text(predicted)
    thresholds = {kind: threshold(column.to_numpy()) for kind, column in uncertainties.items()}
    manifest = {
        "name": Path(out).resolve().name,
        "about": about,
        "noun": noun,
        "columns": columns_of(read.space),
        "target": read.target,
        "aids": {given.method: given.described(read.target) for given in explanations},
        "uncertainty": {"thresholds": thresholds},
    }
    by_item = table.set_index("item")
    parts = [rows_of(given, read.space, features, by_item, uncertainty) for given in explanations]
    bundle = assemble(validated(Manifest, manifest), table, parts)
    save(bundle, Path(out), overwrite)
    return bundle


@dataclass(frozen=True)
class ReadItems:
    space: Table | Picture
    contents: list[Any]
    target: Number | Category
    targets: list[str]


def read_items(
    items: pd.DataFrame, target: str, options: DataOptions, picture: tuple[int, int, int] | None
) -> ReadItems:
    text = as_text(items[[target]] if picture else items)
    inferred = infer_table(text, options.columns, target, ".")
    incomplete = [name for name, column in inferred.columns.items() if column.text.isna().any()]
    if incomplete:
        raise InputError(f"The items have missing numbers in {listing(incomplete)}.")
    outcome = inferred.columns[target]
    space: Table | Picture
    contents: list[Any]
    if picture:
        channels, height, width = picture
        space = validated(Picture, {"channels": channels, "height": height, "width": width})
        contents = space.pack(space.values(items))
    else:
        space = Table(features=inferred.features(without=target))
        contents = inferred.cells()[space.columns].to_numpy().tolist()
    return ReadItems(space, contents, outcome.feature, outcome.text.tolist())


def ask(uncertainty: Ask, rows: pd.DataFrame) -> pd.DataFrame:
    """The researcher's uncertainty about these rows, checked."""
    uncertainties = pd.DataFrame(uncertainty(rows)).reset_index(drop=True)
    if uncertainties.empty or set(uncertainties) - set(KINDS) or len(uncertainties) != len(rows):
        raise InputError(f"`uncertainty` must return each row's value in any of {listing(KINDS)}.")
    if not np.isfinite(uncertainties.to_numpy(float)).all():
        raise InputError("`uncertainty` returned a missing or infinite value.")
    return uncertainties.astype(float)


def rows_of(
    given: Explanations,
    space: Table | Picture,
    features: pd.DataFrame,
    items: pd.DataFrame,
    model: Ask,
) -> pd.DataFrame:
    """One method's part of the explanations. A changed row that looks unchanged is left out."""
    frame = given.frame.dropna(how="all")
    unknown = frame.index.difference(features.index)
    if len(unknown):
        raise InputError(f"{given.method!r} explains rows that aren't items: {listing(unknown)}.")
    if given.kind not in items:
        raise InputError(f"{given.method!r} explains {given.kind!r}, which `uncertainty` lacks.")
    rank = frame.groupby(level=0).cumcount().to_numpy()
    part = pd.DataFrame(
        {"item": frame.index, "rank": rank, "method": given.method, "kind": given.kind}
    )
    if given.form == "attribution":
        require_columns(frame, space.columns)
        return part.assign(scores=frame[space.columns].to_numpy(float).tolist())

    originals = items["content"][frame.index]
    contents = space.pack(space.values(frame), like=originals)
    before = space.frame(space.unpack(originals))
    after = space.frame(space.unpack(pd.Series(contents)))
    rows = features.loc[frame.index].assign(**{str(name): after[name].array for name in after})
    part = part.assign(content=contents, uncertainty=ask(model, rows)[given.kind])
    is_changed = (after.to_numpy() != before.to_numpy()).any(axis=1)
    return part[is_changed]
