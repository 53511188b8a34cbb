"""Which items' right answers an item's examples tell."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from explainers.bundle.reader import Bundle
from surveys.tasktypes.base.pool import content_keys


@dataclass(frozen=True)
class Giveaways:
    bundle: Bundle

    @cached_property
    def examples(self) -> pd.Series:
        """The content of each that comes with its right answer, by the item that it explains."""
        aids = map(self.bundle.aid, self.bundle.manifest.changing_methods)
        told = [rows[rows["target"].notna()] for rows in aids if "target" in rows]
        return pd.concat(told).set_index("item")["content"] if told else pd.Series()

    def of(self, item: int) -> set[int]:
        """As the keys of the items that look the same."""
        contents = self.examples[self.examples.index == item]
        return set(content_keys(self.bundle, contents)) if len(contents) else set()
