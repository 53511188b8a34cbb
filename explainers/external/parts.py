"""From one method's results to its aid, with its rows in the bundle."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from explainers.bundle.columns import ImageColumn
from explainers.bundle.manifest import Aid, Grid
from explainers.bundle.tables import is_one_image
from explainers.common.errors import InputError, listing
from explainers.common.vocabulary import KINDS
from explainers.data.features import Category
from explainers.data.schema import Picture, require_columns
from explainers.external import alignment
from explainers.external.directions import Directed, Directions
from explainers.external.explanations import Explanations
from explainers.external.material import Material
from explainers.external.model_inputs import ModelInputs
from explainers.external.outputs import Model, Outputs, as_answers
from explainers.external.weights import ONLY, Weights, as_numbers

Ask = Callable[[pd.DataFrame], pd.DataFrame]


@dataclass(frozen=True)
class Part:
    aid: Aid
    rows: pd.DataFrame


def ask(uncertainty: Ask, rows: pd.DataFrame) -> pd.DataFrame:
    """The researcher's uncertainty about these rows, checked."""
    uncertainties = pd.DataFrame(uncertainty(rows)).reset_index(drop=True)
    if uncertainties.empty or set(uncertainties) - set(KINDS) or len(uncertainties) != len(rows):
        raise InputError(f"`uncertainty` must return each row's value in any of {listing(KINDS)}.")
    if not np.isfinite(uncertainties.to_numpy(float)).all():
        raise InputError("`uncertainty` returned a missing or infinite value.")
    return uncertainties.astype(float)


@dataclass(frozen=True)
class Subject:
    """What is explained: the items, and whatever is known of the model."""

    material: Material
    model: Model | None
    outputs: Outputs | None
    uncertainty: Ask | None
    kinds: list[str]

    def part(self, given: Explanations, weights: Weights | None) -> Part:
        """`weights` are those that a library returned."""
        given.require_sound(self.material.target)
        if given.kind and given.kind not in self.kinds:
            raise InputError(f"it explains {given.kind!r}, which `uncertainty` lacks")
        index = given.explained(self.material.features.index)
        rank = index.to_series().groupby(level=0).cumcount().to_numpy()
        rows = pd.DataFrame(
            {"item": index, "rank": rank, "method": given.method, "kind": given.kind}
        )
        if given.form == "attribution":
            return self.weighted(
                given, self.weights_in(given) if weights is None else weights, rows
            )
        aid = Aid(form=given.form, caption=given.caption)
        return Part(aid, self.other_rows(given, rows) if len(rows) else rows)

    def weights_in(self, given: Explanations) -> Weights:
        """Of a frame. An explanation of uncertainty has a score for every column."""
        frame = given.frame.dropna(how="all").rename(columns=str)
        if given.kind:
            require_columns(frame, self.material.names)
            frame = frame[self.material.names]
        by_output = [{ONLY: row} for row in as_numbers(frame)]
        return Weights(by_output, are_additive=not given.kind, names=list(frame.columns))

    def directed(self, given: Explanations, weights: Weights, index: pd.Index) -> Directed:
        target = self.material.target
        is_of_uncertainty = given.of == "uncertainty"
        outputs = None
        if self.outputs and not is_of_uncertainty:
            outputs = self.outputs.of_items(self.material.features.index.get_indexer(index))
        if is_of_uncertainty and ONLY not in weights.by_output[0]:
            raise InputError("it explains classes, not an uncertainty")
        found = Directions(weights, target, outputs).chosen(given.stated(target))
        if found.towards or given.caption or is_of_uncertainty:
            return found
        if given.of == "prediction" and isinstance(target, Category):
            given.ask_for_a_class(target)
        if not given.kind:
            warnings.warn(
                f"Nothing shows what the scores of {given.method!r} speak for, so participants "
                "read no more than “Above zero” and “Below zero”. Say it with Explanations("
                f"{given.method!r}, frame=..., towards=CLASS), or with `of`.",
                stacklevel=5,
            )
        return found

    def weighted(self, given: Explanations, weights: Weights, rows: pd.DataFrame) -> Part:
        if not len(rows):
            return Part(Aid(form="attribution", caption=given.caption), rows)
        index = pd.Index(rows["item"])
        directed = self.directed(given, weights, index)
        fields: dict[str, Any] = {"caption": given.caption}
        if given.kind or given.of == "uncertainty":
            meaning = given.meaning(self.material.target, directed.towards)
            fields["caption"] = given.caption or meaning
        else:
            fields["towards"] = directed.towards

        features = self.material.features.loc[index]
        if weights.tokens:
            name = alignment.text_column(weights.tokens, features)
            found = map(alignment.spans, features[name], weights.tokens, directed.rows)
            return Part(Aid(form="spans", of=name, **fields), rows.assign(spans=list(found)))
        if weights.are_maps:
            return self.mapped(directed.rows, weights, rows, fields)
        scores = alignment.by_feature(np.array(directed.rows), weights, features, self.model)
        scored = [name for name in self.material.names if name in scores]
        if given.kind or self.picture:
            require_columns(scores, self.material.names)
        if not scored:
            raise InputError("it scores none of the columns that are shown")
        if scored != self.material.names:
            fields["features"] = scored
        lists = scores[scored].to_numpy().tolist()
        return Part(Aid(form="attribution", **fields), rows.assign(scores=lists))

    @property
    def picture(self) -> Picture | None:
        match self.material:
            case ModelInputs(space=Picture() as space):
                return space
        return None

    def mapped(
        self, maps: list[np.ndarray], weights: Weights, rows: pd.DataFrame, fields: dict[str, Any]
    ) -> Part:
        columns = self.material.columns
        places = [place for place, column in enumerate(columns) if isinstance(column, ImageColumn)]
        if len(places) != 1:
            raise InputError(f"a heatmap needs items with one image, and they have {len(places)}")
        photos = self.material.contents[rows["item"]]
        if not is_one_image(columns):
            photos = photos.map(lambda cells: cells[places[0]])
        alignment.require_same_images(photos, maps, weights)

        shapes = {grid.shape for grid in maps}
        picture = self.picture
        if picture and shapes == {(picture.height, picture.width)}:
            shared = [np.tile(grid.ravel(), picture.channels) / picture.channels for grid in maps]
            return Part(Aid(form="attribution", **fields), rows.assign(scores=shared))
        if rows["kind"].notna().any():
            raise InputError("an explanation of uncertainty needs a score for each pixel")
        if len(shapes) == 1:
            height, width = shapes.pop()
            fields["grid"] = Grid(height=height, width=width)
        aid = Aid(form="heatmap", of=columns[places[0]].name, **fields)
        return Part(aid, rows.assign(heatmap=[list(grid) for grid in maps]))

    def other_rows(self, given: Explanations, rows: pd.DataFrame) -> pd.DataFrame:
        """The model is asked about each as it is shown. One that looks unchanged is left out."""
        material = self.material
        frame = given.frame.dropna(how="all").rename(columns=str)
        require_columns(frame, material.names)
        others = material.others(given.method, frame)
        rows = rows.assign(content=pd.Series(others.contents, dtype=object))
        shown = material.as_shown(frame, others, is_change=given.form == "change")
        if given.kind and self.uncertainty:
            rows["uncertainty"] = ask(self.uncertainty, shown)[given.kind]
        if self.model:
            rows = rows.assign(**self.model.outputs(shown).stored(material.target))
        truths = frame.get(material.target.name)
        if given.form == "example" and not given.kind and truths is not None:
            rows["target"] = as_answers(material.target, truths).to_numpy()
        return rows[others.differ]
