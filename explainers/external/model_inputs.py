"""Items that lie in a model's input space: complete rows of numbers and categories, or pixels."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from explainers.bundle.spaces import columns_of
from explainers.common.errors import InputError, listing, validated
from explainers.common.sheets import as_text
from explainers.data.columns import infer_table
from explainers.data.features import Number
from explainers.data.options import DataOptions
from explainers.data.schema import Picture, Table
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
        inferred = infer_table(text, given.columns, target, ".")
        incomplete = [name for name, column in inferred.columns.items() if column.text.isna().any()]
        if incomplete:
            raise InputError(f"The items have missing numbers in {listing(incomplete)}.")
        space: Table | Picture
        if picture:
            channels, height, width = picture
            space = validated(Picture, {"channels": channels, "height": height, "width": width})
            contents = pd.Series(space.pack(space.values(items)), items.index)
        else:
            space = Table(features=inferred.features(without=target))
            contents = pd.Series(inferred.cells()[space.columns].to_numpy().tolist(), items.index)
        outcome = inferred.columns[target]
        return cls(
            features=items.drop(columns=target),
            columns=columns_of(space),
            contents=contents,
            target=with_classes(outcome.feature, outputs),
            truths=outcome.text.tolist(),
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
            shown = shown[[each.name for each in space.features if isinstance(each, Number)]]
        return OtherRows(list(contents), shown, (after != space.unpack(originals)).any(axis=1))

    def rows(self, index: pd.Index, others: OtherRows) -> pd.DataFrame:
        """For the function that gives the uncertainty: each level is one that a bundle has."""
        after = self.space.frame(self.space.unpack(pd.Series(others.contents)))
        return self.features.loc[index].assign(**{str(name): after[name].array for name in after})
