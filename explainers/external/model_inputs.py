"""Items that lie in a model's input space: rows of numbers and categories, or pixels."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from explainers.bundle.spaces import columns_of
from explainers.common.errors import InputError, validated
from explainers.common.sheets import as_text
from explainers.data.features import Number
from explainers.data.inference import Inference
from explainers.data.inferred import Habits
from explainers.data.options import DataOptions
from explainers.data.schema import Picture, Table, differ
from explainers.external.material import Material, Options, OtherRows, with_classes
from explainers.external.outputs import Outputs


@dataclass(frozen=True)
class ModelInputs(Material):
    space: Table | Picture

    @classmethod
    def read(
        cls,
        items: pd.DataFrame,
        target: str,
        options: Options,
        outputs: Outputs | None,
        picture: tuple[int, int, int] | None,
    ) -> Self:
        given = validated(DataOptions, options.model_dump(exclude_unset=True))
        text = as_text(items[[target]] if picture else items)
        inference = Inference(text, given.columns, Habits(decimal="."))
        outcome = inference.target(target)
        if not outcome.is_known.all():
            raise InputError(f"The items have missing values in {target!r}.")
        space: Table | Picture
        if picture:
            channels, height, width = picture
            space = validated(Picture, {"channels": channels, "height": height, "width": width})
            contents = pd.Series(space.pack(space.values(items)), items.index)
        else:
            space, rows = inference.items()
            contents = pd.Series(rows, items.index)
        return cls(
            features=items.drop(columns=target),
            columns=columns_of(space),
            contents=contents,
            target=with_classes(outcome.feature, outputs),
            truths=outcome.text().tolist(),
            space=space,
        )

    @property
    def names(self) -> list[str]:
        return self.space.columns

    def others(self, method: str, frame: pd.DataFrame) -> OtherRows:
        space = self.space
        originals = self.contents[frame.index]
        contents = space.pack(space.values(frame), like=originals)
        after = space.unpack(pd.Series(contents))
        shown = space.frame(after)
        if isinstance(space, Table):
            numbers = [each for each in space.features if isinstance(each, Number)]
            shown = shown[[number.name for number in numbers if not number.date]]
        changed_cells = differ(after, space.unpack(originals)).sum(axis=1)
        return OtherRows(list(contents), shown, changed_cells > 0)
